from dataclasses import replace

import numpy as np
import pytest

from cellocate.descriptors.structure.environments import Environments
from cellocate.descriptors.structure.surroundings import Surroundings
from cellocate.protein import AMINO_ACIDS
from tests.descriptors.chains import HELIX, STRAND, from_angles, protein, random_chain


def values(backbone):
    names = (name.removeprefix("environments_") for name in Environments().columns)
    return dict(zip(names, Environments().describe(protein(backbone)).values, strict=True))


@pytest.mark.parametrize(("angles", "state"), [(HELIX, "helix"), (STRAND, "strand")])
def test_ideal_chains_have_their_secondary_structure_but_for_the_ends(angles, state):
    assert values(from_angles([angles] * 40))[state] == pytest.approx(36 / 40)


@pytest.mark.parametrize("settings", [("exposed", "buried"), ("helix", "strand", "coil")])
def test_the_settings_share_out_the_composition(settings):
    chain = random_chain(150)
    found = values(chain)
    for letter in AMINO_ACIDS:
        share = sum(found[f"{setting}_{letter}"] ** 2 for setting in settings)
        assert share == pytest.approx(chain.residues.count(letter) / 150)


def test_in_a_real_protein_hydrophobic_residues_are_buried_and_charged_ones_exposed(dimer):
    exposure, letters = Surroundings(dimer).exposure, np.array(list(dimer.residues))
    inside, outside = (exposure[np.isin(letters, list(x))].mean() for x in ("ILVF", "KRDE"))
    assert inside + 0.2 < outside


def test_a_hydrophobic_helix_has_a_membrane_belt():
    helix = from_angles([HELIX] * 30, "L" * 30)
    assert values(helix)["membrane_belt"] > 1
    assert values(replace(helix, residues="K" * 30))["membrane_belt"] < 0
