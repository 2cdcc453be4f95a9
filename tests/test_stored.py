"""Model files of every released format open, and give the scores that were recorded with them.

Never make these files again: a failure means that users' models would change or no longer open.
The `version-2` files were trained on pieces of the examples, with shrunken networks. Between them
they hold every descriptor, classifier and fusion of that format's first release.
"""

import io
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import cellocate
from cellocate.errors import ModelError
from cellocate.prediction import models

FOLDER = Path(__file__).parent / "stored"
FILES = sorted(FOLDER.glob("*.cellocate"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_stored_model_gives_its_recorded_scores(file, examples, real_weights):
    for view in (views := models.views(models.load(file))):
        real_weights(view.checkpoint)
    expected = pd.read_csv(file.with_suffix(".tsv"), sep="\t", index_col="id")
    inputs = (examples / name for name in ("proteins.fasta", "2hhb.pdb.gz", "4cup.cif.gz"))
    tables = FOLDER.glob(f"{file.stem}.csv")
    found = cellocate.predict(*inputs, model=file, organism="other", tables=tables, cpus=1)
    found = found.set_index("id").loc[expected.index]
    scores = expected.select_dtypes("number")
    # The int8 encoder rounds differently on other CPUs: up to 0.01 was seen.
    assert_allclose(found[scores.columns], scores, rtol=0, atol=0.03 if views else 2e-5)
    if "locations" in expected:
        assert list(map("|".join, found["locations"])) == expected["locations"].tolist()


@pytest.mark.parametrize("name", ["kernels", "forests", "voting"])
def test_an_array_of_the_wrong_shape_is_refused_or_does_no_harm(name, examples, tmp_path):
    file, proteins = (
        FOLDER / f"version-2-{name}.cellocate",
        [*cellocate.read(examples / "4cup.cif.gz")],
    )
    with ZipFile(file) as archive:
        members = {part: archive.read(part) for part in archive.namelist()}
    for part in (part for part in members if part.endswith(".npy")):
        whole = np.load(io.BytesIO(members[part]))
        for array in (whole[:-1], whole[..., :-1]):
            np.save(saved := io.BytesIO(), array)
            with ZipFile(tmp_path / "model", "w") as archive:
                for member, content in (members | {part: saved.getvalue()}).items():
                    archive.writestr(member, content)
            with suppress(ModelError):
                model = models.load(tmp_path / "model")
                assert model.predict_proba(proteins).shape == (1, len(model.classes_))
