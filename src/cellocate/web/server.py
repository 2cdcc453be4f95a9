"""Put the API, the pages and the guard together, and serve them."""

import socket
from collections.abc import Iterable
from http import HTTPStatus
from importlib.metadata import version

import uvicorn
from anyio import CapacityLimiter
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cellocate.errors import CellocateError, InputError
from cellocate.web import api, pages
from cellocate.web.guard import Guard, refuse
from cellocate.web.jobs import Jobs
from cellocate.web.limits import RefusalError

MAX_CONNECTIONS = 256


def create_app(jobs: Jobs, names: Iterable[str] = ()) -> ASGIApp:
    """The application. It answers to `names`, to localhost and to bare addresses."""
    limits = jobs.limits
    app = FastAPI(
        title="cellocate",
        summary="Predict where in the cell a protein goes.",
        version=version("cellocate"),
        docs_url=None,  # the stock pages load their scripts from other sites
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        max_body_size=limits.upload,  # the guard sees only a length that is declared
        form_limits={"max_files": limits.files, "max_part_size": limits.upload},
        exception_handlers={CellocateError: _explain, RequestValidationError: _explain_fields},
    )
    app.state.jobs = jobs
    app.state.small_lane, app.state.large_lane = CapacityLimiter(4), CapacityLimiter(1)
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=pages.STATIC))
    return Guard(app, names, limits)


def listen(host: str, port: int) -> socket.socket:
    """Take the port now, so that a busy one is refused before a model is loaded."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(
            f"cannot listen on {host}, port {port} ({cause}): give another --port or --host"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each answer waits 40 ms
    return listener


class Server(uvicorn.Server):
    """`run([listener])` serves until Ctrl-C or `should_exit`, and then drops every job."""

    def __init__(self, jobs: Jobs, names: Iterable[str] = ()) -> None:
        config = uvicorn.Config(
            create_app(jobs, names),
            log_config=None,
            access_log=False,  # an address can hold a job's id
            lifespan="off",
            ws="none",
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._jobs = jobs

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._jobs.close()  # first, to answer the clients that are waiting for a job
        await super().shutdown(sockets)


async def _explain(_: Request, error: CellocateError) -> Response:
    status = error.status if isinstance(error, RefusalError) else HTTPStatus.UNPROCESSABLE_ENTITY
    return refuse(status, str(error))


async def _explain_fields(_: Request, error: RequestValidationError) -> Response:
    causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
    return refuse(HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(causes))
