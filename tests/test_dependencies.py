"""What installing cellocate and its extras brings, read from the installed packages."""

import re
import tomllib
from importlib.metadata import PackageNotFoundError, metadata, requires
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
GROUPS = {"core": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}
GPL = re.compile(r"\bA?GPL|GNU (Affero )?General Public", re.IGNORECASE)


def closure(requirements):
    """The names of the packages required, directly or not."""
    pending, seen = [Requirement(text) for text in requirements], set()
    while pending:
        wanted = pending.pop()
        for extra in {"", *wanted.extras}:
            if (wanted.name, extra) not in seen:
                seen.add((wanted.name, extra))
                needs = map(Requirement, requires(wanted.name) or ())
                pending += [r for r in needs if not r.marker or r.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen}


def licence(name):
    about = metadata(name)
    classifiers = [line for line in about.get_all("Classifier", ()) if line.startswith("License")]
    # A whole licence's text can mention others, so it counts last, and only by its title.
    title = about.get("License", "").strip().partition("\n")[0]
    return about.get("License-Expression") or " ".join(classifiers) or title


@pytest.mark.parametrize("group", sorted(GROUPS.keys() - {"dev"}))
def test_nothing_needed_at_run_time_is_under_the_gpl(group):
    try:
        licences = {name: licence(name) for name in closure(GROUPS[group])}
    except PackageNotFoundError as error:
        pytest.skip(f"{error.name} is not installed")
    assert len(licences) > len(GROUPS[group])
    assert {name: text for name, text in licences.items() if not text or GPL.search(text)} == {}


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("GPL-2.0-only", True),
        ("MIT AND AGPL-3.0-or-later", True),
        ("License :: OSI Approved :: GNU Affero General Public License v3", True),
        ("GNU Lesser General Public License v2 or later (LGPLv2+)", False),
    ],
)
def test_the_gpl_is_known_by_its_usual_names(text, refused):
    assert bool(GPL.search(text)) is refused


def test_dev_brings_every_extra():
    assert Requirement(GROUPS["dev"][0]).extras == GROUPS.keys() - {"core", "dev"}
