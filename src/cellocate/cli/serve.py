"""`cellocate serve`: a web page and a JSON API."""

import signal
from contextlib import closing
from importlib.util import find_spec
from typing import Annotated

import typer

from cellocate.cli import options
from cellocate.cli.progress import say
from cellocate.errors import MissingExtraError
from cellocate.web.limits import MEGABYTE, Limits

Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="NAME|FILE",
        help="Load and offer this model. May be repeated; the first is the default.",
    ),
]
Host = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
]
Port = Annotated[
    int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 takes any free port.")
]
Names = Annotated[
    list[str] | None,
    typer.Option("--allow-host", metavar="NAME", help="Also answer to this name. May be repeated."),
]
MaxUpload = Annotated[
    int, typer.Option("--max-upload", min=1, metavar="MB", help="A job's input, decompressed.")
]
MaxJobs = Annotated[int, typer.Option("--max-jobs", min=1, metavar="N", help="Unfinished jobs.")]
MaxStored = Annotated[
    int, typer.Option("--max-stored", min=1, metavar="MB", help="Memory for jobs and results.")
]
Keep = Annotated[
    float, typer.Option("--keep", min=0.01, metavar="HOURS", help="How long results are kept.")
]


def serve(
    models: Models = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    names: Names = None,
    max_upload: MaxUpload = Limits.upload // MEGABYTE,
    max_jobs: MaxJobs = Limits.queue,
    max_stored: MaxStored = Limits.stored // MEGABYTE,
    keep: Keep = Limits.keep_seconds / 3600,
    weights: options.Weights = None,
    cpus: options.Cpus = None,
) -> None:
    """Serve a web page and a JSON API, by default to this machine alone."""
    if not all(map(find_spec, ("fastapi", "python_multipart", "uvicorn"))):
        raise MissingExtraError("cellocate serve", "web")
    from ipaddress import ip_address

    from cellocate.web.catalogue import Catalogue
    from cellocate.web.jobs import Jobs
    from cellocate.web.server import Server, listen

    limits = Limits(
        upload=max_upload * MEGABYTE,
        queue=max_jobs,
        stored=max_stored * MEGABYTE,
        keep_seconds=keep * 3600,
    )
    with (
        listen(host, port) as listener,
        closing(Jobs(Catalogue(models or ["fast"], weights, cpus), limits, cpus)) as jobs,
    ):
        server = Server(jobs, [host, *(names or ())])
        address, port = listener.getsockname()[:2]
        if not ip_address(address).is_loopback:
            say("warning: there is no login or encryption: whoever reaches this port can run jobs")
        shown = f"[{host}]" if ":" in host else host
        say(f"Open http://{'localhost' if ip_address(address).is_unspecified else shown}:{port}")
        say("Ctrl-C stops the server and deletes its results.")
        _stop_in_order_on_hangup()
        server.run([listener])


def _stop_in_order_on_hangup() -> None:
    """uvicorn does so for SIGTERM only. Under nohup, SIGHUP stays ignored."""
    hangup = getattr(signal, "SIGHUP", None)
    if hangup and signal.getsignal(hangup) != signal.SIG_IGN:
        signal.signal(hangup, lambda *_: signal.raise_signal(signal.SIGTERM))
