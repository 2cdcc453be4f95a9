"""predictions.tsv: what was said of each protein by a model that had not seen it."""

from itertools import compress
from typing import Any, BinaryIO

from cellocate.evaluation.results import Evaluation, Role
from cellocate.io.tables.base import Block, Kind
from cellocate.io.tables.delimited import TsvWriter

_OTHERS = {"best_set_locations": Role.BEST_SET, "sequence_only_locations": Role.SEQUENCE}


def write_predictions(stream: BinaryIO, evaluation: Evaluation) -> None:
    asked, classes = evaluation.asked, evaluation.classes
    cells: dict[str, tuple[Kind | Block, Any]] = {"id": (Kind.TEXT, evaluation.ids)}
    for name, values in (("fold", evaluation.folds), ("group", evaluation.groups)):
        if values is not None:
            cells[name] = Kind.TEXT, values
    for name, calls in (("true_locations", evaluation.truth), ("locations", asked.calls)):
        cells[name] = Kind.TEXTS, (list(compress(classes, row)) for row in calls)
    cells["correct"] = Kind.BOOLEAN, (asked.calls == evaluation.truth).all(1)
    # The prefix keeps a class named "id" or "fold" apart from those columns.
    cells["scores"] = Block([f"score_{name}" for name in classes]), asked.scores
    for name, role in _OTHERS.items():
        for result in evaluation.having(role)[:1]:
            cells[name] = Kind.TEXTS, (list(compress(classes, row)) for row in result.calls)

    rows = zip(*(values for _, values in cells.values()), strict=True)
    table = TsvWriter(stream, {name: kind for name, (kind, _) in cells.items()})
    table.write(dict(zip(cells, row, strict=True)) for row in rows)
    table.finish()
