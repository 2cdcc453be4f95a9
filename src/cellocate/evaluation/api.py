"""`train` and `evaluate`, as the commands run them. Their keywords are the fields of `Task`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate import clusters
from cellocate.errors import InputError
from cellocate.evaluation import labelled, protocols
from cellocate.evaluation.comparison import comparison, only
from cellocate.evaluation.cross_validation import Labelled, Outcome, cross_validate
from cellocate.evaluation.jackknife import quick_jackknife
from cellocate.evaluation.labelled import LabelledSet
from cellocate.evaluation.results import Evaluation
from cellocate.evaluation.task import Task
from cellocate.io.files import PathLike
from cellocate.io.ids import counted
from cellocate.io.labels import respelt
from cellocate.learning.classifiers.base import Split, make_splits
from cellocate.learning.described import Described
from cellocate.learning.folds import encode_labels
from cellocate.learning.localizer import Localizer

FOLDS = 10


def train(*inputs: PathLike, **options: Any) -> Localizer:
    """Fit a model on all the labelled proteins. `learning.model_file.save` writes it."""
    task = Task(**options)
    with task.remembering():
        localizer, chosen = _prepare(task, inputs)
        chosen = labelled.with_values(task, chosen, localizer.plan()[1])
        classes, y = labelled.targets(task, chosen.labels)
        groups = labelled.find_groups(task, chosen)
        with task.progress("Training", None):
            return localizer.fit(chosen.described, y, groups, classes)


def evaluate(
    *inputs: PathLike,
    folds: int | None = None,
    fold_column: str | None = None,
    jackknife: bool = False,
    test: PathLike | None = None,
    test_labels: PathLike | None = None,
    compare: bool = True,
    **options: Any,
) -> Evaluation:
    """Score the model, and with `compare` its relatives, on proteins that they never saw."""
    ways = {"--folds": folds, "--fold-column": fold_column, "--jackknife": jackknife or None}
    given = [x for x, v in (ways | {"--test-labels": test_labels}).items() if v is not None]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} are different ways to evaluate: give one")
    if test is not None and test_labels is None:
        raise InputError("--test needs --test-labels")
    if folds is not None and folds < 2:
        raise InputError(f"cross-validation needs at least 2 folds, not {folds}")
    warnings: list[str] = []
    plain = Task(**options)

    def warn(text: str) -> None:
        warnings.append(text)
        plain.warn(text)

    task = replace(plain, warn=warn)
    with task.remembering() as cache:
        held = None
        if test_labels is not None:
            on_test = replace(task, warn=lambda text: task.warn(f"test set: {text}"))
            held = labelled.read_set(on_test, [test] if test else [], test_labels)
        localizer, chosen = _prepare(task, inputs, fold_column)
        design, kit = localizer.plan()
        entries = comparison(design, kit.descriptors) if compare and not jackknife else only(design)
        chosen = labelled.with_values(task, chosen, kit)
        groups = labelled.find_groups(task, chosen, align=not jackknife)
        if held is not None:
            held = labelled.with_values(on_test, labelled.complete(on_test, held), kit)
            chosen, groups, splits, protocol = _with_test_set(task, chosen, held, groups)
        classes, y = labelled.targets(task, chosen.labels)
        if jackknife:
            splits, protocol = protocols.leave_one_out(len(y)), _JACKKNIFE
        elif fold_column:
            splits, protocol = _given_folds(task, chosen, groups, fold_column)
        elif held is None:
            splits = make_splits(y, groups, folds or FOLDS, task.seed)
            protocol = (
                f"{len(splits)}-fold cross-validation, stratified. {_kept_whole(task, groups)}"
            )
        data = Labelled(chosen.described, y, groups)
        with task.progress("Evaluating", len(splits)) as advance:
            quick = quick_jackknife(kit, design, data) if jackknife else None
            outcome, tuning = quick or (
                cross_validate(kit, entries, data, splits, cache=cache, progress=advance),
                _NESTED,
            )

    rows, numbered = outcome.rows, np.zeros(len(y), int)
    for number, split in enumerate(splits, 1):
        numbered[split.test] = number
    fold_of = np.array(chosen.column(fold_column)) if fold_column else numbered
    return Evaluation(
        protocol=f"{protocol} {tuning}",
        ids=[chosen.proteins[row].id for row in rows],
        classes=classes,
        truth=encode_labels(y)[1][rows],
        results=outcome.results,
        multi_label=y.ndim == 2,
        folds=None if jackknife or held else fold_of[rows],
        groups=None if groups is None else groups[rows],
        positive=getattr(kit.classifiers[design.classifier], "positive", None),
        features=outcome.features,
        proteins=[chosen.proteins[row] for row in rows],
        by_k=_by_k(outcome),
        left_out=chosen.left_out,
        warnings=warnings,
    )


_NESTED = "Each model was fitted and tuned on its training proteins alone, with inner folds."
_JACKKNIFE = (
    "Jackknife: each protein was scored by a model trained on all the others. Homologues are not "
    "kept apart, so the figures overstate the accuracy on new families."
)


def _prepare(
    task: Task, inputs: Sequence[PathLike], fold_column: str | None = None
) -> tuple[Localizer, LabelledSet]:
    tables = task.read_tables(fold_column)
    task.localizer(tables)  # refuses bad options before the long work
    chosen = labelled.read_set(task, inputs, task.labels, [task.group_column, fold_column])
    labelled.targets(replace(task, warn=lambda text: None), chosen.labels)  # and bad labels
    chosen = labelled.complete(task, labelled.cull(task, chosen))
    return task.localizer(tables, chosen.proteins), chosen


def _kept_whole(task: Task, groups: NDArray[Any] | None) -> str:
    if groups is None:
        return "Homologues are not kept apart, since there were no sequences."
    what = f"groups of the column {task.group_column}"
    if not task.group_column:
        what = f"clusters at {task.identity:.0%} sequence identity"
    return f"The folds keep each of the {len(np.unique(groups)):,} {what} whole."


def _given_folds(
    task: Task, chosen: LabelledSet, groups: NDArray[Any] | None, column: str
) -> tuple[list[Split], str]:
    folds = chosen.column(column)
    known = np.arange(len(folds)) if groups is None else groups
    splits = protocols.by_fold(folds, known)
    protocol = f"Cross-validation on the {len(splits)} folds of the column {column}."
    if extra := folds.count(""):
        protocol += f" {extra:,} proteins with no fold only train, never beside a tested homologue."
    if not len(shared := protocols.with_homologue_in_training(splits, known)):
        return splits, f"{protocol} {_kept_whole(task, groups)}"
    ids = counted([chosen.proteins[row].id for row in shared])
    task.warn(f"these folds split homologues; proteins with one in another fold: {ids}")
    return splits, f"{protocol} They do not keep homologues apart ({len(shared):,} proteins)."


def _with_test_set(
    task: Task, training: LabelledSet, test: LabelledSet, groups: NDArray[Any] | None
) -> tuple[LabelledSet, NDArray[Any], list[Split], str]:
    """Both sets as one, with the groups and the one split that keep them apart."""
    proteins, size = [*training.proteins, *test.proteins], len(training.proteins)
    values = {
        name: np.concatenate([x, test.described.values[name]])
        for name, x in training.described.values.items()
    }
    left_out = training.left_out | {f"{x} (test set)": ids for x, ids in test.left_out.items()}
    labels = respelt(test.labels, training.labels)
    several = [p.id for p, x in zip(test.proteins, labels, strict=True) if len(x.locations) > 1]
    if several and all(len(label.locations) == 1 for label in training.labels):
        raise InputError(
            f"test proteins with several classes: {counted(several)}; each training protein has "
            "one, so the model can give only one: add --single-label"
        )
    known, tested = ({x for label in y for x in label.locations} for y in (training.labels, labels))
    if unknown := sorted(tested - known):
        task.warn(f"test classes that no training protein has, always missed: {counted(unknown)}")
    both = LabelledSet(Described(proteins, values), training.labels + labels, left_out)
    splits = [Split(np.arange(size), np.arange(size, len(proteins)))]
    if all(sequences := [protein.sequence for protein in proteins]):
        with task.progress("Clustering", None):
            related = clusters.cluster(sequences, task.identity, cpus=task.cpus)
        relation = f"share a cluster ({task.identity:.0%} identity) with a training protein"
    else:
        related = np.unique([protein.id for protein in proteins], return_inverse=True)[1]
        relation = "have the id of a training protein; homologues are unknown without sequences"
    if len(shared := protocols.with_homologue_in_training(splits, related)):
        task.warn(f"test proteins that {relation}: {counted([proteins[i].id for i in shared])}")
    protocol = (
        f"Trained on {size:,} proteins and scored on a separate set of {len(test.proteins):,}, "
        f"of which {len(shared):,} {relation}."
    )
    # The test set must not even shape the inner folds.
    own = np.arange(size) if groups is None else groups
    return both, np.concatenate([own, size + related[size:]]), splits, protocol


def _by_k(outcome: Outcome) -> dict[float, dict[str, float]]:
    if not outcome.searches:
        return {}
    from cellocate.learning.staged_search import mean_by_k

    return mean_by_k(outcome.searches)
