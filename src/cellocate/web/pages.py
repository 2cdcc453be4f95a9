"""The form, and the API's documentation, which is drawn from its OpenAPI description."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from cellocate.organisms import Organism
from cellocate.report import predictions
from cellocate.web.api import AllJobs
from cellocate.web.limits import MEGABYTE

STATIC = Path(__file__).with_name("static")

router = APIRouter(include_in_schema=False)


@router.get("/")
def form(jobs: AllJobs) -> HTMLResponse:
    limits = jobs.limits
    return _render(
        "form.html",
        models=jobs.models.names,
        organisms=list(Organism),
        limits=limits,
        megabytes=f"{limits.upload / MEGABYTE:g}",
        hours=f"{limits.keep_seconds / 3600:g}",
    )


@router.get("/docs")
def docs(request: Request) -> HTMLResponse:
    return _render("docs.html", api=request.app.openapi(), address=request.base_url)


@router.get("/view/style.css")
def style() -> Response:
    return Response(predictions.style(), media_type="text/css")


@router.get("/view/results.js")
def script() -> Response:
    return Response(predictions.script(), media_type="text/javascript")


@router.get("/view/3Dmol.js")
def viewer() -> Response:
    return Response(predictions.viewer(), media_type="text/javascript")


def _render(template: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(
        _templates().get_template(template).render(version=version("cellocate"), **values)
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("cellocate.web"), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["prose"] = _prose
    return templates


def _prose(text: str) -> Markup:
    """HTML, with what stands between backticks as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % x if i % 2 else escape(x) for i, x in parts)
