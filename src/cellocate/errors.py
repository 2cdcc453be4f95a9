"""The errors a user can cause or mend. The command line prints them without a traceback."""

import shlex
import sys


class CellocateError(Exception):
    """Base of every error that cellocate raises on purpose."""


class InputError(CellocateError, ValueError):
    """An input file or an option cannot be used."""


class OutputError(CellocateError, OSError):
    """A result cannot be written."""


class ModelError(CellocateError, ValueError):
    """A model file is damaged, foreign or too new."""


class WeightsError(CellocateError, OSError):
    """An encoder's weights cannot be fetched, or fail their checksum."""


class MissingExtraError(CellocateError, ImportError):
    """A feature needs an optional dependency that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        # This Python's pip finds cellocate installed, from wherever, and adds only the extra.
        python = shlex.quote(sys.executable)
        return f'{feature} needs an extra: run {python} -m pip install "cellocate[{extra}]"'


class UnsuitableError(InputError):
    """This protein has no value for this descriptor. The message becomes its note."""
