"""What the result view shows of a run, gathered from a stream in bounded memory."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from cellocate.compartments import COMPARTMENTS, SIGNAL_NAMES
from cellocate.io.tables.base import Columns, Kind, Row, flat
from cellocate.io.tables.delimited import cell
from cellocate.protein import AMINO_ACIDS, Protein
from cellocate.report.shelf import Room, Shelf
from cellocate.scans import HELIX_LENGTH, HYDROPATHY

MAX_DESCRIPTION = 300  # characters; NCBI joins the headers of identical sequences into one

_LABELS = COMPARTMENTS | SIGNAL_NAMES


class Limits(NamedTuple):
    """The room for each part of a report. With the page's code, these stay under 25 MB."""

    table: Room = Room(5_500_000, records=50_000, block=500)
    skipped: Room = Room(100_000, records=1_000, block=100)
    sequences: Room = Room(13_500_000, records=50_000, block=20)
    structures: Room = Room(5_000_000, records=1_000, block=1)


LIMITS = Limits()


class Results:
    """Counts every protein, and keeps the first ones, as many as `limits` allow.

    `columns`, `classes` and `thresholds` are the predictor's; `model` is its name.
    """

    def __init__(
        self,
        columns: Columns,
        classes: Sequence[str],
        thresholds: Mapping[str, float],
        *,
        model: str,
        limits: Limits = LIMITS,
    ) -> None:
        self._columns = {key: kind for key, kind in flat(columns).items() if isinstance(kind, Kind)}
        self._flags = [key for key, kind in self._columns.items() if kind is Kind.BOOLEAN]
        self._about = {
            "version": version("cellocate"),
            "model": model,
            "columns": [(key, kind.name.lower()) for key, kind in self._columns.items()],
            "classes": list(classes),
            "thresholds": [(name, float(value)) for name, value in thresholds.items()],
            "labels": list(_LABELS.items()),
            "hydropathy": dict(zip(AMINO_ACIDS, (HYDROPATHY / 10).tolist(), strict=False)),
            "window": HELIX_LENGTH,
        }
        self._table, self._skipped, self._sequences, self._structures = map(Shelf, limits)
        self._totals = dict.fromkeys(("records", "skipped", "structures"), 0)
        self._alone: Counter[str] = Counter()
        self._shared: Counter[str] = Counter()
        self._features: Counter[str] = Counter()

    def add(self, protein: Protein, row: Row) -> None:
        """Take the next protein and its prediction."""
        self._totals["records"] += 1
        if (locations := row.get("locations")) is None:
            self._totals["skipped"] += 1
            self._skipped.add([protein.id, row.get("note") or "", protein.source])
        else:
            self._totals["structures"] += protein.backbone is not None
            (self._alone if len(locations) == 1 else self._shared).update(locations)
            self._features.update(row.get("signals") or ())
            self._features.update(filter(row.get, self._flags))
        if self._table.full:
            return
        cells = [cell(row.get(key), kind) for key, kind in self._columns.items()]
        self._table.add([cells, protein.description[:MAX_DESCRIPTION], locations is None])
        if not self._sequences.full:
            self._sequences.add(None if locations is None else self._detail(protein, row))

    def data(self) -> dict[str, Any]:
        """End the run, and give plain values for JSON: what `cellocate.show` takes in a page."""
        return {
            **self._about,
            "totals": self._totals,
            "alone": list(self._alone.items()),
            "shared": list(self._shared.items()),
            "features": self._features.most_common(),
            "table": self._table.close(),
            "skipped": self._skipped.close(),
            "sequences": self._sequences.close(),
            "structures": self._structures.close(),
        }

    def _detail(self, protein: Protein, row: Row) -> dict[str, Any]:
        detail: dict[str, Any] = {"sequence": protein.sequence}
        detail["ranges"] = [
            [found["signal"], int(found["start"]), int(found["end"]), _rounded(found["score"])]
            for found in row.get("signal_ranges") or ()
        ]
        if row.get("importance") is not None:
            detail |= _importance(row["importance"])
        if protein.backbone is not None:
            detail["structure"] = self._structures.count  # past the shelf's end if left out
            if not self._structures.full:
                from cellocate.report.structure import describe  # brings in Numba and scikit-learn

                self._structures.add(describe(protein.backbone, protein.sequence))
        return detail


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(float(score), 3)


def _importance(shares: Sequence[float | None]) -> dict[str, Any]:
    """Each residue's share in hundredths of the greatest, or -1 where it was not read."""
    values = np.array(shares, dtype=float)
    peak = float(np.nan_to_num(values).max(initial=0))
    levels = np.nan_to_num(values * (100 / (peak or 1)), nan=-1)
    return {"peak": peak, "importance": levels.round().astype(int).tolist()}
