"""What holds for every structure descriptor."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

from cellocate.backbone import Backbone
from cellocate.descriptors import descriptor_class
from cellocate.descriptors.base import EmptyValuesWarning
from cellocate.descriptors.structure.usable import MAX_RESIDUES
from cellocate.protein import Protein
from tests.descriptors.chains import (
    HELIX,
    STRAND,
    from_angles,
    moved,
    protein,
    random_chain,
    trace,
    without,
)

WIDTHS = {
    "contacts": 1680,
    "dihedrals": 30,
    "substructures": 184,
    "surface": 42,
    "gauss": 31,
    "persistence": 34,
    "environments": 241,
}
CHAINS = {
    "short": random_chain(12, seed=1),
    "long": random_chain(300, seed=2),
    "broken": without(random_chain(120, seed=3), 40, 47),
    "ideal helix, full of ties": from_angles([HELIX] * 70),
}


@pytest.fixture(params=WIDTHS)
def name(request):
    return request.param


@pytest.fixture
def descriptor(name):
    return descriptor_class(name).default()


def empty(backbone):
    described = {n: descriptor_class(n).default().describe(protein(backbone)) for n in WIDTHS}
    assert all(notes if v is None else np.isfinite(v).all() for v, notes in described.values())
    return {name for name, (values, _) in described.items() if values is None}


def test_columns_are_distinct_and_named_after_the_descriptor(name, descriptor):
    frame = descriptor.set_output(transform="pandas").transform([protein(CHAINS["long"])])
    assert frame.shape == (1, WIDTHS[name])
    assert frame.columns.is_unique
    assert frame.columns.str.startswith(f"{name}_").all()


@pytest.mark.parametrize("kind", CHAINS)
def test_rotation_and_translation_change_nothing(descriptor, kind):
    chain = CHAINS[kind]
    expected, *others = descriptor.transform(
        [protein(chain), *(protein(moved(chain, seed)) for seed in range(5))]
    )
    assert_allclose(others, [expected] * 5, rtol=1e-7, atol=1e-9, equal_nan=False)


def test_rotation_and_translation_change_nothing_in_a_real_protein(descriptor, dimer):
    before, after = descriptor.transform([protein(dimer), protein(moved(dimer, 0))])
    assert_allclose(after, before, rtol=1e-7, atol=1e-9, equal_nan=False)


def test_the_shortest_chain_has_values_and_a_shorter_one_a_note(descriptor):
    n = descriptor.min_residues
    assert descriptor.describe(protein(random_chain(n))).values.any()
    assert descriptor.describe(protein(random_chain(n - 1))) == (
        None,
        (f"too short: needs {n} residues, found {n - 1}",),
    )


def test_a_bare_chain_loses_only_the_descriptors_that_need_what_it_lacks():
    chain = CHAINS["long"]
    assert empty(trace(chain.ca, chain.residues)) == {"dihedrals"}
    assert empty(Backbone("X" * len(chain), chain.atoms)) == {"contacts", "surface", "environments"}
    assert empty(trace(chain.ca[::5])) == {"dihedrals", "substructures", "surface"}


def test_coincident_atoms_give_finite_values_or_a_note():
    assert empty(trace(np.zeros((60, 3)))) == {"dihedrals", "surface"}
    assert empty(trace(np.repeat(CHAINS["short"].ca, 2, axis=0))) == {"dihedrals", "surface"}


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_impossible_coordinates_are_refused(value):
    chain = random_chain(30)
    chain.atoms[7, 1, 0] = value
    assert empty(chain) == set(WIDTHS)


def test_a_chain_over_the_limit_is_refused_before_any_work(descriptor):
    too_long = protein(trace(np.zeros((MAX_RESIDUES + 1, 3))))
    tracemalloc.start()
    description = descriptor.describe(too_long)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert description == (None, ("too long: 10,001 residues, and the limit is 10,000",))
    assert peak < 100_000


def test_low_confidence_residues_are_left_out(descriptor):
    chain = CHAINS["long"]
    model = replace(chain, origin="predicted", confidence=np.repeat([20.0, 95.0], [100, 200]))
    values, notes = descriptor.describe(protein(model))
    assert_array_equal(values, descriptor.describe(protein(without(chain, 0, 100))).values)
    assert notes == ("left out 100 of 300 residues for low confidence",)

    for confident, note in ((1, "confident residues, found 1"), (0, "every residue has low")):
        confidence = np.repeat([20.0, 95.0], [300 - confident, confident])
        values, notes = descriptor.describe(protein(replace(model, confidence=confidence)))
        assert values is None
        assert note in notes[0]


def test_transform_gives_nan_and_one_warning_for_proteins_without_values(descriptor):
    proteins = [Protein("a", "MKT"), protein(CHAINS["short"]), Protein("b", "", problem="empty")]
    with pytest.warns(EmptyValuesWarning, match="2 of 3 proteins, such as a: needs a structure"):
        matrix = descriptor.transform(proteins)
    assert np.isnan(matrix).mean(axis=1).tolist() == [1, 0, 1]


def test_transform_refuses_paths(descriptor):
    with pytest.raises(TypeError, match="expected proteins"):
        descriptor.transform(["1hti.pdb"])


def test_only_fit_learns(name):
    proteins = [protein(random_chain(60, seed)) for seed in range(6)]
    descriptor = clone(descriptor_class(name)())
    matrix = descriptor.fit_transform(iter(proteins[:4]))
    state = pickle.dumps(descriptor)
    assert_array_equal(descriptor.transform(proteins)[:4], matrix)
    assert pickle.dumps(descriptor) == state


def test_cross_validation_tells_helices_from_strands():
    generator = np.random.default_rng(0)
    labels = [0, 1] * 6
    proteins = [
        protein(from_angles(generator.normal((HELIX, STRAND)[label], 10, (30, 2))))
        for label in labels
    ]
    union = make_union(*(descriptor_class(name)() for name in WIDTHS))
    pipeline = make_pipeline(union, StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, proteins, labels, cv=3, error_score="raise").min() == 1
