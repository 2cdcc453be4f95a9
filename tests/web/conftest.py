"""A real server on loopback, in a thread, with the tiny model."""

import threading
from contextlib import ExitStack, closing

import pytest
import urllib3

from cellocate.prediction.predictor import Predictor
from cellocate.web.catalogue import Catalogue
from cellocate.web.jobs import Jobs
from cellocate.web.limits import Limits
from cellocate.web.server import Server, listen


class Client:
    def __init__(self, pool, port, jobs):
        self.pool, self.port, self.jobs = pool, port, jobs
        self.url = f"http://127.0.0.1:{port}"

    def ask(self, method, path, **options):
        return self.pool.request(method, self.url + path, retries=False, timeout=60, **options)

    def get(self, path, **options):
        return self.ask("GET", path, **options)

    def predict(self, sequences, **options):
        return self.ask("POST", "/api/predict", json={"sequences": sequences, **options})

    def submit(self, *files, **fields):
        """Each file is (name, content)."""
        fields = [*fields.items(), *(("files", file) for file in files)]
        return self.ask("POST", "/api/jobs", fields=fields)

    def start(self, *files, **fields):
        """The path of a new job."""
        answer = self.submit(*files, **fields)
        assert answer.status == 202, answer.data
        return f"/api/jobs/{answer.json()['id']}"

    def finish(self, *files, **fields):
        job = self.start(*files, **fields)
        assert self.get(f"{job}?wait=60").json()["state"] == "done"
        return job

    def rows(self, *files, **fields):
        return self.get(f"{self.finish(*files, **fields)}/table").json()


@pytest.fixture
def serve(tiny_model):
    """Start a server with some limits, and give its client."""
    with ExitStack() as stack:

        def start(names=(), cpus=2, model=tiny_model, **limits):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            jobs = Jobs(Catalogue([str(model)]), Limits(**limits), cpus)
            server = Server(stack.enter_context(closing(jobs)), names)
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            pool = stack.enter_context(urllib3.PoolManager(maxsize=20))
            return Client(pool, listener.getsockname()[1], jobs)

        yield start


@pytest.fixture
def client(serve):
    return serve()


class Gate:
    """Holds each protein whose id begins with `held` until it is let through."""

    def __init__(self):
        self.seen = []
        self.reached = threading.Event()
        self._passes = threading.Semaphore(0)

    def enter(self, id):
        self.seen.append(id)
        if id.startswith("held"):
            self.reached.set()
            assert self._passes.acquire(timeout=60)

    def let(self, count=10_000):
        self._passes.release(count)


@pytest.fixture
def gate(serve, monkeypatch):
    """Depends on `serve` so that it opens before the server stops."""
    gate, predict_batch = Gate(), Predictor.predict_batch

    def gated(self, proteins):
        gate.enter(proteins[0].id)
        return predict_batch(self, proteins)

    monkeypatch.setattr(Predictor, "predict_batch", gated)
    yield gate
    gate.let()
