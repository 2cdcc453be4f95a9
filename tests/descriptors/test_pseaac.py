from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from cellocate.descriptors.sequence.pseaac import PseAAC, position_weights, terms
from cellocate.errors import InputError
from cellocate.io.inputs import read
from cellocate.learning import stored
from cellocate.protein import AMINO_ACIDS, Protein
from tests.io.profile_files import random_profile, random_sequence

# Typed a second time, in the order in which such tables are usually printed.
SCALES = {
    **{"A": (0.62, -0.5), "R": (-2.53, 3.0), "N": (-0.78, 0.2), "D": (-0.90, 3.0)},
    **{"C": (0.29, -1.0), "Q": (-0.85, 0.2), "E": (-0.74, 3.0), "G": (0.48, 0.0)},
    **{"H": (-0.40, -0.5), "I": (1.38, -1.8), "L": (1.06, -1.8), "K": (-1.50, 3.0)},
    **{"M": (0.64, -1.3), "F": (1.19, -2.5), "P": (0.12, 0.0), "S": (-0.18, 0.3)},
    **{"T": (-0.05, -0.4), "W": (0.81, -3.4), "Y": (0.26, -2.3), "V": (1.08, -1.5)},
}
MEANINGS = {"U": "C", "O": "K", "B": "DN", "Z": "EQ", "J": "IL", "X": AMINO_ACIDS}
AMPHIPHILIC = PseAAC(k=0, lags=16, omega=0.55, cross=False)


def by_matrices(protein, k, lags, omega):
    """The paper's notation, with its l × l weight, outer-product and shift matrices."""
    n = len(protein.sequence)
    if protein.profile is None:
        odds = [[a in MEANINGS.get(x, x) for a in AMINO_ACIDS] for x in protein.sequence]
    else:
        odds = np.exp(protein.profile.astype(float))
    p = odds / np.sum(odds, axis=1, keepdims=True)
    u = (2 * np.arange(1, n + 1) - n - 1) / (n - 1)
    g = np.exp(k * u) + np.exp(-k * u)
    s = np.diag(n * g / g.sum()) @ p
    h = np.array([SCALES[acid] for acid in AMINO_ACIDS])
    h = (h - h.sum(0) / 20) / np.sqrt(((h - h.sum(0) / 20) ** 2).sum(0) / 20)
    shift = np.eye(n, k=-1)
    v = [
        np.trace(np.outer(s @ h[:, a], s @ h[:, b]) @ np.linalg.matrix_power(shift, d)) / (n - d)
        for d in range(1, lags + 1)
        for a, b in ((0, 0), (0, 1), (1, 0), (1, 1))
    ]
    return np.concatenate([np.ones(n) @ s / n, omega * np.array(v)]) / (1 + omega * sum(v))


def values(protein, **parameters):
    return PseAAC(**parameters).transform([protein])[0]


@pytest.fixture(scope="module")
def oracle(shared_data):
    proteins = list(read(shared_data / "oracles/sequences.fasta"))

    def load(program):
        table = pd.read_csv(
            shared_data / f"oracles/apaac_{program}_lambda16_w0.55.csv", index_col=0
        )
        return proteins, table.loc[[protein.id for protein in proteins]]

    return load


def test_the_amphiphilic_form_equals_ifeature(oracle):
    proteins, table = oracle("ifeature")
    counts = table[[f"Pc1.{acid}" for acid in AMINO_ACIDS]].to_numpy()
    expected = np.hstack([counts / [[len(p.sequence)] for p in proteins], table.iloc[:, 20:]])
    assert_allclose(AMPHIPHILIC.transform(proteins), expected, rtol=0, atol=1e-14)


def test_the_amphiphilic_form_equals_ultrapse(oracle):
    proteins, table = oracle("ultrapse")
    # Its standard deviation divides by 19, which scales every factor as a smaller omega would.
    ours = PseAAC(k=0, omega=0.55 * 19 / 20, cross=False).transform(proteins)
    assert_allclose(100 * ours, table, rtol=0, atol=0.000501)


