import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from cellocate.descriptors import extraction
from cellocate.descriptors.extraction import features
from cellocate.descriptors.structure.gauss import Gauss
from cellocate.descriptors.structure.substructures import Substructures
from cellocate.errors import InputError
from cellocate.execution import stream
from cellocate.io.inputs import read
from tests.descriptors.chains import as_pdb, random_chain

GEOMETRY = "contacts,dihedrals,substructures,surface,gauss,persistence"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chains")
    for i in range(9):
        (folder / f"{i}e96.pdb").write_text(as_pdb(random_chain(90 - 8 * i, seed=i)))
    return folder


def test_the_table_holds_the_transformers_values_in_input_order(folder):
    table = features(folder, descriptors="Gauss, surface,gauss")
    assert table["id"].tolist() == [f"{i}e96" for i in range(9)]
    assert table.shape == (9, 1 + 31 + 42 + 1)
    assert_allclose(table[Gauss().columns], Gauss().transform(read(folder)))


@pytest.mark.parametrize("batches_for_processes", [2, 100], ids=["processes", "threads"])
def test_workers_give_the_same_table(folder, monkeypatch, batches_for_processes):
    inputs = folder, folder / "0e96.pdb"
    alone = features(*inputs, descriptors=GEOMETRY, cpus=1)
    monkeypatch.setattr(extraction, "BATCH", 2)
    monkeypatch.setattr(stream, "BATCHES_FOR_PROCESSES", batches_for_processes)
    shared = features(*inputs, descriptors=GEOMETRY, cpus=2)
    pd.testing.assert_frame_equal(shared, alone, check_exact=True)
    assert shared["note"].str.contains("duplicate id").tolist() == [False] * 9 + [True]


def test_a_fitted_descriptor_can_stand_in_for_the_default(folder):
    own = Substructures(motifs=3).fit(read(folder))
    table = features(folder, descriptors={"substructures": own})
    assert_allclose(table.iloc[:, 1:-1], own.transform(read(folder)))


@pytest.mark.parametrize(("names", "error"), [("gaus", "choose from contacts"), (",", "at least")])
def test_names_are_checked(folder, names, error):
    with pytest.raises(InputError, match=error):
        features(folder, descriptors=names)


@pytest.mark.parametrize("entry", ["1A8O", "1aki", "1dix", "1k6p"])
def test_an_entry_gives_the_same_values_in_every_format(shared_data, entry):
    paths = sorted((shared_data / "formats").glob(f"{entry}.*"))
    first, *others = (features(p, descriptors=GEOMETRY).iloc[:, 1:-1] for p in paths)
    assert others
    for other in others:
        assert_allclose(other, first, rtol=1e-9, atol=1e-12, equal_nan=False)


def test_every_awkward_file_gives_values_or_a_note(shared_data):
    table = features(shared_data / "formats", descriptors=GEOMETRY)
    values = table.set_index("id").drop(columns="note")
    lacking = ~np.isfinite(values).all(axis=1).to_numpy()
    notes = dict(zip(table["id"][lacking], table["note"][lacking], strict=True))
    causes = {
        **dict.fromkeys(["1lzh_A", "1lzh_B", "pdb1gdr"], "dihedrals: needs"),
        **{"1pfe": "too short", "4p5j": "no protein", "5moo_header": "no atoms"},
    }
    assert notes.keys() == causes.keys()
    assert all(cause in notes[id] for id, cause in causes.items())


def test_a_descriptor_that_prefers_threads_stays_in_this_process(folder, monkeypatch):
    class Where(Gauss):
        prefers_threads = True

        def measure(self, backbone):
            return np.full(len(self.columns), float(os.getpid()))

    monkeypatch.setattr(stream, "BATCHES_FOR_PROCESSES", 1)
    table = features(folder, descriptors={"gauss": Where()}, cpus=2)
    assert table["gauss_size"].tolist() == [os.getpid()] * 9
