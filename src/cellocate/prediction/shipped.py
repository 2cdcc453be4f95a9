"""What a model of the shipped kind says: compartments, signals, membrane and ER residence."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate import organisms
from cellocate.compartments import CLASSES, COMPARTMENTS, ER_RETENTION, LOCATIONS, SIGNALS
from cellocate.descriptors.structure.usable import usable_backbone
from cellocate.errors import UnsuitableError
from cellocate.io.files import PathLike
from cellocate.io.tables import Kind
from cellocate.learning import residents
from cellocate.learning.calibration import at_least_one
from cellocate.learning.model_file import Model
from cellocate.prediction import Computed, signals
from cellocate.prediction.scoring import Scorer, Scores
from cellocate.protein import Protein
from cellocate.tags import untagged

COLUMNS = {
    "signals": Kind.TEXTS,
    "membrane": Kind.BOOLEAN,
    "membrane_score": Kind.FLOAT,
    "er_resident": Kind.BOOLEAN,
    "er_resident_score": Kind.FLOAT,
    "evidence": Kind.TEXT,
    "source": Kind.TEXT,
    **dict.fromkeys(COMPARTMENTS, Kind.FLOAT),
}
NESTED_COLUMNS = {"signal_ranges": Kind.RANGES, "importance": Kind.FLOATS}

_ER = CLASSES.index("endoplasmic_reticulum")


class Shipped:
    """`compute` does the costly work, and `call` the rest, which depends on the organism."""

    columns, nested_columns = COLUMNS, NESTED_COLUMNS
    classes = tuple(COMPARTMENTS)
    reads_profiles = False
    reads_ids = False

    def __init__(
        self, model: Model, weights: PathLike | None, device: str, threads: int = 1
    ) -> None:
        self._model, self._scorer = model, Scorer(model, weights, device, threads)
        self.thresholds = dict(zip(CLASSES, model.calibration.thresholds.tolist(), strict=True))
        if model.residents:
            self.thresholds["er_resident"] = model.residents.threshold

    def usable(self, protein: Protein) -> bool:
        return not protein.problem

    def reads_structure(self, protein: Protein) -> bool:
        """Only for a solved chain: to a whole sequence, a structure added nothing."""
        solved = protein.backbone is not None and protein.backbone.origin != "predicted"
        return solved and protein.is_chain and self._model.chains is not None

    def compute(self, proteins: Sequence[Protein]) -> list[Computed]:
        parts = [
            untagged(protein.sequence) if self.reads_structure(protein) else slice(0, None)
            for protein in proteins
        ]
        sequences = [protein.sequence[part] for protein, part in zip(proteins, parts, strict=True)]
        return list(map(self._computed, proteins, parts, self._scorer.score_many(sequences)))

    def call(
        self, protein: Protein, computed: Computed, organism: organisms.Organism | None
    ) -> tuple[dict[str, Any], list[str]]:
        """The protein's values, and notes."""
        origin = organisms.from_header(protein.description)
        impossible = organisms.impossible(organism or origin)
        probabilities = np.where([x in impossible for x in CLASSES], 0, computed["probabilities"])
        probability = dict(zip(CLASSES, probabilities.tolist(), strict=True))
        ranges = [
            {"signal": signal, "start": start, "end": end, "score": score}
            for signal, start, end, score in computed["ranges"]
            if signal not in impossible
        ]
        resident = computed["resident"]
        is_resident = None if resident is None else resident >= self.thresholds["er_resident"]
        if is_resident:
            probabilities[_ER] = 1
        located = at_least_one(
            probabilities[LOCATIONS], self._model.calibration.thresholds[LOCATIONS]
        )
        importance = np.full(len(protein.sequence), None)
        importance[computed["read"]] = computed["importance"].tolist()
        values = {
            "locations": sorted(compress(COMPARTMENTS, located), key=lambda x: -probability[x]),
            "signals": [found["signal"] for found in ranges],
            "membrane": probability["membrane"] >= self.thresholds["membrane"],
            "membrane_score": probability["membrane"],
            "er_resident": is_resident,
            "er_resident_score": resident,
            "evidence": computed["evidence"],
            **{name: probability[name] for name in COMPARTMENTS},
            "signal_ranges": ranges,
            "importance": importance.tolist(),
        }
        notes = list(computed["notes"])
        if len(protein.sequence) < (shortest := self._model.shortest):
            notes.append(f"looks partial: shorter than any training protein ({shortest} residues)")
        if isinstance(origin, organisms.NonEukaryote):
            notes.append(f"from a {origin}: the model knows only eukaryotes")
        return values, notes

    def _computed(self, protein: Protein, part: slice, scores: Scores) -> Computed:
        sequence, notes = protein.sequence[part], []
        if tagged := len(protein.sequence) - len(sequence):
            notes.append(f"left out {tagged} residues of purification tags")
        probabilities = scores.probabilities.copy()
        shape = None
        if (fusion := self._model.chains) and self.reads_structure(protein):
            shape, alone = _environments(protein, notes), probabilities[None, LOCATIONS]
            probabilities[LOCATIONS] = fusion.chain(alone, scores.pools[:1], shape)

        ranges = [
            (signal, *signals.locate(signal, logits), score)
            for signal, logits in zip(SIGNALS, scores.residue_logits.T, strict=True)
            if (score := float(probabilities[CLASSES.index(signal)])) >= self.thresholds[signal]
        ]
        resident = None if self._model.residents is None else 0.0
        if (model := self._model.residents) and residents.is_candidate(sequence):
            (features,) = residents.features(scores.pools[None], [sequence])
            resident = float(model.probabilities(features))
            if resident >= model.threshold and model.motif_counted(features):
                start = len(sequence) - residents.MOTIF_LENGTH + 1
                ranges.append((ER_RETENTION, start, len(sequence), resident))
        read = np.flatnonzero(~np.isnan(scores.importance))
        return {
            "probabilities": probabilities,
            "ranges": [(x, a + part.start, b + part.start, score) for x, a, b, score in ranges],
            "resident": resident,
            "read": (read + part.start).astype(np.min_scalar_type(len(protein.sequence))),
            "importance": scores.importance[read].astype(np.float32),
            "evidence": "sequence" if shape is None else "both",
            "notes": notes,
        }


def _environments(protein: Protein, notes: list[str]) -> NDArray[np.float64] | None:
    """Shape (1, columns), or None with the cause added to `notes`."""
    from cellocate.descriptors.structure.environment_values import MIN_RESIDUES, measure

    try:
        return measure(usable_backbone(protein, MIN_RESIDUES))[None]
    except UnsuitableError as error:
        notes.append(f"the structure is not used: {error}")
        return None
