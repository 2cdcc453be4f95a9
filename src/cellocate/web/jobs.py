"""Jobs, from admission to expiry. They live in memory, so that no exit can leave one behind."""

from __future__ import annotations

import json
import logging
import math
import pickle
import secrets
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from enum import StrEnum
from http import HTTPStatus
from threading import Event, Lock, Thread
from time import monotonic

from cellocate.errors import CellocateError
from cellocate.io.tables import Columns, Row
from cellocate.protein import Protein
from cellocate.report.results import Results
from cellocate.web.catalogue import Catalogue
from cellocate.web.limits import MEGABYTE, Limits, RefusalError
from cellocate.web.uploads import Upload
from cellocate.web.workers import Workers

ROW_BYTES = 4_000
"""About what a row takes, to set room aside before it is made."""
SWEEP_SECONDS = 60.0


class State(StrEnum):
    LOADING = "loading"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(eq=False)
class Job:
    model: str
    total: int
    size: int
    """Bytes held; until the job ends, an estimate."""
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    state: State = State.LOADING
    error: str | None = None
    columns: Columns = field(default_factory=dict)
    packed_rows: list[bytes] = field(default_factory=list)
    """Pickled, which takes a quarter of the memory and can be measured."""
    view: bytes = b""
    """What the result view shows, as JSON."""
    expires: float = math.inf
    cancelled: Event = field(default_factory=Event)
    ended: Future[None] = field(default_factory=Future)

    def rows(self) -> Iterator[Row]:
        return map(pickle.loads, self.packed_rows)


class Jobs:
    """Every job that the server holds. Safe in threads; close it to stop them all."""

    def __init__(self, models: Catalogue, limits: Limits, cpus: int | None = None) -> None:
        self.models, self.limits = models, limits
        self._workers = Workers(cpus)
        self._jobs: dict[str, Job] = {}
        self._lock = Lock()
        self._closed = Event()
        Thread(target=self._sweep, daemon=True).start()

    def check_room(self, size: int = 0) -> None:
        """Raise RefusalError unless a job of this size could start now."""
        jobs = list(self._jobs.values())
        if self._closed.is_set():
            raise RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping")
        if sum(not job.ended.done() for job in jobs) >= self.limits.queue:
            reason = f"the server is at its limit of {self.limits.queue} jobs: try again shortly"
            raise RefusalError(HTTPStatus.TOO_MANY_REQUESTS, reason)
        if size + sum(job.size for job in jobs) > self.limits.stored:
            raise RefusalError(
                HTTPStatus.INSUFFICIENT_STORAGE,
                f"the server's {self.limits.stored / MEGABYTE:g} MB for results have no room for "
                "this job: delete earlier results, or send fewer proteins",
            )

    def start(self, upload: Upload, model: str, organism: str | None, *, with_view: bool) -> Job:
        proteins = upload.proteins
        job = Job(model, len(proteins), 2 * upload.size + ROW_BYTES * len(proteins))
        with self._lock:
            self.check_room(job.size)
            self._jobs[job.id] = job
        # A daemon, so that a model's download does not hold up the server's exit.
        Thread(target=self._run, args=(job, proteins, organism, with_view), daemon=True).start()
        return job

    def get(self, id: str) -> Job:
        if (job := self._jobs.get(id)) is None:
            reason = "no such job: it was deleted or has expired, or the server was restarted"
            raise RefusalError(HTTPStatus.NOT_FOUND, reason)
        return job

    def delete(self, job: Job) -> None:
        """Stop it, and forget its input and results."""
        job.cancelled.set()
        with self._lock:
            self._jobs.pop(job.id, None)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for job in list(self._jobs.values()):
            self.delete(job)
        self._workers.close()

    def _sweep(self) -> None:
        while not self._closed.wait(min(SWEEP_SECONDS, self.limits.keep_seconds)):
            self._delete_expired()

    def _delete_expired(self) -> None:
        for job in list(self._jobs.values()):
            if job.expires <= monotonic():
                self.delete(job)

    def _run(
        self, job: Job, proteins: list[Protein], organism: str | None, with_view: bool
    ) -> None:
        try:
            self._predict(job, proteins, organism, with_view)
        except CellocateError as error:
            job.error = str(error)
        except Exception:  # a fault of ours must end the job, or its client would wait for ever
            job.error = "the prediction failed: the server's log has the cause"
            if not job.cancelled.is_set():
                logging.getLogger(__name__).exception("a job failed")
        if job.cancelled.is_set():
            job.state, job.error, job.packed_rows = State.CANCELLED, None, []
        elif job.error:
            job.state, job.packed_rows = State.FAILED, []
        else:
            job.state = State.DONE
        job.size = ROW_BYTES + len(job.view) + sum(map(len, job.packed_rows))
        job.expires = monotonic() + self.limits.keep_seconds
        job.ended.set_result(None)

    def _predict(
        self, job: Job, proteins: list[Protein], organism: str | None, with_view: bool
    ) -> None:
        predictor = self.models.load(job.model)
        if organism:
            predictor = predictor.for_organism(organism)
        job.columns, job.state = predictor.columns, State.RUNNING
        view = Results(job.columns, predictor.classes, predictor.thresholds, model=job.model)
        # A protein a turn: it takes far longer than handing it over.
        batches = self._workers.map(predictor.predict_batch, ([each] for each in proteins))
        with closing(batches):
            for protein, (row,) in zip(proteins, batches, strict=True):
                if job.cancelled.is_set():
                    return
                if with_view:
                    view.add(protein, row)
                job.packed_rows.append(pickle.dumps(row))
        if with_view:
            job.view = json.dumps(view.data(), separators=(",", ":")).encode()
