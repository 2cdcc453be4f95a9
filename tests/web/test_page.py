"""The page in headless Chromium. `page` fails a test on a console error or an outside request."""

import io
import json

import openpyxl
import pytest

from cellocate.learning import model_file
from cellocate.learning.classifiers.forest import Forest
from cellocate.learning.localizer import Localizer
from tests.browser import NARROW, browser, download, page  # noqa: F401
from tests.io.pdb_text import SEQUENCE, strand
from tests.pipeline import toys
from tests.web.test_jobs import LONG, held_by

# ruff: noqa: F811 (fixtures that are imported)
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def paste(page, text):
    page.get_by_label("Sequences").fill(text)
    button(page, "Predict").click()


def delete_with(page, name):
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, name).click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_sequences_and_a_structure_to_a_spreadsheet(client, page, examples):
    ids = ["</script><b>x", "=1+1", "4cup"]
    page.goto(client.url)
    with page.expect_file_chooser() as chooser:
        button(page, "Choose files").click()
    chooser.value.set_files(examples / "4cup.cif.gz")
    paste(page, "".join(f">{id}\n{SEQUENCE}\n" for id in ids[:2]))
    rows = page.locator("table.proteins tbody tr")
    expect(rows).to_have_count(3)
    expect(button(page, ids[0])).to_be_visible()

    name, content = download(page, page.get_by_role("link", name="Excel"))
    cells = openpyxl.load_workbook(io.BytesIO(content)).active["A"][1:]
    assert (name, [cell.value for cell in cells]) == ("locations.xlsx", ids)

    page.get_by_role("searchbox", name="Search").fill("4cup")
    expect(rows).to_have_count(1)
    button(page, "4cup").click()
    expect(page.locator("article.protein h2").first).to_contain_text("4cup")
    expect(page.locator(".viewer canvas")).to_be_visible()


def test_one_sequence_survives_back_and_reload_until_it_is_deleted(client, page, tmp_path):
    page.set_viewport_size(NARROW)
    page.goto(client.url)
    assert fits(page)
    paste(page, SEQUENCE)
    title = page.locator("article.protein h2").first
    expect(title).to_contain_text("sequence")
    button(page, "New prediction").click()
    expect(title).to_be_hidden()
    page.go_back()
    expect(title).to_contain_text("sequence")
    page.reload()
    expect(title).to_contain_text("sequence")
    assert fits(page)
    name, content = download(page, page.get_by_role("link", name="Report"))
    delete_with(page, "Delete these results")
    assert (page.url, held_by(client)) == (f"{client.url}/", [])
    (tmp_path / name).write_bytes(content)
    page.goto((tmp_path / name).as_uri())
    expect(title).to_contain_text("sequence")


def test_a_model_of_your_own(serve, page, command, tmp_path):
    proteins, y = toys.proteins(18, classes=2)
    model, fasta = tmp_path / "mine.cellocate", tmp_path / "in.fasta"
    localizer = Localizer("split-composition", Forest(trees=20), inner_folds=2)
    model_file.save(localizer.fit(proteins, [f"<b>{name}" for name in y]), model)
    fasta.write_text(text := "".join(f">{p.id}\n{p.sequence}\n" for p in proteins[:2]))
    client = serve(model=model)
    _, rows, _ = command("predict", fasta, "--model", model, "--format", "json")
    assert client.predict(text, organism="plant").json() == json.loads(rows)

    page.goto(client.url)
    paste(page, text)
    button(page, "p1").click()
    expect(page.locator("article.protein .calls")).to_have_text("<b>nucleus")


def test_progress_and_cancel(serve, gate, page):
    client = serve(cpus=1)
    page.goto(client.url)
    paste(page, LONG)
    expect(page.get_by_text("0 of 100 proteins")).to_be_visible()
    gate.let(10)
    expect(page.get_by_text("10 of 100 proteins")).to_be_visible()
    delete_with(page, "Cancel")
    expect(page.get_by_label("Sequences")).to_have_value(LONG)
    assert not held_by(client)


def test_the_example_dropped_files_and_refusals(serve, page):
    page.goto(serve(upload=100_000).url)
    alert, files = page.get_by_role("alert"), page.locator("#files .name")
    button(page, "Predict").click()
    expect(alert).to_contain_text("paste a sequence")
    button(page, "Load an example").click()
    expect(files).to_have_count(1)
    page.evaluate(DROP, ["<b>x.pdb", strand() * 10])
    expect(files).to_have_text(["4cup.cif.gz", "<b>x.pdb"])
    assert page.get_by_label("Sequences").input_value().startswith(">sp|")
    button(page, "Predict").click()
    expect(alert).to_contain_text("at most 100 kB")
    button(page, "Remove 4cup.cif.gz").click()
    expect(files).to_have_text(["<b>x.pdb"])
    button(page, "Clear").click()
    paste(page, "><b>x\nMK")
    expect(alert).to_contain_text("<b>x: too short")
    assert "422" in page.errors.pop()


def test_the_api_docs_need_nothing_from_outside(client, page):
    page.set_viewport_size(NARROW)
    page.goto(client.url)
    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("heading", name="POST /api/jobs")).to_be_visible()
    assert fits(page)
