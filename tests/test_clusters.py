import random
import string

import numpy as np
import pyopal
import pytest

from cellocate import seeds
from cellocate.alignment import _POINT, MASKED, _extend, align, encode
from cellocate.clusters import cluster, cull
from cellocate.errors import InputError
from tests.families import mutate, protein

FAMILIES = [mutate(protein(f, 100 + 10 * f), 0.75, m) for f in range(30) for m in range(4)]


def together(*sequences, **options):
    return len(set(cluster(sequences, **options))) == 1


def test_an_extension_scores_as_smith_waterman():
    aligner, rng = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1), random.Random(0)
    for seed in range(30):
        start, rest = protein(f"start {seed}", 40), protein(seed, 200)
        cut, gap = rng.randrange(20, 80), protein(f"gap {seed}", rng.randrange(1, 40))
        query = start + rest[:cut] + gap + rest[cut:]
        target = start + mutate(rest[: cut + 60] + gap + rest[cut + 60 :], 0.6)
        cell, *_ = _extend(encode(query) % MASKED, encode(target) % MASKED, 130)
        assert cell // _POINT == aligner.align(query, pyopal.Database([target]))[0].score


def test_an_alignment_counts_identities_across_a_long_gap():
    whole = protein(1, 400)
    gapped = mutate(whole[:150] + whole[250:], 0.9)
    found = align(encode(whole), encode(gapped), 50, 50)
    assert found.identity == pytest.approx(0.9, abs=0.015)
    assert found.span == pytest.approx(400, abs=3)


@pytest.mark.parametrize("block", [seeds.BLOCK, 1000])
def test_families_are_found_in_any_order_and_block_size(monkeypatch, block):
    expected = cluster(FAMILIES, cpus=1)
    assert len(set(expected)) == 30
    assert (expected.reshape(30, 4) == expected[::4, None]).all()
    monkeypatch.setattr(seeds, "BLOCK", block)
    order = np.random.default_rng(0).permutation(len(FAMILIES))
    assert (cluster([FAMILIES[i] for i in order], cpus=2) == expected[order]).all()


def test_remote_homologues_are_found():
    assert sum(together(protein(s), mutate(protein(s), 0.38, s)) for s in range(20)) >= 19


def test_the_identity_and_coverage_rules():
    a = protein(1)
    assert together(a, mutate(a, 0.6), identity=0.55)
    assert not together(a, mutate(a, 0.6), identity=0.65)
    assert together(a, mutate(a[:180], 0.6) + protein(2, 120))
    assert not together(a, mutate(a[:100], 0.6) + protein(2, 200))
    with pytest.raises(InputError, match="at most 1, not 30"):
        cluster([a], 30)


def test_fragments_and_copies_fall_together():
    a = protein(1, 600)
    assert together(a[:320], a[280:])
    assert together(a, a[:100], a[500:], a[300:310], a[20:80] + a[200:260])
    assert together("Q" * 30, "Q" * 30, a + "Q" * 40)


def test_composition_links_nothing():
    biased = [protein(seed, 400, "EEKKQRLADS") for seed in range(20)]
    tailed = [protein(seed, 60) + "Q" * 100 for seed in range(20)]
    assert len(set(cluster(biased + tailed))) == 40


def test_any_letters_and_lengths():
    rng = random.Random(0)
    odd = [protein(s, rng.choice([1, 3, 9, 70]), string.ascii_letters + "*é") for s in range(40)]
    found = cluster(["", *odd, "", *odd])
    assert (found[:41] == found[41:]).all()
    assert len(cluster([])) == len(cull([])) == 0


def test_the_cull_keeps_the_longest_and_is_not_single_linkage():
    a, b = protein(1), protein(2)
    assert cull([a[:200], a, a, b]).tolist() == [1, 3]
    bridged = [a + protein(3, 50), a[150:] + b[:150], b + protein(4, 50)]
    assert together(*bridged)
    assert cull(bridged).tolist() == [0, 2]
    assert (cull(FAMILIES) // 4).tolist() == list(range(30))
