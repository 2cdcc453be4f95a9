"""The report in a real browser. The `page` fixture fails on console errors and outside requests."""

import io
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from cellocate.io.tables import Kind
from cellocate.io.tables.delimited import TsvWriter
from cellocate.protein import Protein
from cellocate.report import predictions
from cellocate.report.results import LIMITS, Results
from cellocate.report.shelf import Room
from tests.browser import NARROW, browser, download, page  # noqa: F401
from tests.descriptors import chains
from tests.report.runs import COLUMNS, MODEL, predicted, skipped
from tests.tiny import random_protein

# ruff: noqa: F811
expect = pytest.importorskip("playwright.sync_api").expect

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = "</script><b>x"
ODD_IDS = [MARKUP, "=1+1", "'@a", "1e96", 'a\t"b"', "../β\x01", "__proto__"]
RESIDENT = predicted(
    "bip",
    {"endoplasmic_reticulum": 0.95},
    protein=Protein("bip", "M" + "L" * 25 + "D" * 70 + "KDEL", "Chaperone of the lumen"),
    ranges=[("signal_peptide", 1, 26), ("er_retention", 97, 100)],
    er_resident=True,
    er_resident_score=0.403,
)
RUN = [
    predicted("p10", {"nucleus": 0.6}, length=90),
    skipped("dna", "looks like DNA"),
    predicted("p9", {"nucleus": 0.9, "cytoplasm": 0.7}, length=1500, seed=1),
    RESIDENT,
    *(predicted(f"m{i}", {"mitochondrion": 0.8}, seed=i) for i in range(30)),
]


@pytest.fixture
def show(page, tmp_path):
    """Open the report of some pairs of a protein and its row."""

    def open_report(pairs, model=MODEL, **limits):
        results = Results(*model, model=MARKUP, limits=LIMITS._replace(**limits))
        for protein, row in pairs:
            results.add(protein, row)
        path = tmp_path / "report.html"
        path.write_bytes(predictions.page(results.data()))
        page.goto(path.as_uri())
        page.wait_for_selector(".results")

    return open_report


def listed(page):
    return page.locator(".proteins tbody th").evaluate_all(
        "cells => cells.map(cell => cell.firstChild.textContent)"
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).dispatch_event("click")


def saved_figure(page, title):
    name, content = download(page, page.get_by_label(f"Save SVG: {title}", exact=True))
    assert b"NaN" not in content
    assert b"undefined" not in content
    drawing = ElementTree.fromstring(content)
    assert drawing.tag == f"{SVG}svg"
    return name, drawing


def words(drawing):
    return ["".join(text.itertext()) for text in drawing.iter(f"{SVG}text")]


def as_tsv(pairs):
    TsvWriter(stream := io.BytesIO(), COLUMNS).write(row for _, row in pairs)
    return stream.getvalue()


def test_the_table_filters_sorts_and_downloads_what_it_lists(page, show):
    show(RUN)
    expect(page.locator(".skipped")).to_contain_text("looks like DNA")
    expect(page.locator(".omissions")).to_have_count(0)
    counts = words(saved_figure(page, "Proteins per location")[1])
    assert counts[:4] == ["Mitochondrion", "30 (91%)", "Nucleus", "2 (6%)"]
    press(page, "Next")
    assert listed(page) == [f"m{i}" for i in range(21, 30)]

    page.get_by_role("searchbox").fill("LUMEN chaperone, p9")
    assert listed(page) == ["p9", "bip"]
    press(page, "Clear")
    page.get_by_label("Feature", exact=True).select_option("ER-resident")
    assert listed(page) == ["bip"]
    page.get_by_label("Feature", exact=True).select_option("Skipped records")
    assert listed(page) == ["dna"]
    page.locator(".pick", has_text="Nucleus").dispatch_event("click")
    assert listed(page) == ["p10", "p9"]
    press(page, "Protein")
    assert listed(page) == ["p9", "p10"]
    name, content = download(page, page.get_by_role("button", name="TSV"))
    assert (name, content) == ("locations.tsv", as_tsv([RUN[2], RUN[0]]))
    page.get_by_label("Score at least").fill("0.7")
    assert listed(page) == ["p9"]

    press(page, "Clear")
    press(page, "Length")
    assert listed(page)[:3] == ["p9", "bip", "p10"]
    press(page, "Length")
    press(page, "Next")
    assert listed(page)[-3:] == ["bip", "p9", "dna"]


