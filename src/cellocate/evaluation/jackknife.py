"""The voting SVM's jackknife, which retrains only the members that a left-out protein was in."""

import numpy as np

from cellocate.evaluation.cross_validation import Labelled, Outcome, chosen_settings
from cellocate.evaluation.results import Result, Role
from cellocate.learning import fusion
from cellocate.learning.classifiers.voting_svm import VotingSVM
from cellocate.learning.described import is_stateless
from cellocate.learning.fusion import Design
from cellocate.learning.workbench import Kit, Workbench

_FIXED = "The parameters were fixed beforehand, and the negatives were partitioned once."
_TUNED = (
    "This jackknife is tuned: its parameters were chosen by cross-validation on all the proteins, "
    "which flatters it further."
)


def quick_jackknife(kit: Kit, design: Design, data: Labelled) -> tuple[Outcome, str] | None:
    """The outcome and a sentence on the tuning, or None if more than one voting SVM learns."""
    template = kit.classifiers[design.classifier]
    if not isinstance(template, VotingSVM) or design.fusion not in (None, "concatenate"):
        return None
    if any(x in kit.select or not is_stateless(kit.descriptors[x]) for x in design.descriptors):
        return None
    bench = Workbench(kit, *data)
    model = bench.model(design)
    classifier = bench.classifiers[model.members[0]]
    assert isinstance(classifier, VotingSVM)
    features = {name: bench.block(name, design.classifier).features for name in design.descriptors}
    positive = classifier.jackknife(tuple(features.values()), data.y).score[:, None]
    scores = np.where(bench.classes == classifier.positive_, positive, 1 - positive)
    choices = [chosen_settings(bench, design, model)]
    result = Result(*design, frozenset({Role.ASKED}), scores, fusion.call(scores, None), choices)
    tuned = kit.search or any(np.size(x) > 1 for x in (template.c, template.gamma, template.w))
    searches = [bench.search] if bench.search else []
    return Outcome(
        np.arange(len(scores)), [result], features, searches
    ), _TUNED if tuned else _FIXED