def test_the_worked_example():
    protein = Protein("a", "MKDEL")
    composition, factors = terms(protein, k=1, lags=2)
    expected = {"D": 0.157694, "E": 0.177819, "K": 0.177819, "L": 0.243334, "M": 0.243334}
    assert_allclose(composition, [expected.get(acid, 0) for acid in AMINO_ACIDS], atol=1e-6)
    assert_allclose(factors[0], [-0.124719, -0.261754, 0.239361, 0.369625], atol=1e-6)
    assert_allclose(factors[1], [-0.207213, -0.085648, 0.423884, -0.006059], atol=1e-6)
    assert_allclose(values(protein, k=1, lags=2)[:20] * 1.191112, composition, atol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_values_equal_the_matrix_notation(seed):
    generator = np.random.default_rng(seed)
    sequence = "".join(generator.choice([*AMINO_ACIDS, *MEANINGS], generator.integers(40, 90)))
    protein = Protein("a", sequence, profile=random_profile(sequence, seed) if seed % 2 else None)
    chosen = {"k": 2 * generator.random(), "lags": 2 * seed, "omega": 0.3 * generator.random()}
    assert_allclose(values(protein, **chosen), by_matrices(protein, **chosen), atol=1e-13)


@pytest.mark.parametrize("length", [1, 2, 101])
@pytest.mark.parametrize("k", [0, 0.1, 1.5, 1000])
def test_weights_are_u_shaped_and_sum_to_the_length(length, k):
    weights = position_weights(length, k)
    assert weights.sum() == pytest.approx(length)
    assert_allclose(weights, weights[::-1])
    assert (np.diff(weights[length // 2 :]) >= 0).all()
    assert np.allclose(weights, 1, atol=1e-9) == (k == 0 or length < 3)


def test_reversing_swaps_only_the_cross_terms():
    sequence = random_sequence(70)
    forward, back = (values(Protein("a", x), k=1) for x in (sequence, sequence[::-1]))
    swapped = back[20:].reshape(-1, 4)[:, [0, 2, 1, 3]].ravel()
    assert_allclose(forward, [*back[:20], *swapped])
    assert not np.allclose(forward, back)


def test_a_profile_of_one_hot_rows_changes_nothing():
    protein = Protein("a", random_sequence(70))
    certain = np.where([[x == acid for acid in AMINO_ACIDS] for x in protein.sequence], 127, -128)
    profiled = replace(protein, profile=certain.astype(np.int8))
    assert_allclose(values(profiled), values(protein), atol=1e-15)


def test_columns_name_the_values():
    columns = PseAAC(lags=2).columns
    assert (len(columns), len(set(columns)), len(AMPHIPHILIC.columns)) == (28, 28, 52)
    assert columns[24:26] == ["pseaac_hydrophobicity_2", "pseaac_hydrophobicity_hydrophilicity_2"]
    assert AMPHIPHILIC.columns[21] == "pseaac_hydrophilicity_1"


@pytest.mark.parametrize(
    ("protein", "parameters", "note"),
    [
        (Protein("a", random_sequence(16)), {}, "too short: needs 17 residues, found 16"),
        (Protein("a", "E" + "A" * 9 + "R"), {"k": 9, "lags": 10}, "cannot be normalised"),
        (Protein("a", "A" * 20, profile=random_profile("A")), {}, "expected a profile of shape"),
    ],
)
def test_an_unsuitable_protein_gets_a_note(protein, parameters, note):
    found, notes = PseAAC(**parameters).describe(protein)
    assert found is None
    assert note in notes[0]


@pytest.mark.parametrize(
    "parameters", [{"k": -1}, {"k": np.nan}, {"lags": 2.5}, {"lags": 10**9}, {"omega": 1.1}]
)
def test_parameters_are_checked(parameters):
    with pytest.raises(InputError, match=r"pseaac\.\w+ must be a"):
        PseAAC(**parameters).describe(Protein("a", random_sequence(30)))


def test_a_stored_descriptor_notes_rows_of_the_other_kind():
    plain = Protein("a", random_sequence(30))
    profiled = replace(plain, profile=random_profile(plain.sequence))
    assert PseAAC().describe(plain).notes == PseAAC().describe(profiled).notes == ()
    for seen, other, word in ((plain, profiled, "without"), (profiled, plain, "with")):
        fitted = stored.restore(stored.dump(PseAAC().fit([seen]), {}), None)
        assert fitted.describe(seen).notes == ()
        assert f"trained {word} profiles" in fitted.describe(other).notes[0]
