"""Each tutorial's commands and Python, taken from its page and run in order."""

import gzip
import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cellocate.prediction import SHIPPED_MODELS, models
from tests.descriptors.chains import as_pdb
from tests.io.fuzzing import as_tar
from tests.pipeline import toys

DOCS = Path(__file__).parents[2] / "docs"
TERMS = {"cytoplasm": "Cytoplasm, cytosol", "nucleus": "Nucleus, nucleolus"}


@pytest.fixture
def follow(command, examples, tmp_path, monkeypatch):
    """Run a page, and give the variables that its Python leaves."""
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CELLOCATE_CACHE", str(tmp_path / "cache"))

    def run(page):
        variables = {}
        text = (DOCS / page).read_text(encoding="utf-8")
        for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            if language == "python":
                exec(code, variables)
                continue
            for program, *arguments in map(shlex.split, code.splitlines()):
                status, _, said = command(*arguments)
                assert (program, status) == ("cellocate", 0), said
        return variables

    return run


def test_the_proteome_tutorial(follow, tiny_model, tmp_path, monkeypatch):
    for name in SHIPPED_MODELS:
        shutil.copy(tiny_model, tmp_path / f"{name}{models.SUFFIX}")
    monkeypatch.setattr(models, "SHIPPED_FOLDER", tmp_path)
    variables = follow("tutorial-proteome.md")
    table = pd.read_excel("locations.xlsx", engine="openpyxl")
    assert len(table) == 11
    assert {"locations", "nucleus", "signals", "membrane", "er_resident", "note"} <= set(table)
    assert list(variables["closer"]["id"]) == list(table.nlargest(3, "nucleus")["id"])
    assert len(pd.read_csv("chains.tsv", sep="\t")) == 5
    assert b"3Dmol.js" in Path("chains.html").read_bytes()
    assert Path("report.html").is_file()


def test_the_classifier_tutorial(follow):
    proteins, y = toys.proteins(30, classes=2)
    rows, structures = ["Entry\tSequence\tSubcellular location [CC]"], {}
    for number, (protein, label) in enumerate(zip(proteins, y, strict=True)):
        entry, text = f"P{number:05}", f"SUBCELLULAR LOCATION: {TERMS[label]} {{ECO:0000269}}."
        rows.append(f"{entry}\t{protein.sequence}\t{text}")
        model = gzip.compress(as_pdb(protein.backbone).encode())
        structures[f"AF-{entry}-F1-model_v6.pdb.gz"] = model
    Path("labels.tsv").write_text("\n".join(rows))
    Path("models.tar").write_bytes(as_tar(structures))

    assert follow("tutorial-classifier.md")["scores"].mean() > 0.8
    for folder in ("baseline", "both"):
        assert json.loads(Path(folder, "metrics.json").read_text())["macro_f1"] > 0.8
    assert "sequence_plus_structure" in Path("both/metrics.json").read_text()
    assert set(TERMS) < set(pd.read_csv("mine.tsv", sep="\t"))
