import json
import tracemalloc
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from cellocate.errors import OutputError
from cellocate.report.predictions import open_report, page
from cellocate.report.results import LIMITS, Limits, Results
from cellocate.report.shelf import Room, Shelf
from cellocate.report.structure import describe
from tests.descriptors import chains
from tests.report.runs import MODEL, predicted, records, skipped

SMALL = Limits(Room(9000, 40, 5), Room(500, 3, 2), Room(3000, 40, 2), Room(6000, 10, 1))


def gathered(pairs, limits=LIMITS):
    results = Results(*MODEL, model="fast", limits=limits)
    for protein, row in pairs:
        results.add(protein, row)
    return results.data()


def with_structure(backbone):
    return predicted("chain", {"nucleus": 0.9}, protein=chains.protein(backbone))


@pytest.mark.parametrize("seed", range(20))
def test_a_shelf_keeps_the_first_records_within_its_room(seed):
    generator = np.random.default_rng(seed)
    room = Room(*generator.integers([50, 1, 1], [3000, 60, 9]).tolist())
    given = [generator.bytes(generator.integers(80)).hex() for _ in range(50)]
    shelf = Shelf(room)
    for record in given:
        shelf.add(record)
    kept = shelf.close()
    assert records(kept) == given[: kept["count"]]
    assert kept["count"] <= room.records
    assert len(json.dumps(kept["blocks"], separators=(",", ":"))) <= room.size + 2
    if kept["count"] < min(room.records, len(given)):  # the next block was too much
        assert sum(map(len, kept["blocks"])) > room.size - 200 * room.block - 3 * len(given)


def test_the_limits_and_the_code_add_up_to_under_25_megabytes():
    code = page(gathered([with_structure(chains.random_chain(20))]))
    assert len(code) + sum(room.size for room in LIMITS) < 25e6


def test_a_long_run_is_counted_in_full_and_takes_no_more_memory():
    pairs = [
        predicted("a", {"nucleus": 0.9}, ranges=[("nuclear_export", 3, 9)]),
        predicted("b", {"nucleus": 0.8, "cytoplasm": 0.7}, seed=1, membrane=True),
        skipped("c", "empty"),
    ]
    gathered(pairs)  # imports
    peaks = []
    for count in (300, 6000):
        tracemalloc.start()
        data = gathered(islice(cycle(pairs), count), SMALL)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 20_000
    assert data["totals"] == {"records": 6000, "skipped": 2000, "structures": 0}
    assert dict(data["alone"]) == {"nucleus": 2000}
    assert dict(data["shared"]) == {"nucleus": 2000, "cytoplasm": 2000}
    assert dict(data["features"]) == {"nuclear_export": 2000, "membrane": 2000}
    assert (data["table"]["count"], data["skipped"]["count"]) == (40, 3)


def test_importance_is_kept_to_a_hundredth_of_its_peak():
    shares = [0.5, None, 0.375, 0.123, 0.002]
    pair = predicted("a", {"nucleus": 0.9}, length=5, importance=shares)
    (detail,) = records(gathered([pair])["sequences"])
    assert (detail["peak"], detail["importance"]) == (0.5, [100, -1, 75, 25, 0])


def test_the_viewer_and_its_licence_come_only_with_a_structure():
    plain = page(gathered([predicted("a", {"nucleus": 0.9})]))
    assert len(plain) < 150_000
    licence = b"University of Pittsburgh and contributors"
    assert licence not in plain
    assert licence in page(gathered([with_structure(chains.random_chain(20))]))


@pytest.mark.parametrize("seed", range(6))
def test_a_drawn_chain_keeps_its_shape_and_its_hand(seed):
    backbone = chains.moved(chains.random_chain(40, seed), seed)
    drawn = describe(backbone, backbone.residues)
    ca = np.cumsum(drawn["axes"], axis=1).T[1::4] / 10
    assert pdist(ca) == pytest.approx(pdist(backbone.ca), abs=0.18)
    hands = [
        np.linalg.det(np.stack([p[:-3], p[1:-2], p[2:-1]], 1) - p[3:, None])
        for p in (ca, backbone.ca)
    ]
    assert hands[0] @ hands[1] > 0.95 * hands[1] @ hands[1]
    expected = np.histogram(pdist(backbone.ca), [*range(0, 64, 8), np.inf])[0]
    assert drawn["panels"]["distances"]["counts"]["all pairs"] == expected.tolist()


def test_panels_see_only_confident_residues():
    helix = chains.from_angles([chains.HELIX] * 30)
    model = replace(helix, confidence=np.repeat([40.0, 95.0], [8, 22]))
    panels = describe(model, model.residues)["panels"]
    assert np.cumsum(panels["kept"]).tolist() == list(range(8, 30))
    assert panels["angles"] == [[None] + [-57] * 21, [-47] * 21 + [None]]


@pytest.mark.parametrize("far", [1e5, np.nan])
def test_wild_coordinates_are_explained_and_not_drawn(far):
    ca = chains.random_chain(20).ca.copy()
    ca[3] = far
    assert describe(chains.trace(ca), "A" * 20) == {"problem": "its coordinates are out of range"}


def test_a_bad_path_is_refused_first_and_a_failed_run_keeps_the_old_report(tmp_path):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    with pytest.raises(OutputError, match="also an input"):
        open_report(path, *MODEL, model="fast", inputs=[path]).__enter__()
    with pytest.raises(KeyboardInterrupt), open_report(path, *MODEL, model="fast"):
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
