"""The report of `predict`: one file that holds its data, its code and its style."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from cellocate.io.files import PathLike
from cellocate.io.output import open_output
from cellocate.io.tables.base import Columns
from cellocate.report import ASSETS
from cellocate.report.results import Results

_START = """
cellocate.show(
  document.querySelector("main"),
  JSON.parse(document.querySelector("#results").textContent),
);
"""


@contextmanager
def open_report(
    path: PathLike,
    columns: Columns,
    classes: Sequence[str],
    thresholds: Mapping[str, float],
    *,
    model: str,
    inputs: Iterable[PathLike] = (),
) -> Iterator[Results]:
    """Open a report at `path`, to be fed in input order: `report.add(protein, row)`.

    Enter this before the work starts: it is then that a bad path, or a path among `inputs`, is
    refused. The file appears only if the block ends without an error.
    """
    with open_output(path, inputs=inputs) as stream:
        yield (results := Results(columns, classes, thresholds, model=model))
        stream.write(page(results.data()))


def page(data: Mapping[str, Any]) -> bytes:
    """The whole report, from `Results.data()`."""
    css = style()
    scripts = [*([viewer()] if data["structures"]["count"] else []), script() + _START]
    policy = (
        f"default-src 'none'; script-src {' '.join(map(policy_hash, scripts))}; "
        f"style-src {policy_hash(css)}; img-src data:; base-uri 'none'; form-action 'none'"
    )
    html = _read("report.html").format(
        policy=policy,
        style=css,
        # Without "<", no text in the data can end its element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{code}</script>" for code in scripts),
    )
    return html.encode()


def style() -> str:
    """The shared look, and that of the result view."""
    return _read("style.css") + _read("results.css")


def script() -> str:
    """The result view, which defines one name: `cellocate.show(element, data)`."""
    # In any order: at its top level, no file uses what another defines.
    parts = (_read(f"scripts/{file.name}") for file in sorted(ASSETS.glob("scripts/*.js")))
    return (
        '"use strict";\nconst cellocate = (() => {\n' + "".join(parts) + "return { show };\n})();"
    )


def viewer() -> str:
    """3Dmol.js under its licence, which the result view needs for structures."""
    return f"/*\n{_read('vendor/3Dmol-LICENSE.txt')}*/\n{_read('vendor/3Dmol-min.js')}"


def _read(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def policy_hash(text: str) -> str:
    """How a content security policy allows one inline script or style sheet."""
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
