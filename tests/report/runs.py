"""Generated predictions, and the records of a report's data."""

import json
import zlib
from base64 import b64decode

import numpy as np

from cellocate.compartments import COMPARTMENTS
from cellocate.prediction.predictor import columns
from cellocate.protein import Protein
from tests.tiny import random_protein

COLUMNS = columns()
THRESHOLDS = dict.fromkeys(COMPARTMENTS, 0.5) | {"membrane": 0.5, "er_resident": 0.4}
MODEL = COLUMNS, tuple(COMPARTMENTS), THRESHOLDS


def predicted(id, scores, *, length=60, seed=0, protein=None, ranges=(), **fields):
    """A protein and its row. `scores` are those of the called compartments; others are low."""
    generator = np.random.default_rng(seed)
    protein = protein or Protein(id, random_protein(length, seed))
    length = len(protein.sequence)
    keys = "signal", "start", "end", "score"
    return protein, {
        "id": id,
        "length": length,
        "locations": list(scores),
        "signals": [signal for signal, _, _ in ranges],
        "membrane": False,
        "membrane_score": 1e-7,
        "er_resident": False,
        "er_resident_score": 0.01,
        "evidence": "sequence",
        "source": "in.fasta",
        **dict(zip(COMPARTMENTS, generator.uniform(0, 0.2, 10).tolist(), strict=True)),
        **scores,
        "note": "",
        "signal_ranges": [dict(zip(keys, (*found, 0.9), strict=True)) for found in ranges],
        "importance": generator.dirichlet(np.ones(length)).tolist(),
        **fields,
    }


def skipped(id, cause):
    return Protein(id, "", source="in.fasta", problem=cause), {"id": id, "note": cause}


def records(shelf):
    return [x for block in shelf["blocks"] for x in json.loads(zlib.decompress(b64decode(block)))]
