"""Train and test every model of a comparison on every split."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors.memo import remembering
from cellocate.errors import InputError
from cellocate.evaluation.comparison import Entry
from cellocate.evaluation.results import Result
from cellocate.learning import fusion
from cellocate.learning.classifiers.base import Floats, Split, Targets
from cellocate.learning.described import Described, has_values
from cellocate.learning.folds import encode_labels
from cellocate.learning.fusion import Design
from cellocate.learning.workbench import Kit, Member, Model, Workbench
from cellocate.parallel import available_cpus, map_ordered

ROWS_FOR_PROCESSES = 200
"""Folds with fewer proteins are done before processes could start."""


class Labelled(NamedTuple):
    """Proteins, their labels (1-D, or a 0/1 matrix) and their homology groups."""

    described: Described
    y: NDArray[Any]
    groups: NDArray[Any] | None = None

    def rows(self, rows: NDArray[np.intp]) -> Labelled:
        groups = None if self.groups is None else self.groups[rows]
        return Labelled(self.described.rows(rows), self.y[rows], groups)


class Answer(NamedTuple):
    """One model's word on one fold."""

    scores: Floats
    calls: Targets
    choices: dict[str, Any]


class Fold(NamedTuple):
    answers: list[Answer]
    features: dict[str, Floats]
    """Of the descriptors that were fitted: the training rows' values, then the test rows'."""
    search: Any


class Outcome(NamedTuple):
    rows: NDArray[np.intp]
    """The tested rows, in order. The other arrays have a row for each of these."""
    results: list[Result]
    features: dict[str, Floats]
    searches: list[Any]


