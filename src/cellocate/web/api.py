"""The JSON API. Its docstrings are published as its documentation."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any, TypeVar

from anyio import to_thread
from fastapi import APIRouter, Depends, File, Form, Path, Query, Request, Response, UploadFile

from cellocate.io.tables import Format
from cellocate.organisms import Organism
from cellocate.web import downloads, schemas, uploads
from cellocate.web.jobs import Job, Jobs, State
from cellocate.web.limits import MEGABYTE, RefusalError

T = TypeVar("T")

LARGE = MEGABYTE
"""Uploads and downloads above this are handled one at a time, to bound memory."""

router = APIRouter(
    prefix="/api", responses={"default": {"model": schemas.Error, "description": "A refusal"}}
)


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


AllJobs = Annotated[Jobs, Depends(_jobs)]


async def _job(jobs: AllJobs, id: Annotated[str, Path(description="The job's id.")]) -> Job:
    return jobs.get(id)


AnyJob = Annotated[Job, Depends(_job)]


async def _finished(job: AnyJob) -> Job:
    if job.state is not State.DONE:
        raise RefusalError(HTTPStatus.CONFLICT, job.error or f"the job is {job.state}")
    return job


FinishedJob = Annotated[Job, Depends(_finished)]


@router.get("/server")
async def describe_the_server(jobs: AllJobs) -> schemas.Server:
    """The models to choose from, and the limits."""
    return schemas.Server(
        version=version("cellocate"), models=jobs.models.names, limits=jobs.limits
    )


@router.post("/predict", response_model=list[dict[str, Any]])
async def predict_and_wait(request: Request, jobs: AllJobs, query: schemas.Query) -> Response:
    """One object a protein, as in `cellocate predict --format json`.

    Nothing is kept, and hanging up cancels the work.
    """
    job = await _start(request, query.sequences, [], query.model, query.organism, with_view=False)
    hung_up = asyncio.ensure_future(request.receive())  # the body is read, so no more can come
    try:
        either: list[asyncio.Future[Any]] = [asyncio.wrap_future(job.ended), hung_up]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        work = partial(downloads.table, await _finished(job), Format.JSON)
        return await _in_thread(request, job.size, work)
    finally:
        hung_up.cancel()
        jobs.delete(job)


@router.post("/jobs", status_code=HTTPStatus.ACCEPTED)
async def start_a_job(
    request: Request,
    sequences: Annotated[str, Form(description=schemas.SEQUENCES)] = "",
    files: Annotated[
        list[UploadFile] | None,
        File(description="FASTA, PDB or mmCIF files, or tar archives of them; plain or gzipped."),
    ] = None,
    model: Annotated[str | None, Form(description=schemas.MODEL)] = None,
    organism: Annotated[Organism | None, Form(description=schemas.ORGANISM)] = None,
    chain: Annotated[
        str | None, Form(max_length=20, description="Read only this chain of each structure.")
    ] = None,
) -> schemas.Status:
    """Send sequences, files or both. The answer comes once they are read, and has the job's id."""
    return schemas.Status.of(await _start(request, sequences, files or [], model, organism, chain))


@router.get("/jobs/{id}")
async def follow_a_job(
    job: AnyJob,
    wait: Annotated[
        float, Query(ge=0, le=3600, description="Seconds to wait for the job to end.")
    ] = 0,
) -> schemas.Status:
    """Its state and progress."""
    if wait:
        await asyncio.wait([asyncio.wrap_future(job.ended)], timeout=wait)
    return schemas.Status.of(job)


@router.delete("/jobs/{id}", status_code=HTTPStatus.NO_CONTENT)
async def cancel_or_delete_a_job(jobs: AllJobs, job: AnyJob) -> None:
    """Stop it, and forget its input and results."""
    jobs.delete(job)


@router.get("/jobs/{id}/table", response_class=Response)
async def download_the_table(
    request: Request,
    job: FinishedJob,
    format: Annotated[Format, Query(description="As in `cellocate predict`.")] = Format.JSON,
) -> Response:
    """One row a record, in input order."""
    return await _in_thread(request, job.size, partial(downloads.table, job, format))


@router.get("/jobs/{id}/report", response_class=Response)
async def download_the_report(request: Request, job: FinishedJob) -> Response:
    """One HTML file that opens offline."""
    return await _in_thread(request, job.size, partial(downloads.report, job))


@router.get("/jobs/{id}/view", include_in_schema=False)  # its layout is the page's own affair
async def view(job: FinishedJob) -> Response:
    return Response(job.view, media_type="application/json")


async def _start(
    request: Request,
    sequences: str | Mapping[str, str],
    files: Sequence[UploadFile],
    model: str | None,
    organism: Organism | None,
    chain: str | None = None,
    *,
    with_view: bool = True,
) -> Job:
    jobs = await _jobs(request)
    name = jobs.models.choose(model)

    def read_and_start() -> Job:
        jobs.check_room()  # before the reading, which can take seconds
        content = [uploads.as_file(file.filename or "", file.file.read()) for file in files]
        upload = uploads.read(sequences, content, chain, jobs.limits)
        return jobs.start(upload, name, organism, with_view=with_view)

    size = int(request.headers.get("content-length", jobs.limits.upload))
    return await _in_thread(request, size, read_and_start)


async def _in_thread(request: Request, size: int, work: Callable[[], T]) -> T:
    lane = request.app.state.large_lane if size > LARGE else request.app.state.small_lane
    return await to_thread.run_sync(work, limiter=lane)