def test_a_protein_opens_by_keyboard_on_a_narrow_screen(page, show):
    page.set_viewport_size(NARROW)
    show(RUN)
    overflow = "document.documentElement.scrollWidth - innerWidth"
    assert page.evaluate(overflow) <= 0
    page.get_by_role("button", name="p9").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="bip")).to_be_focused()
    for reason in (
        "ER-resident: yes",
        "0.403, which reaches the threshold of 0.400",
        "predicted at residues 1–26",
        "KDEL at residues 97–100",
        "ER membrane",
    ):
        expect(page.locator(".residence")).to_contain_text(reason)
    assert page.evaluate(overflow) <= 0

    _, cell = saved_figure(page, "In the cell")
    fills = {
        group.get("id"): group.get("fill") for group in cell.iter(f"{SVG}g") if group.get("id")
    }
    red = {name: int(fill[1:3], 16) for name, fill in fills.items()}
    assert sorted(red, key=lambda name: RESIDENT[1][name]) == sorted(
        red, key=lambda name: (-red[name], RESIDENT[1][name])
    )
    assert red["endoplasmic_reticulum"] < 50 < 200 < red["nucleus"]
    _, tracks = saved_figure(page, "Along the sequence")
    assert "ER retention motif 97–100" in words(tracks)
    # The hydrophobic area runs from the axis, through a point a residue, back to the axis.
    area = tracks.find(f"{SVG}path[@fill='#0072b2']").get("d")[1:].split("L")
    axis, *heights, _ = (float(point.split()[1]) for point in area)
    assert (axis - heights[17]) / (axis - heights[12]) == pytest.approx(
        (18 * 3.8 - 3.5) / (19 * 3.8), abs=0.001
    )
    assert RESIDENT[0].sequence in "".join(words(saved_figure(page, "Sequence")[1]))

    press(page, "Previous")
    expect(page.locator(".residence")).to_contain_text("ER-resident: no")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="p9")).to_be_focused()


def test_the_er_call_is_explained_only_as_far_as_the_model_goes(page, show):
    protein, row = RESIDENT
    show([(protein, row | {"endoplasmic_reticulum": 0.2})])
    expect(page.locator("article")).to_contain_text("called because this is an ER resident")
    expect(page.locator("article")).not_to_contain_text("guess")
    show([predicted("kdel", {"nucleus": 0.9}, protein=protein)])
    expect(page.locator(".residence")).to_contain_text("not called; the sequence ends in KDEL")

    columns, classes, thresholds = MODEL
    first_format = {name: x for name, x in thresholds.items() if name != "er_resident"}
    empty = predicted("old", {"nucleus": 0.9}, er_resident=None, er_resident_score=None)
    show([empty], (columns, classes, first_format))
    expect(page.locator("article")).to_contain_text("Membrane protein")
    expect(page.locator("article")).not_to_contain_text("resident")


def test_any_id_stays_text(page, show):
    import openpyxl

    pairs = [predicted(id, {"nucleus": 0.9}, note=id) for id in ODD_IDS] + [skipped(MARKUP, MARKUP)]
    show(pairs)
    legible = [id.replace("\x01", "\ufffd") for id in [*ODD_IDS, MARKUP]]
    assert listed(page) == legible
    assert download(page, page.get_by_role("button", name="TSV"))[1] == as_tsv(pairs)

    _, content = download(page, page.get_by_role("button", name="Excel"))
    header, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.rows
    assert [(row[0].value, row[0].data_type) for row in rows] == [(id, "s") for id in legible]
    first = {name.value: cell.value for name, cell in zip(header, rows[0], strict=True)}
    expected = {"length": 60, "signals": None, "membrane": False, "membrane_score": 1e-7}
    assert expected.items() <= first.items()

    for id, stem in ((MARKUP, "script_b_x"), ("=1+1", "1_1"), ("../β\ufffd", "β_")):
        press(page, id)
        expect(page.locator("article h2")).to_have_text(id)
        name, drawing = saved_figure(page, "Scores")
        assert (name, drawing[0].text) == (f"{stem}-scores.svg", f"{id}: Scores")
        assert page.locator("b").count() == 0
        page.go_back()


