"""Against a mock on loopback that stands for all three services."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import urllib3

from cellocate.errors import InputError, OutputError
from cellocate.io import accessions, download
from cellocate.io.inputs import estimate_count, read
from tests.io.pdb_text import SEQUENCE, as_cif, strand

OTHER = SEQUENCE[:-1] + "W"
FASTA = "/uniprotkb/P11021.fasta"
LIST = "/api/prediction/P11021"


class Handler(BaseHTTPRequestHandler):
    """An answer is a body, (status, headers, body), a function, or a list to go through."""

    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.get(self.path, (404, {}, "{}"))
        if isinstance(answer, list):
            answer = answer.pop(0)
        if callable(answer):
            return answer(self)
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mock(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.answers = {
            FASTA: fasta("P11021"),
            LIST: json.dumps([model(server, "right")]),
            "/files/right": as_cif(strand()),
            "/download/1HTI.cif": as_cif(strand() + strand(OTHER, chain="B", y=9)),
        }
        for variable in accessions.SERVICES:
            monkeypatch.setenv(variable, server.url)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("CELLOCATE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


def fasta(code, sequence=SEQUENCE):
    return f">sp|{code}|BIP_HUMAN Chaperone OS=Homo sapiens OX=9606\n{sequence}\n"


def model(mock, file, **fields):
    url = f"{mock.url}/files/{file}"
    return {"uniprotAccession": "P11021", "sequence": SEQUENCE, "cifUrl": url} | fields


def test_a_uniprot_entry_comes_with_its_model_and_is_cached(mock):
    for spelling in ("uniprot:P11021", Path("UniProt:p11021")):
        (protein,) = read(spelling)
        assert (protein.id, protein.source, protein.notes) == ("P11021", "uniprot:P11021", ())
        assert protein.sequence == protein.backbone.residues == SEQUENCE
        assert "OX=9606" in protein.description
        assert mock.asked == [FASTA, LIST, "/files/right"]


@pytest.mark.parametrize(
    "keys", [["sequence"], ["uniprotSequence"], ["sequence", "uniprotSequence"]]
)
def test_the_model_is_chosen_by_content_not_position(mock, keys):
    models = [
        model(mock, "isoform", uniprotAccession="P11021-2"),
        model(mock, "outdated", sequence=OTHER),
        model(mock, "complex", isComplex=True),
        model(mock, "foreign", providerId="XYZ"),
        model(mock, "right", providerId="GDM"),
    ]
    for each in models:
        each.update(dict.fromkeys(keys, each.pop("sequence")))
    mock.answers[LIST] = json.dumps(models)
    assert next(read("uniprot:P11021")).backbone.residues == SEQUENCE


def test_an_isoform_is_looked_up_under_its_entry(mock):
    mock.answers["/uniprotkb/P11021-2.fasta"] = fasta("P11021-2", OTHER)
    isoform = model(mock, "two", uniprotAccession="P11021-2", sequence=OTHER)
    mock.answers[LIST] = json.dumps([model(mock, "right"), isoform])
    mock.answers["/files/two"] = as_cif(strand(OTHER))
    (protein,) = read("uniprot:P11021-2")
    assert (protein.id, protein.backbone.residues, protein.notes) == ("P11021-2", OTHER, ())


@pytest.mark.parametrize(
    ("path", "answer", "note"),
    [
        (LIST, (404, {}, "{}"), "has no model"),
        (LIST, json.dumps([{"sequence": OTHER, "cifUrl": "unused"}]), "has no model"),
        ("/files/right", as_cif(strand(OTHER)), "another sequence"),
    ],
    ids=["none", "isoforms only", "differs"],
)
def test_no_fitting_model_is_a_note(mock, path, answer, note):
    mock.answers[path] = answer
    (protein,) = read("uniprot:P11021")
    assert (protein.sequence, protein.backbone, protein.problem) == (SEQUENCE, None, "")
    assert note in protein.notes[0]
    mock.asked.clear()
    assert list(read("uniprot:P11021")) == [protein]
    assert not mock.asked


def test_a_merged_accession_is_followed(mock):
    mock.answers["/uniprotkb/Q15086.fasta"] = 303, {"Location": f"{FASTA}?from=Q15086"}, ""
    mock.answers[f"{FASTA}?from=Q15086"] = fasta("P11021")
    (protein,) = read("uniprot:Q15086")
    assert (protein.id, protein.notes) == ("Q15086", ("UniProt has merged it into P11021",))
    assert protein.backbone.residues == SEQUENCE


def test_an_entry_that_is_gone_costs_its_own_row(mock):
    for code, body, reason in [
        ("P29358", ">sp|P29358|X\n", {"mergeDemergeTo": ["P68250", "P68251"]}),
        ("A0A0P6J0R8", "", {"inactiveReasonType": "DELETED"}),
    ]:
        mock.answers[f"/uniprotkb/{code}.fasta"] = body
        entry = {"entryType": "Inactive", "inactiveReason": reason}
        mock.answers[f"/uniprotkb/{code}.json"] = json.dumps(entry)
    inputs = "uniprot:P29358 uniprot:A0A0P6J0R8 uniprot:P00000 pdb:9ZZZ uniprot:P11021"
    assert [protein.problem for protein in read(*inputs.split())] == [
        "UniProt has replaced it with P68250, P68251",
        "UniProt has deleted this entry",
        "UniProt has no such entry",
        "the PDB has no such entry",
        "",
    ]


def test_a_pdb_entry_is_read_like_its_file(mock):
    assert [(p.id, p.source) for p in read("pdb:1hti")] == [
        ("1HTI_A", "pdb:1HTI"),
        ("1HTI_B", "pdb:1HTI"),
    ]
    assert [p.sequence for p in read("pdb:1HTI", chain="B")] == [OTHER]
    assert mock.asked == ["/download/1HTI.cif"]


@pytest.mark.parametrize(("asked", "kept"), [("2ABC", "pdb_00002abc"), ("pdb_00002abc", "2abc")])
def test_either_form_of_a_pdb_id_finds_the_other(mock, asked, kept):
    mock.answers[f"/download/{kept}.cif"] = as_cif(strand())
    assert [(p.id, p.sequence) for p in read(f"pdb:{asked}")] == [(asked, SEQUENCE)]


def test_nothing_is_fetched_unless_asked(mock, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("uniprot:P11021").write_text(f">mine\n{OTHER}")
    assert [p.id for p in read("uniprot:P11021")] == ["mine"]
    assert estimate_count(["uniprot:P11021", "pdb:1HTI"]) == 2
    for bad in ("uniprot:../../x", "uniprot:", "uniprot:P11021?x", "pdb:1HTI_A", "pdb:١HTI"):
        with pytest.raises(InputError, match="it is no file, and not a"):
            read("pdb:1HTI", bad)
    with pytest.raises(InputError, match="no such file"):
        read("P11021")
    monkeypatch.setenv("CELLOCATE_PDB_URL", "")
    with pytest.raises(InputError, match="switched off"):
        list(read("pdb:1HTI"))
    assert not mock.asked


def test_passing_failures_are_retried(mock, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    zipped = 200, {"Content-Encoding": "gzip"}, gzip.compress(fasta("P11021").encode())
    cut_short = 200, {"Content-Length": 999}, fasta("P11021", SEQUENCE[:12])
    busy = 429, {"Retry-After": 86400}, ""
    mock.answers[FASTA] = [cut_short, busy, (503, {}, ""), lambda _: None, zipped]
    assert next(read("uniprot:P11021")).sequence == SEQUENCE
    assert waits == [60]


@pytest.mark.parametrize(
    ("path", "answer", "message"),
    [
        (FASTA, (503, {}, ""), "answered 503"),
        (FASTA, "<html>Log in</html>", "did not answer with FASTA"),
        (FASTA, (200, {"Content-Length": 999}, ">"), "no answer"),
        (FASTA, lambda handler: handler.rfile.read(), "timed out"),
        (FASTA, (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**6))), "the limit"),
        (LIST, (500, {}, ""), "answered 500"),
        (LIST, "<html>", "did not answer with JSON"),
        (LIST, '{"error": 1}', "list of models"),
        ("/files/right", "<html>", "did not answer with mmCIF"),
        ("/files/right", (404, {}, ""), "does not have it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failing_service_stops_the_run_and_is_not_cached(mock, path, answer, message):
    good, mock.answers[path] = mock.answers[path], answer
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(download, "MAX_BYTES", 10**5)
        if callable(answer):
            patch.setattr(download, "TIMEOUT", urllib3.Timeout(connect=10, read=0.02))
        with pytest.raises(InputError, match=f"cannot fetch uniprot:P11021: .*{message}"):
            list(read("uniprot:P11021"))
    mock.answers[path] = good
    assert next(read("uniprot:P11021")).backbone.residues == SEQUENCE


def test_a_proxy_is_used(mock, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", mock.url)
    whole_address = f"{mock.url}/download/2ABC.cif"  # which only a proxy is sent
    mock.answers[whole_address] = as_cif(strand())
    assert next(read("pdb:2ABC")).sequence == SEQUENCE


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(OutputError, match="set CELLOCATE_CACHE"):
        list(read("pdb:1HTI"))


def test_the_command_keeps_the_order_of_its_inputs(command, tiny_model, tmp_path):
    (mine := tmp_path / "mine.fasta").write_text(f">mine\n{OTHER}")
    status, table, _ = command("predict", "uniprot:P11021", mine, "pdb:1HTI", "--model", tiny_model)
    ids = [line.split("\t")[0] for line in table.splitlines()]
    assert (status, ids) == (0, ["id", "P11021", "mine", "1HTI_A", "1HTI_B"])


def test_an_alphafold_model_reaches_the_structure_descriptors(command, mock):
    mock.answers[FASTA] = fasta("P11021", 2 * SEQUENCE)
    mock.answers[LIST] = json.dumps([model(mock, "long", sequence=2 * SEQUENCE)])
    mock.answers["/files/long"] = as_cif(strand(2 * SEQUENCE))
    status, table, _ = command("features", "uniprot:P11021", "-d", "contacts", "--format", "json")
    (row,) = json.loads(table)
    assert (status, row.pop("id"), row.pop("note") or "") == (0, "P11021", "")
    assert None not in row.values()
