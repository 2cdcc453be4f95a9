import csv
import json
import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as theirs

from cellocate.backbone import Backbone
from cellocate.errors import OutputError
from cellocate.evaluation.results import Evaluation, Result, Role
from cellocate.io.cells import unprotect
from cellocate.protein import Protein
from cellocate.report.evaluation import examples, maps, open_results
from tests.browser import NARROW, browser, download, page  # noqa: F401

NAMES = ["</script><b>x", "$x^$", "_x", "=1+1", "細胞質"]
FILES = ["metrics.json", "predictions.tsv", "report.html"]


def helix(length=30):
    turn = np.radians(100) * np.arange(length)
    atoms = np.full((length, 4, 3), np.nan)
    atoms[:, 1] = np.column_stack([2.3 * np.cos(turn), 2.3 * np.sin(turn), 1.5 * np.arange(length)])
    return Backbone("A" * length, atoms)


def result(truth, descriptors, fusion, *roles, skill=0.5, choices=()):
    scores = np.random.default_rng(round(100 * skill)).random(truth.shape) + skill * truth
    scores /= scores.sum(1, keepdims=True)
    calls = scores == scores.max(1, keepdims=True)
    return Result(tuple(descriptors), "svm", fusion, frozenset(roles), scores, calls, choices)


def simple(count=40, classes=("resident", "secreted"), descriptor="gauss", **fields):
    truth = np.eye(len(classes), dtype=bool)[np.minimum(np.arange(count) % 5, len(classes) - 1)]
    results = [result(truth, [descriptor], None, Role.ASKED, Role.ALONE)]
    return Evaluation("Jackknife.", list(map(str, range(count))), classes, truth, results, **fields)