def cross_validate(
    kit: Kit,
    entries: Sequence[Entry],
    data: Labelled,
    splits: Sequence[Split],
    *,
    cache: Path | None = None,
    progress: Callable[[float], None] = lambda amount: None,
) -> Outcome:
    """Score each split's test rows with models that saw only its training rows.

    Splits run on `kit.cpus` processes, which share the `memo` in the folder `cache`. `progress` is
    called with 1 for each. The features of a fitted descriptor are the first split's, for all rows.
    """
    classes = encode_labels(data.y)[0]
    for train, _, _ in splits if data.y.ndim == 1 else ():
        if len(left := np.unique(data.y[train])) == 1:
            raise InputError(
                f"one fold would train on the class {left[0]} alone: the others need more "
                "proteins that are not homologues, in several folds"
            )
    rows = np.concatenate([split.test for split in splits])
    order = np.argsort(rows)
    cpus = kit.cpus or available_cpus()
    # The attention head uses every CPU by itself, and would hold gigabytes in each process.
    alone = len(data.y) < ROWS_FOR_PROCESSES or "attention" in kit.classifiers
    workers = 1 if alone else min(cpus, len(splits))
    # The test labels stay here: no fold is ever given them.
    jobs = ((data.rows(x.train), data.described.rows(x.test), x is splits[0]) for x in splits)
    work = partial(_run, replace(kit, cpus=cpus // workers), entries, classes, cache)
    folds = []
    for fold in map_ordered(work, jobs, cpus=workers, processes=True):
        folds.append(fold)
        progress(1)

    results = []
    for entry, *answers in zip(entries, *(fold.answers for fold in folds), strict=True):
        scores, calls, choices = zip(*answers, strict=True)
        first = entry.designs[0]
        if len(entry.designs) > 1:
            among = dict.fromkeys(name for design in entry.designs for name in design.descriptors)
            first = Design(tuple(among), first.classifier)
        all_scores, all_calls = (np.concatenate(x)[order] for x in (scores, calls))
        names, classifier, how = first
        results.append(Result(names, classifier, how, entry.roles, all_scores, all_calls, choices))
    features = {x: v[rows[order]] for x, v in data.described.values.items()}
    for name, values in folds[0].features.items():
        placed = np.full((len(data.y), values.shape[1]), np.nan)
        placed[np.concatenate(splits[0][:2])] = values
        features[name] = placed[rows[order]]
    return Outcome(rows[order], results, features, [f.search for f in folds if f.search])


def _run(
    kit: Kit,
    entries: Sequence[Entry],
    classes: NDArray[Any],
    folder: Path | None,
    job: tuple[Labelled, Described, bool],
) -> Fold:
    training, test, show = job
    with remembering(folder) if folder else nullcontext():
        bench = Workbench(kit, *training)
        answer = _examiner(bench, test, np.isin(classes, bench.classes))
        model = cache(bench.model)
        answers = []
        for designs, _ in entries:
            best = max(designs, key=lambda design: model(design).inner_f1)
            choices = chosen_settings(bench, best, model(best))
            if len(designs) > 1:
                choices |= {"descriptors": list(best.descriptors), "fusion": best.fusion or "none"}
            answers.append(Answer(*answer(model(best)), choices))
        # Described anew, a training protein would find itself among `homology`'s references.
        features = {
            name: np.vstack([fitted.values, test.matrix(name, fitted.descriptor)])
            for name, fitted in bench.fitted.items()
            if show and name not in test.values
        }
    return Fold(answers, features, bench.search)


def _examiner(
    bench: Workbench, test: Described, seen: NDArray[np.bool_]
) -> Callable[[Model], tuple[Floats, Targets]]:
    """A function that gives a model's scores and calls, running each part on `test` only once."""

    @cache
    def values(name: str) -> Floats:
        return test.matrix(name, bench.fitted[name].descriptor)

    @cache
    def opinion(member: Member) -> tuple[Floats, NDArray[np.bool_]]:
        features, present = {}, {}
        for name in (name for block in member.layout for name in block):
            reduction = bench.block(name, member.classifier).reduction
            features[name] = reduction.apply(values(name), bench.fitted[name].descriptor)
            present[name] = has_values(values(name))
        given = fusion.arrange(member.layout, features, test.proteins)
        scores = np.zeros((len(test.proteins), len(seen)))  # a class that training lacked gets 0
        scores[:, seen] = bench.classifiers[member].predict_proba(given)
        return scores, fusion.informed(member.layout, present, len(scores))

    def answer(model: Model) -> tuple[Floats, Targets]:
        members, weights, thresholds, _ = model
        each, voters = zip(*map(opinion, members), strict=True)
        scores = fusion.vote(each, weights, voters)
        return scores, fusion.call(scores, thresholds)

    return answer


def chosen_settings(bench: Workbench, design: Design, model: Model) -> dict[str, Any]:
    """What the inner folds chose for this model."""
    members, weights, _, inner_f1 = model
    choices: dict[str, Any] = {"inner_macro_f1": inner_f1}
    if design.fusion == "weighted-vote":
        choices["vote_weights"] = dict(zip(design.descriptors, weights.tolist(), strict=True))
    if len(members) > 1:
        return choices  # the rest stands under each descriptor alone
    classifier = bench.classifiers[members[0]]
    if hasattr(classifier, "beta_"):
        choices["kernel_weight"] = float(np.mean(classifier.beta_))
    for name in sorted(classifier.get_params(deep=False).keys() - {"encoder", "beta"}):
        if np.isscalar(value := getattr(classifier, f"{name}_", None)):
            choices[f"{members[0].classifier}.{name}"] = np.asarray(value).item()
    for name in design.descriptors:
        if (kept := bench.block(name, design.classifier).reduction.kept) is not None:
            choices[f"{name}.selected"] = len(kept)
        choices |= _changed(name, bench.fitted[name].descriptor.get_params(), bench)
    return choices


def _changed(name: str, parameters: Mapping[str, Any], bench: Workbench) -> dict[str, Any]:
    given = bench.kit.descriptors[name].get_params()
    if bench.search:
        return {f"{name}.{key}": value for key, value in bench.search.descriptor.items()}
    open_ = (key for key in given if given[key] is None and parameters[key] is not None)
    return {f"{name}.{key}": parameters[key] for key in open_}
