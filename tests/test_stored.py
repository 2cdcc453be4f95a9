"""Model files of every released format open, and give the scores that were recorded with them."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import cellocate
from cellocate.prediction import models

FILES = sorted((Path(__file__).parent / "stored").glob("*.cellocate"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_stored_model_gives_its_recorded_scores(file, examples, real_weights):
    for view in models.views(models.load(file)):
        real_weights(view.checkpoint)
    expected = pd.read_csv(file.with_suffix(".tsv"), sep="\t", index_col="id")
    inputs = (examples / name for name in ("proteins.fasta", "2hhb.pdb.gz", "4cup.cif.gz"))
    found = cellocate.predict(*inputs, model=file, organism="other").set_index("id")
    # The int8 encoder rounds differently on other CPUs: up to 0.01 was seen.
    assert_allclose(found.loc[expected.index, expected.columns], expected, atol=0.03)