def comparison():
    """Every kind of model, with awkward text wherever a user's can stand."""
    run, names = simple(60, NAMES), NAMES[:3]
    truth, ids = run.truth, [f"{NAMES[i % 5]}{i}" for i in range(60)]
    weights = [{"kernel_weight": np.float32(x), NAMES[0]: {"c": np.nan}} for x in (0.25, 0.5, 0.75)]
    results = [
        result(truth, names[:1], None, Role.ALONE, Role.SEQUENCE, skill=0.2),
        result(truth, names[1:2], None, Role.ALONE, skill=0.3),
        *(
            result(truth, pair, fusion, Role.PAIR, skill=skill)
            for pair, skill in zip(combinations(names, 2), (0.1, 0.4, 0.9), strict=True)
            for fusion in ("concatenate", "vote")
        ),
        result(truth, names, "concatenate", Role.ALL, Role.FUSED, skill=0.45),
        result(truth, names, "multi-kernel", Role.ASKED, Role.FUSED, choices=weights),
        result(truth, names, None, Role.BEST_SET, skill=0.6, choices=[{"descriptors": names}] * 3),
    ]
    return replace(
        run,
        ids=ids,
        results=results,
        folds=np.array(names)[np.arange(60) // 20],
        groups=np.arange(60) // 2,
        features={NAMES[0]: results[0].scores},
        proteins=[Protein(x, "A", backbone=helix() if i % 4 else None) for i, x in enumerate(ids)],
        left_out={NAMES[0]: NAMES},
        warnings=NAMES,
    )


def write(folder, run):
    with open_results(folder) as save:
        returned = save(run)
    text = (folder / "metrics.json").read_text()
    assert json.loads(text, parse_constant=pytest.fail) == returned
    return returned


def html(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def figures(folder):
    """The texts in each figure, by its file name. Each must be well-formed XML."""
    found = re.findall(r'<figure data-file="([^"]+)".*?(<svg.*?</svg>)', html(folder), re.DOTALL)
    return {
        name: [x.text for x in ElementTree.fromstring(svg).iterfind(".//{*}text")]
        for name, svg in found
    }


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    run, folder = comparison(), tmp_path_factory.mktemp("evaluation")
    return run, folder, write(folder, run)


def test_the_metrics_follow_from_the_table_of_predictions(written):
    run, folder, metrics = written
    with (folder / "predictions.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert not any(cell.startswith("=") for row in rows for cell in (*row, *row.values()))
    table = {key: np.array([unprotect(row[key]) for row in rows]) for key in rows[0]}
    assert list(table["id"]) == run.ids
    true, called = table["true_locations"], table["locations"]
    folds = [fold["fold"] for fold in metrics["by_fold"]]
    assert sorted(folds) == sorted(NAMES[:3])
    parts = [(true[table["fold"] == x], called[table["fold"] == x]) for x in folds]
    f1 = [theirs.f1_score(*part, average="macro") for part in parts]
    assert metrics["macro_f1"] == pytest.approx(np.mean(f1))
    assert [fold["macro_f1"] for fold in metrics["by_fold"]] == pytest.approx(f1)
    assert metrics["accuracy"] == pytest.approx((table["correct"] == "true").mean())
    assert metrics["confusion"] == theirs.confusion_matrix(true, called, labels=NAMES).tolist()
    assert table["score_$x^$"].astype(float) == pytest.approx(run.asked.scores[:, 1], rel=1e-5)
    put_right = (called == true) & (table["sequence_only_locations"] != true)
    assert metrics["comparisons"][1]["mcnemar"]["corrected"] == put_right.sum()


def test_models_are_ranked_and_fusions_are_tested(written):
    run, _, metrics = written
    ranked = [model["macro_f1"] for model in metrics["models"]]
    assert ranked == sorted(ranked, reverse=True)
    assert ranked[0] > metrics["macro_f1"]
    assert metrics["kernel_weight"] == 0.5
    sequence, joined, asked = run.results[0], run.results[-3], run.asked
    expected = [(sequence, joined), (sequence, asked), (joined, asked)]
    for found, (before, after) in zip(metrics["comparisons"], expected, strict=True):
        assert (found["before"], found["after"]) == (before.name, after.name)
        test = stats.ttest_rel(after.scores[run.truth], before.scores[run.truth])
        assert (found["t_test"]["t"], found["t_test"]["p"]) == pytest.approx(tuple(test))


def test_the_figures_show_the_metrics_and_keep_names_as_text(written):
    _, folder, metrics = written
    drawn = figures(folder)
    assert {"descriptors", "sets", "pairs-2", "corrected-1", "top-scoring-5"} < drawn.keys()
    assert set(NAMES) == set(drawn["confusion"]) & set(drawn["tsne-1"])
    cells = [int(text) for text in drawn["confusion"] if text.isdigit()]
    assert cells == np.ravel(metrics["confusion"]).tolist()
    f1 = {(x["fusion"], *x["descriptors"]): f"{x['macro_f1']:.2f}"[1:] for x in metrics["models"]}
    a, b, c = NAMES[:3]
    triangle = [(None, a), ("vote", a, b), (None, b), ("vote", a, c), ("vote", b, c)]
    assert [x for x in drawn["pairs-2"] if x.startswith(".")] == [f1[key] for key in triangle]
    assert f"{metrics['accuracy']:.3f}" in drawn["fusion"]
    assert "With structure (svm, multi-kernel), β = 0.50" in drawn["fusion"]
    assert NAMES[0] not in html(folder)


def test_the_report_in_a_browser(written, page):  # noqa: F811
    run, folder, metrics = written
    page.set_viewport_size(NARROW)
    page.goto((folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]
    assert page.locator("#result h2").inner_text() == run.asked.name
    nested = next(model for model in metrics["models"] if "best_set" in model["roles"])
    notice = page.locator("#models .notice").inner_text()
    assert re.search(f"optimistic.*nested best set.*{nested['accuracy']:.3f}", notice)
    name, content = download(page, page.get_by_label("Save SVG: Confusion matrix"))
    assert name == "confusion.svg"
    assert set(NAMES) < set(ElementTree.fromstring(content).itertext())


def test_two_classes_get_their_measures_and_curves(tmp_path):
    values = {"sensitivity": 0.8, "specificity": 0.9, "accuracy": 0.88, "mcc": 0.5}
    run = simple(descriptor="pseaac", by_k={0.0: values, 2.5: values})
    metrics, drawn = write(tmp_path, run), figures(tmp_path)
    true, asked = run.truth[:, 0], run.asked
    assert metrics["positive"] == "resident"
    assert metrics["sensitivity"] == pytest.approx(theirs.recall_score(true, asked.calls[:, 0]))
    area = theirs.average_precision_score(true, asked.scores[:, 0])
    assert f"pseaac (svm), AP {area:.2f}" in drawn["precision-recall"]
    assert "k = 2.5" in drawn["weights"]
    assert {"2.5", "MCC"} < set(drawn["against-k"])


def test_a_test_set_of_one_protein_with_an_unprintable_name(tmp_path):
    run = simple(1, ["a\x00\udcff", "b"], features={"gauss": np.ones((1, 3))})
    assert "average_precision" not in write(tmp_path, run)
    assert r"a\x00\udcff" in figures(tmp_path)["confusion"]
    assert "too few" in html(tmp_path)


def test_many_proteins_with_several_of_many_labels_make_a_small_report(tmp_path):
    scores = np.random.default_rng(0).random((3000, 40))
    truth, calls = scores > 0.96, scores > 0.95
    run = replace(
        simple(3000, [f"class {i}" for i in range(40)], multi_label=True),
        truth=truth,
        results=[Result(("gauss",), "svm", None, frozenset({Role.ASKED}), scores, calls)],
    )
    expected = theirs.f1_score(truth, calls, average="micro")
    assert write(tmp_path, run)["micro_f1"] == pytest.approx(expected)
    assert len(html(tmp_path)) < 150_000


def test_the_files_depend_on_nothing_but_the_results(tmp_path):
    write(tmp_path / "a", simple())
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        write(tmp_path / "b", simple())
    for name in FILES:
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_failed_run_damages_nothing(tmp_path):
    for name in FILES:
        (tmp_path / name).write_text("earlier")
    for folder in (tmp_path, tmp_path / "new" / "folder"):
        with pytest.raises(KeyError):  # in the last of the three files
            write(folder, simple(descriptor="pseaac", by_k={0: {}}))
    assert {x.name: x.read_text() for x in tmp_path.iterdir()} == dict.fromkeys(FILES, "earlier")


def test_a_bad_folder_is_refused_before_the_work(tmp_path):
    (table := tmp_path / "predictions.tsv").write_text("id")
    causes = {
        table: "is a file",
        table / "x": "Not a dir",
        "-": "three files",
        tmp_path: "an input",
    }
    for folder, cause in causes.items():
        with pytest.raises(OutputError, match=cause), open_results(folder, inputs=[table]):
            pytest.fail("the work began")


def test_results_must_fit_the_proteins():
    with pytest.raises(ValueError, match="shape"):
        replace(simple(), ids=["a"])
    with pytest.raises(ValueError, match="ASKED"):
        replace(simple(), results=[])


def test_examples_are_the_top_scoring_and_the_corrected():
    run = comparison()
    best = sorted(zip(run.asked.scores[:, 2], run.ids, strict=True), reverse=True)[:3]
    assert [x.id for x in examples.top_scoring(run, 2)] == [name for _, name in best]
    before = run.results[0]
    rows = [run.ids.index(x.id) for row in examples.corrected(run, before, run.asked) for x in row]
    assert len(rows) == 6
    assert run.asked.calls[rows][run.truth[rows]].all()
    assert not before.calls[rows][run.truth[rows]].any()


@pytest.mark.parametrize("seed", range(6))
def test_a_drawn_helix_is_right_handed_from_any_side(seed):
    turn = stats.special_ortho_group.rvs(3, random_state=seed)
    pieces = examples._pieces(replace(helix(), atoms=helix().atoms @ turn))
    steps = np.diff([piece[0, :3] for piece in pieces], axis=0)
    assert np.linalg.det(steps[10:13]) > 0


def test_a_trace_is_bounded_and_does_not_bridge_a_gap():
    assert sum(map(len, examples._pieces(helix(30_000)))) < 2 * examples.MAX_POINTS
    atoms = helix().atoms
    atoms[15:, :, 2] += 100
    pieces = examples._pieces(replace(helix(), atoms=atoms))
    assert min(np.abs(piece[:, 0]).min() for piece in pieces) > 0.25


def test_the_map_keeps_a_rare_class_and_separates_what_differs():
    kind = np.repeat([0, 1, -1], [30_000, 20, 1000])
    assert np.bincount(kind[maps.sample(kind)] + 1).tolist() == [240, 240, 20]
    side = np.arange(40) % 2
    features = np.random.default_rng(0).normal(8 * side, size=(4, 40)).T * [1, 1e6, 1e-6, 0]
    features[0, 0] = np.nan
    assert theirs.silhouette_score(maps.embed(features), side) > 0.5
    assert maps.embed(np.ones((40, 3))) is None