def fragment():
    """A model of residues 21 to 40 and 51 to 80 of 100, of which the model looked at one."""
    whole = chains.random_chain(60)
    atoms = whole.atoms.copy()
    atoms[:, 3] = atoms[:, 2] + [0, 0, 1.2]
    backbone = chains.without(replace(whole, atoms=atoms), 20, 30)
    backbone = replace(backbone, origin="predicted", confidence=np.repeat([95.0, 60.0], [45, 5]))
    sequence = random_protein(20, 1) + whole.residues + random_protein(20, 2)
    protein = Protein("model", sequence, backbone=backbone)
    return predicted(
        "model", {"nucleus": 0.9}, protein=protein, importance=np.eye(100)[59].tolist()
    )


def test_a_structure_is_drawn_in_3d_with_its_panels(page, show):
    from PIL import Image

    show([fragment()])
    expect(page.locator(".viewer canvas")).to_be_visible()
    expect(page.locator("article")).to_contain_text("A predicted model of 50 of the 100 residues")
    expect(page.locator("article")).to_contain_text("leave out 5 residues of low confidence")
    # Residue 60 of the sequence is the chain's 30th.
    darkest = """document.querySelector(".viewer canvas")._3dmol_viewer.selectedAtoms({atom: "CA"})
        .map(atom => atom.style.cartoon.colorfunc(atom)).indexOf("#8c2d04")"""
    assert page.evaluate(darkest) == 29

    page.get_by_label("Colour by").select_option("Confidence")
    _, content = download(page, page.get_by_label("Save PNG: Structure"))
    red, _, blue = np.asarray(Image.open(io.BytesIO(content)).convert("RGB"), int).T
    assert (blue > red + 80).sum() > 1000 < 5 * (red > blue + 80).sum()

    before = saved_figure(page, "Structure")[1]
    page.locator(".viewer").press("ArrowRight")
    after = saved_figure(page, "Structure")[1]
    assert len(before.findall(f"{SVG}path")) == 2 * 50
    assert before.find(f"{SVG}path").get("d") != after.find(f"{SVG}path").get("d")
    panels = page.locator(".panels, .panels + .columns").get_by_role("img")
    drawings = panels.evaluate_all("found => found.map(drawing => drawing.outerHTML)")
    assert len(drawings) == 5
    assert not any("NaN" in drawing for drawing in drawings)


def test_without_webgl_the_trace_is_shown(page, show):
    page.add_init_script("""const real = HTMLCanvasElement.prototype.getContext;
        HTMLCanvasElement.prototype.getContext = function (kind) {
            return kind === "2d" ? real.call(this, kind) : null; };""")
    show([fragment()])
    expect(page.locator("figure", has_text="no WebGL").locator("svg path")).to_have_count(100)


@pytest.mark.parametrize(
    ("classes", "cells"),
    [(("=soluble", "constructor"), 0), (("Plasma membrane", "mitochondria"), 1)],
)
def test_a_users_model_shows_its_own_classes(page, show, classes, cells):
    columns = {"id": Kind.TEXT, "length": Kind.INTEGER, "locations": Kind.TEXTS}
    columns |= dict.fromkeys(classes, Kind.FLOAT) | {"note": Kind.TEXT}
    row = {"length": 40, "locations": [classes[1]], classes[0]: 0.25, classes[1]: 0.75}
    pairs = [(Protein(id, random_protein(40)), {"id": id, **row}) for id in "ab"]
    show(pairs, (columns, classes, {}))
    headings = page.locator(".proteins thead th").all_text_contents()
    assert headings == ["Protein", "Locations", "Length", *classes]
    press(page, "a")
    scores = words(saved_figure(page, "Scores")[1])
    assert scores[:4] == [classes[1], "0.75", classes[0], "0.25"]
    expect(page.get_by_role("img", name="In the cell")).to_have_count(cells)
    for absent in ("threshold", "Importance", "resident"):
        expect(page.locator("article")).not_to_contain_text(absent)


def test_the_page_says_what_was_left_out(page, show):
    rooms = {"table": Room(9999, 3, 2), "sequences": Room(9999, 1, 1), "structures": Room(9, 9, 1)}
    show([fragment(), *RUN], **rooms)
    expect(page.locator(".omissions")).to_contain_text(
        "the rows of the first 3 of 35 records, the sequences of the first 1 of 35 records, "
        "and the 3D views of the first 0 of 1 structure"
    )
    press(page, "model")
    expect(page.locator("article .notice")).to_contain_text("structure is left out")
    press(page, "Next")
    expect(page.locator("article .notice")).to_contain_text("sequence is left out")
    expect(page.get_by_role("img", name="In the cell")).to_be_visible()
