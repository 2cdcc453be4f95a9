"""Published methods by name: their descriptors, classifier and parameters."""

from typing import NamedTuple

from cellocate.errors import InputError


class Preset(NamedTuple):
    descriptors: tuple[str, ...]
    classifier: str
    settings: tuple[str, ...] = ()
    """As `--set` takes them."""


PRESETS = {
    # Miao, Zhao, Li, Gao and Du (2019), with the values that they found best.
    "miao2019": Preset(
        ("pseaac",),
        "voting-svm",
        (
            *("pseaac.k=0.1", "pseaac.lambda=16", "pseaac.omega=0.55"),
            *("voting-svm.c=1000", "voting-svm.gamma=0.01", "voting-svm.w=1.2"),
            "voting-svm.standardize=false",
        ),
    ),
    # Kumar, Kumari and Kumar (2017). The SVM tunes itself on the training proteins.
    "erpred": Preset(("split-composition",), "svm", ("svm.balanced=true",)),
}


def preset(name: str) -> Preset:
    """The method that the command line knows by this name."""
    if name.lower() not in PRESETS:
        raise InputError(f"unknown preset {name!r}: choose from {', '.join(PRESETS)}")
    return PRESETS[name.lower()]
