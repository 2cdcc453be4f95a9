"""report.html: which figures an evaluation gets, and the page around them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cellocate.descriptors.sequence.pseaac import PAPER_K
from cellocate.evaluation import metrics
from cellocate.evaluation.results import Result, Role
from cellocate.evaluation.significance import DRAWS
from cellocate.report import ASSETS
from cellocate.report.evaluation import charts, examples, maps
from cellocate.report.evaluation.drawing import MEASURES, label, style, svg
from cellocate.report.evaluation.summary import Summary, kernel_weight, plain
from cellocate.report.predictions import policy_hash

MAX_BARS = 12
MAX_CURVES = 4
MAX_CLASSES = 30  # in a confusion matrix
MAX_GALLERIES = 12
MAX_FOLDS = 20  # in a table of choices

_SETS = (Role.PAIR, Role.TRIPLE, Role.QUADRUPLE, Role.ALL)


def page(summary: Summary) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters.update(p_value=p_value, setting=_setting, kernel_weight=kernel_weight)
    environment.tests["tuned"] = lambda result: any(result.choices)
    script = environment.get_template("save.js").render()
    with style():
        return environment.get_template("report.html").render(
            run=summary.evaluation,
            summary=summary,
            view=View(summary),
            shared_style=Markup((ASSETS / "style.css").read_text(encoding="utf-8")),
            script=Markup(script),
            script_digest=policy_hash(script),
            MAX_CLASSES=MAX_CLASSES,
            Role=Role,
            MEASURES=MEASURES,
            DRAWS=DRAWS,
            version=version("cellocate"),
        )


class View:
    """What the templates ask for. A method gives nothing where its figure does not apply."""

    def __init__(self, summary: Summary) -> None:
        self.summary, self.run = summary, summary.evaluation
        run = self.run
        self.folds = run.fold_names
        self.groups = None if run.groups is None else len(np.unique(run.groups))
        self.measures = ["accuracy", "macro_f1"]
        if run.multi_label:
            self.measures += ["micro_f1", "jaccard", "hamming_loss"]
        elif run.positive_column is not None:
            self.measures = ["sensitivity", "specificity", "precision", "accuracy", "mcc"]
        roles = (Role.ASKED, Role.BEST_SET, Role.SEQUENCE, Role.FUSED)
        self.main = list(dict.fromkeys(result for role in roles for result in run.having(role)))
        self.alone = self._ranked(Role.ALONE)[:MAX_BARS]
        self._kind, self._kind_names = maps.kinds(run.truth, run.classes)
        self.sample = maps.sample(self._kind)

    def leading(self) -> list[Result]:
        """The rows of the short table: all if they are few, else the top five and the main ones."""
        ranked = self.summary.ranked
        top = ranked if len(ranked) <= MAX_BARS else ranked[:5]
        return [result for result in ranked if result in top or result in self.main]

    def bars_alone(self) -> Markup | None:
        return self._bars(self.alone, [label(result.name, 60) for result in self.alone])

    def bars_of_sets(self) -> Markup | None:
        """The nested best set, and the winner among sets of each size."""
        titles = {r: f"Nested best set ({r.method})" for r in self.run.having(Role.BEST_SET)}
        for role in _SETS:
            for best in self._ranked(role)[:1]:
                if role is Role.ALL or Role.ALL not in best.roles:
                    what = "All" if role is Role.ALL else f"Top {role}"
                    titles[best] = f"{what} ({best.method})\n{_set(best)}"
        return self._bars(list(titles), list(titles.values()))

    def bars_of_fusion(self) -> Markup | None:
        titles = {r: f"Sequence only ({r.method})" for r in self.run.having(Role.SEQUENCE)}
        for test in self.summary.comparisons:
            if Role.SEQUENCE in test.before.roles:
                weight = kernel_weight(test.after)
                titles[test.after] = (
                    f"With structure ({test.after.method})"
                    + ("" if weight is None else f", β = {weight:.2f}")
                    + f"\nMcNemar p {p_value(test.mcnemar.p, '= ')}"
                    + f"; score {test.t_test.mean_gain:+.3f}"
                    + f", t-test p {p_value(test.t_test.p, '= ')}"
                )
        return self._bars(list(titles), list(titles.values()))

    def confusion(self, result: Result) -> Markup:
        counts, sizes = metrics.confusion(result.calls, self.run.truth), self.run.truth.sum(0)
        shown = self._largest(MAX_CLASSES)
        names = [self.run.classes[column] for column in shown]
        return svg(charts.confusion(counts[np.ix_(shown, shown)], sizes[shown], names))

    def pair_maps(self) -> Iterator[tuple[str, Markup]]:
        """One for each way of fusing, on one scale, with single descriptors on the diagonal."""
        pairs = self.run.having(Role.PAIR)
        names = list(dict.fromkeys(name for pair in pairs for name in pair.descriptors))
        alone = [r for r in self.run.having(Role.ALONE) if r.descriptors[0] in names]
        f1 = {r: self.summary.estimates[r]["macro_f1"].value for r in [*alone, *pairs]}
        for method, first in {pair.method: pair for pair in pairs}.items():
            scores = np.full((len(names), len(names)), np.nan)
            for result, value in f1.items():
                if result.method in (method, first.classifier):
                    places = [names.index(name) for name in result.descriptors]
                    scores[max(places), min(places)] = value
            limits = min(f1.values()) - 0.01, max(f1.values()) + 0.01
            yield method, svg(charts.pairs(scores, names, limits))

    def precision_recall(self) -> Markup | None:
        column, models = self.run.positive_column, []
        for result in list(dict.fromkeys([*self.main, *self.alone]))[:MAX_CURVES]:
            if (area := self.summary.average_precision(result)) is not None:
                name = f"{label(result.name, 42)}, AP {area:.2f}"
                models.append((name, result.scores[:, column], self.summary.estimates[result]))
        return svg(charts.precision_recall(models, self.run.truth[:, column])) if models else None

    def position_weights(self) -> Markup | None:
        results = [result for result in self.run.results if "pseaac" in result.descriptors]
        used = Counter(fold.get("pseaac.k") for result in results for fold in result.choices)
        ks = {*(self.run.by_k or PAPER_K), *(k for k, _ in used.most_common(2) if k is not None)}
        return svg(charts.weights(sorted(ks))) if results else None

    def against_k(self) -> Markup | None:
        return svg(charts.against_k(self.run.by_k)) if self.run.by_k else None

    def map(self, descriptor: str) -> Markup | None:
        if (points := maps.embed(self.run.features[descriptor][self.sample])) is None:
            return None
        return svg(maps.scatter(points, self._kind[self.sample], self._kind_names))

    def top_scoring(self) -> list[tuple[str, list[examples.Example]]]:
        shown = self._largest(MAX_GALLERIES)
        return [(self.run.classes[i], examples.top_scoring(self.run, i)) for i in shown]

    def corrected(self, before: Result, after: Result) -> list[list[examples.Example]]:
        return examples.corrected(self.run, before, after)

    def traces(self, row: Sequence[examples.Example]) -> Markup | None:
        axes = examples.traces(row)
        return None if axes is None else svg(axes)

    def choices(self, result: Result) -> dict[str, list[Any]]:
        """Each setting's value in each of the first folds."""
        folds = [dict(_flatten(plain(fold))) for fold in result.choices[:MAX_FOLDS]]
        return {name: [fold.get(name) for fold in folds] for fold in folds for name in fold}

    def _ranked(self, role: Role) -> list[Result]:
        return [result for result in self.summary.ranked if role in result.roles]

    def _largest(self, count: int) -> list[int]:
        return sorted(np.argsort(-self.run.truth.sum(0), kind="stable")[:count].tolist())

    def _bars(self, results: Sequence[Result], titles: Sequence[str]) -> Markup | None:
        if len(results) < 2:
            return None
        rows = [(x, self.summary.estimates[r]) for x, r in zip(titles, results, strict=True)]
        return svg(charts.bars(rows, ["accuracy", self.summary.criterion]))


def p_value(p: float, equals: str = "") -> str:
    """
    >>> p_value(0.0312), p_value(0.5, "= "), p_value(1e-9, "= ")
    ('0.031', '= 0.5', '< 0.001')
    """
    return "< 0.001" if p < 0.001 else f"{equals}{p:.2g}"


def _set(result: Result) -> str:
    count = len(result.descriptors)
    return label(" + ".join(result.descriptors), 62) if count <= 4 else f"{count} descriptors"


def _flatten(choices: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in choices.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _setting(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_setting, value)) if len(value) <= 12 else f"{len(value):,} values"
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
