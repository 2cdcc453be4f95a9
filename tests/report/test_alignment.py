from dataclasses import replace

import numpy as np
import pytest

from cellocate.report.alignment import sequence_positions
from tests.descriptors.chains import trace
from tests.tiny import random_protein


def observed(sequence, positions, before="", after=""):
    """A straight chain of these residues, broken where they skip, between two tags."""
    places = [*(positions[0] + np.arange(-len(before), 0)), *positions]
    places += [positions[-1] + 1 + k for k in range(len(after))]
    ca = 3.8 * np.outer(places, [1, 0, 0])
    return trace(ca, before + "".join(sequence[i] for i in positions) + after)


@pytest.mark.parametrize("seed", range(30))
def test_a_fragment_with_gaps_and_tags_maps_to_where_it_came_from(seed):
    sequence = random_protein(500, seed)
    generator = np.random.default_rng(seed)
    edges = generator.integers(12, 70, 6).cumsum()
    positions = np.concatenate([np.arange(*pair) for pair in edges.reshape(3, 2)])
    before, after = ("", "") if seed % 2 else ("MGSSHHHHHHSSG", "LEHHHHHH")
    found = sequence_positions(observed(sequence, positions, before, after), sequence)
    assert found[len(before) :][: len(positions)].tolist() == positions.tolist()
    # Where a tag meets the protein, a few of its letters may match by chance.
    assert (found >= 0).sum() <= len(positions) + 4 * bool(before)


def test_the_break_decides_between_equal_letters():
    sequence = "MKTAYIAKQRWGGGGGGGGDFHLPEVNCS"
    for positions in ([*range(13), *range(18, 29)], [*range(11), *range(16, 29)]):
        assert sequence_positions(observed(sequence, positions), sequence).tolist() == positions


def test_a_point_mutation_keeps_its_place():
    sequence = random_protein(90)
    backbone = observed(sequence, range(20, 70))
    mutant = replace(backbone, residues=backbone.residues[:25] + "X" + backbone.residues[26:])
    assert sequence_positions(mutant, sequence).tolist() == list(range(20, 70))


def test_another_protein_maps_next_to_nowhere():
    stranger = observed(random_protein(100, seed=1), range(100))
    assert (sequence_positions(stranger, random_protein(300, seed=2)) >= 0).sum() < 15
