import gzip
import io
import json
import re
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl

from cellocate.io.tables import Format
from cellocate.web.pages import STATIC
from tests.io.pdb_text import SEQUENCE, strand

FASTA = f">a\n{SEQUENCE}\n".encode()


def test_downloads_are_the_command_lines_bytes(client, command, tiny_model, examples, monkeypatch):
    monkeypatch.chdir(examples)
    names = ["proteins.fasta", "4cup.cif.gz"]
    job = client.finish(*((name, Path(name).read_bytes()) for name in names))
    for format in Format:
        ours = client.get(f"{job}/table?format={format}")
        path = tiny_model.with_name(f"out.{format}")
        command("predict", *names, "--model", tiny_model, "--format", format, "-o", path)
        assert ours.data == path.read_bytes(), format


def test_the_organism_is_each_requests_own(client):
    def plastid(**options):
        return client.predict({"a": SEQUENCE}, **options).json()[0]["plastid"]

    assert plastid(organism="animal") == 0 < plastid() == plastid(organism="plant")


def test_every_way_of_giving_a_sequence_gives_one_answer(client):
    def scores(rows):
        (row,) = rows
        return {key: value for key, value in row.items() if key not in ("id", "source", "note")}

    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        member = tarfile.TarInfo("in/a.fa")
        member.size = len(FASTA)
        tar.addfile(member, io.BytesIO(FASTA))
    typed = f"  1 {SEQUENCE[:10].lower()}\r\n 11 {SEQUENCE[10:]}*\r\n"
    expected = scores(client.predict({"a": SEQUENCE}).json())
    assert expected["length"] == len(SEQUENCE)
    assert scores(client.predict(FASTA.decode()).json()) == expected
    assert scores(client.rows(("a.fa.gz", gzip.compress(FASTA)))) == expected
    assert scores(client.rows(("in.tgz", archive.getvalue()))) == expected
    assert scores(bare := client.rows(sequences=typed, organism="", chain="")) == expected
    assert "2 lines were read as one sequence" in bare[0]["note"]


def test_text_comes_first_and_unusable_records_keep_their_rows(client):
    two_chains = strand() + strand(chain="B", y=9)
    rows = client.rows(("a.fa", FASTA), ("x.pdb", two_chains), sequences=">a\nMK", chain="B")
    assert [(row["id"], row["source"], row["length"]) for row in rows] == [
        ("a", "pasted", None),
        ("a", "a.fa", 20),
        ("x_B", "x.pdb", 20),
    ]
    assert "too short" in rows[0]["note"]
    assert "duplicate id" in rows[1]["note"]


def test_hostile_ids_stay_text(client):
    ids = ["</script><b>x", "=1+1"]
    text = "".join(f">{id}\n{SEQUENCE}\n" for id in ids)
    job = client.finish(("=cmd;<b>.pdb", strand()), sequences=text)
    ids.append("=cmd;<b>")
    assert [row["id"] for row in client.get(f"{job}/table").json()] == ids
    assert b"\n'=1+1\t" in client.get(f"{job}/table?format=tsv").data
    workbook = client.get(f"{job}/table?format=xlsx")
    assert workbook.headers["Content-Disposition"] == 'attachment; filename="locations.xlsx"'
    cells = openpyxl.load_workbook(io.BytesIO(workbook.data)).active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(id, "s") for id in ids]
    report = client.get(f"{job}/report")
    assert report.headers["Content-Disposition"] == 'attachment; filename="report.html"'
    assert b"<b>x" not in report.data
    half_a_character = json.dumps({"sequences": {"\ud800": "MK"}})
    headers = {"Content-Type": "application/json"}
    assert client.ask("POST", "/api/predict", body=half_a_character, headers=headers).status == 422


def test_twenty_clients_at_once_get_their_own_answers(client):
    proteins = {f"p{n}": SEQUENCE + "LK" * n for n in range(20)}
    with ThreadPoolExecutor(20) as pool:
        answers = pool.map(lambda id: client.predict({id: proteins[id]}).json()[0], proteins)
    assert list(answers) == client.predict(proteins).json()


def test_a_job_is_known_only_by_its_random_id(client):
    first, second = client.finish(sequences=SEQUENCE), client.finish(sequences=SEQUENCE)
    assert first != second
    assert re.fullmatch("/api/jobs/[0-9a-f]{32}", first)
    assert client.get("/api/jobs").status == 405
    assert client.ask("DELETE", first).status == 204
    assert [client.get(f"{job}/table").status for job in (first, second)] == [404, 200]


def test_the_server_describes_itself(client):
    assert client.get("/api/server").json()["models"] == ["tiny.cellocate", "fast", "accurate"]
    docs = client.get("/docs").data.decode()
    paths = client.get("/openapi.json").json()["paths"]
    assert "/api/jobs/{id}/table" in paths
    assert all(f"<code>{path}</code>" in docs for path in paths)
    assert "animal, fungus, plant, other" in docs


def test_the_pages_examples_are_those_of_the_repository(examples):
    copies = sorted((STATIC / "examples").iterdir())
    assert [copy.name for copy in copies] == ["4cup.cif.gz", "proteins.fasta"]
    assert all(copy.read_bytes() == (examples / copy.name).read_bytes() for copy in copies)
