"""A finished job as a file. Its name holds nothing that a client wrote."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast

from starlette.responses import Response, StreamingResponse

from cellocate.io.tables import Format, open_writer
from cellocate.report.predictions import page
from cellocate.web.jobs import Job
from cellocate.web.limits import MEGABYTE

_MEDIA_TYPES = {
    Format.TSV: "text/tab-separated-values",
    Format.CSV: "text/csv",
    Format.JSON: "application/json",
    Format.PARQUET: "application/vnd.apache.parquet",
    Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    Format.DEEPLOC: "text/csv",
    Format.GFF3: "text/plain",
}


def table(job: Job, format: Format) -> Response:
    """The bytes that `cellocate predict` writes."""
    with ExitStack() as on_error:
        file = on_error.enter_context(SpooledTemporaryFile(MEGABYTE))  # nameless on disk
        with open_writer(cast(BinaryIO, file), job.columns, format) as writer:
            writer.write(job.rows())
        on_error.pop_all()
    suffix = Format.CSV if format is Format.DEEPLOC else format
    headers = _attachment(f"locations.{suffix}") | {"Content-Length": str(file.tell())}
    return StreamingResponse(_chunks(file), headers=headers, media_type=_MEDIA_TYPES[format])


def report(job: Job) -> Response:
    html = page(json.loads(job.view))
    return Response(html, headers=_attachment("report.html"), media_type="text/html")


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(MEGABYTE):
            yield chunk
