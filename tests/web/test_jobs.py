"""Turns, cancelling, room and expiry, with a gate in place of a clock."""

import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cellocate.errors import InputError, WeightsError
from cellocate.prediction.predictor import Predictor
from cellocate.web import catalogue
from cellocate.web.workers import Workers
from tests.io.pdb_text import SEQUENCE
from tests.web.test_refusals import refusal

LONG = "".join(f">held{number}\n{SEQUENCE}\n" for number in range(100))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def held_by(client):
    return list(client.jobs._jobs.values())


def test_a_long_job_does_not_block_a_short_one(serve, gate):
    client = serve(cpus=1)
    long = client.start(sequences=LONG)
    assert gate.reached.wait(60)
    short = client.start(sequences=f">short\n{SEQUENCE}")
    until(lambda: client.jobs._workers._pool._work_queue.qsize() == 2)
    gate.let(2)
    assert client.get(f"{short}?wait=60").json()["state"] == "done"
    assert gate.seen[:3] == ["held0", "held1", "short"]
    until(lambda: client.get(long).json()["done"] == 2)
    assert refusal(client.get(f"{long}/table")) == "409 the job is running"
    gate.let()
    assert client.get(f"{long}?wait=60").json()["done"] == 100


def test_workers_keep_the_order_whatever_finishes_first():
    def slow_for_even(number):
        time.sleep(0.002 * (number % 2 == 0))
        return number

    workers = Workers(4)
    assert list(workers.map(slow_for_even, range(50))) == list(range(50))
    workers.close()


def test_a_full_queue_refuses_until_a_job_is_cancelled(serve, gate):
    client = serve(cpus=1, queue=1)
    path = client.start(sequences=LONG)
    assert gate.reached.wait(60)
    (job,) = held_by(client)
    assert "429 the server is at its limit of 1 jobs" in refusal(client.predict(SEQUENCE))
    assert client.ask("DELETE", path).status == 204
    gate.let()
    assert client.predict(SEQUENCE).status == 200
    job.ended.result(60)
    assert len(gate.seen) <= 4
    assert (job.state, job.packed_rows, held_by(client)) == ("cancelled", [], [])


def test_hanging_up_cancels_the_work(client, gate):
    connection = http.client.HTTPConnection("127.0.0.1", client.port)
    body = json.dumps({"sequences": LONG})
    connection.request("POST", "/api/predict", body, {"Content-Type": "application/json"})
    assert gate.reached.wait(60)
    connection.close()
    until(lambda: not held_by(client))


def test_stopping_answers_the_clients_that_wait(client, gate):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.predict, LONG)
        assert gate.reached.wait(60)
        pool.submit(client.jobs.close)
        until(lambda: not held_by(client))
        gate.let()
    assert refusal(waiting.result()) == "409 the job is cancelled"
    assert refusal(client.predict(SEQUENCE)) == "503 the server is stopping"


def test_a_full_store_refuses_until_a_result_is_deleted(serve):
    client = serve(stored=8_000)
    first = client.finish(sequences=SEQUENCE)
    assert "507 the server's 0.008 MB for results" in refusal(client.submit(sequences=SEQUENCE))
    client.ask("DELETE", first)
    client.finish(sequences=SEQUENCE)


def test_results_expire_but_running_jobs_do_not(serve, gate):
    client = serve(keep_seconds=0.02)
    running = client.start(sequences=f">held\n{SEQUENCE}")
    finished = client.start(sequences=SEQUENCE)
    until(lambda: len(held_by(client)) == 1)
    assert [client.get(job).status for job in (running, finished)] == [200, 404]


def test_a_job_that_fails_says_why(client, monkeypatch, caplog):
    def unavailable(*_, **__):
        raise WeightsError("cannot download it")

    monkeypatch.setattr(catalogue, "Predictor", unavailable)
    status = client.get(f"{client.start(sequences=SEQUENCE, model='accurate')}?wait=60").json()
    assert (status["state"], status["error"]) == ("failed", "cannot download it")
    assert client.predict(SEQUENCE).status == 200  # by a model that stayed loaded
    monkeypatch.setattr(Predictor, "predict_batch", lambda *_: 1 / 0)
    assert "the server's log has the cause" in refusal(client.predict(SEQUENCE))
    assert "ZeroDivisionError" in caplog.text


def test_two_models_cannot_share_a_name():
    with pytest.raises(InputError, match=r"two models are named m\.cellocate"):
        catalogue.Catalogue(["a/m.cellocate", "b/m.cellocate"])
