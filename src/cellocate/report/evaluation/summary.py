"""Every number of an evaluation, computed once for both metrics.json and the report."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score

from cellocate.evaluation import metrics, significance
from cellocate.evaluation.results import Evaluation, Result, Role
from cellocate.evaluation.significance import Bootstrap, Estimate


@dataclass(frozen=True)
class Comparison:
    before: Result
    after: Result
    gain: Mapping[str, Estimate]
    t_test: significance.TTest
    mcnemar: significance.McNemar


class Summary:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = run = evaluation
        self._bootstrap = Bootstrap(
            run.truth, run.folds, run.groups, run.multi_label, run.positive_column
        )
        self.estimates = {result: self._bootstrap.estimate(result.calls) for result in run.results}
        self.criterion = "macro_f1" if run.positive_column is None else "mcc"
        self.ranked = sorted(run.results, key=lambda r: -self.estimates[r][self.criterion].value)
        """Best first, by `criterion`."""
        fused = run.having(Role.FUSED)
        pairs = [(before, after) for before in run.having(Role.SEQUENCE) for after in fused]
        pairs += [
            (before, after)
            for before in fused
            for after in fused
            if (before.fusion, after.fusion) == ("concatenate", "multi-kernel")
        ]
        self.comparisons = [self._compare(*pair) for pair in pairs]

    def by_class(self, result: Result) -> dict[str, dict[str, Any]]:
        truth = self.evaluation.truth
        columns = {
            "proteins": truth.sum(0),
            "called": result.calls.sum(0),
            "precision": metrics.precision(result.calls, truth),
            "recall": metrics.recall(result.calls, truth),
            "f1": metrics.f1(result.calls, truth),
        }
        return {
            name: {key: values[i].item() for key, values in columns.items()}
            for i, name in enumerate(self.evaluation.classes)
        }

    def average_precision(self, result: Result) -> float | None:
        """The area under the precision-recall curve; None without a class to find."""
        column, truth = self.evaluation.positive_column, self.evaluation.truth
        if column is None or not truth[:, column].any():
            return None
        return float(average_precision_score(truth[:, column], result.scores[:, column]))

    def data(self) -> dict[str, Any]:
        """The content of metrics.json."""
        run, column = self.evaluation, self.evaluation.positive_column
        models = {result: self._model(result) for result in self.ranked}
        data = models[run.asked] | {
            "protocol": run.protocol,
            "proteins": len(run.ids),
            "folds": len(run.fold_names) or None,
            "groups": None if run.groups is None else len(np.unique(run.groups)),
            "classes": run.classes,
            "multi_label": run.multi_label,
            "positive": None if column is None else run.classes[column],
            "by_fold": self._by_fold(run.asked),
            "comparisons": [
                {"before": c.before.name, "after": c.after.name, "gain": c.gain}
                | {"t_test": c.t_test, "mcnemar": c.mcnemar}
                for c in self.comparisons
            ],
            "by_k": [{"k": k, **values} for k, values in run.by_k.items()],
            "left_out": run.left_out,
            "warnings": run.warnings,
            "version": version("cellocate"),
            "models": list(models.values()),
        }
        return dict(plain(data))

    def _model(self, result: Result) -> dict[str, Any]:
        estimates = self.estimates[result]
        area = self.average_precision(result)
        return {
            "model": result.name,
            **{name: estimate.value for name, estimate in estimates.items()},
            **({} if area is None else {"average_precision": area}),
            "intervals": {name: [x.low, x.high] for name, x in estimates.items()},
            "descriptors": result.descriptors,
            "classifier": result.classifier,
            "fusion": result.fusion,
            "roles": [role.value for role in Role if role in result.roles],
            "kernel_weight": kernel_weight(result),
            "by_class": self.by_class(result),
            "confusion": metrics.confusion(result.calls, self.evaluation.truth),
            "choices": result.choices,
        }

    def _by_fold(self, result: Result) -> list[dict[str, Any]]:
        folds, rows = self.evaluation.folds, []
        for fold in self.evaluation.fold_names:
            inside = folds == fold
            found = metrics.measure(result.calls[inside], self.evaluation.truth[inside])
            rows.append(
                {"fold": fold, "proteins": inside.sum()}
                | {name: found[name] for name in ("accuracy", "macro_f1")}
            )
        return rows

    def _compare(self, before: Result, after: Result) -> Comparison:
        run = self.evaluation
        confidence = (
            significance.confidence_in_truth(result.scores, run.truth, run.multi_label)
            for result in (before, after)
        )
        right = ((result.calls == run.truth).all(1) for result in (before, after))
        return Comparison(
            before,
            after,
            self._bootstrap.gain(before.calls, after.calls),
            significance.paired_t_test(*confidence),
            significance.mcnemar(*right),
        )


def kernel_weight(result: Result) -> float | None:
    """The weight of the sequence kernel, as the mean over folds; None for other fusions."""
    weights = [x for fold in result.choices if (x := fold.get("kernel_weight")) is not None]
    return float(np.mean(weights)) if weights else None


def plain(value: Any) -> Any:
    """`value` in the types of JSON, with null for a number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
