import gzip
import io
import lzma
import tarfile

import pytest

from cellocate.errors import InputError
from cellocate.web import uploads
from cellocate.web.limits import Limits, RefusalError
from tests.io.pdb_text import SEQUENCE

FASTA = f">a\n{SEQUENCE}\n".encode()
SMALL = Limits(upload=50_000, proteins=5)


def refusal(answer):
    return f"{answer.status} {answer.json()['detail']}"


def archive(members, links=0):
    """A tar archive, with hard links to its first member."""
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
        for number in range(links):
            link = tarfile.TarInfo(f"{number}.fa")
            link.type, link.linkname = tarfile.LNKTYPE, next(iter(members))
            tar.addfile(link)
    return stream.getvalue()


def padded(size):
    return FASTA.ljust(size)


def read(files, sequences=""):
    files = [uploads.as_file(name, content) for name, content in files.items()]
    return uploads.read(sequences, files, None, SMALL)


def test_other_sites_are_refused(serve):
    client = serve(names=["Lab.example"])

    def status(**headers):
        answer = client.ask("POST", "/api/jobs", fields={"sequences": SEQUENCE}, headers=headers)
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")
        return answer.status

    for host in ("localhost", f"localhost:{client.port}", "[::1]:80", "lab.example"):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 202
    for host in ("evil.example", "localhost.evil.example", "evil.example@localhost", ""):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 421
    for origin in ("https://evil.example", "null", "http://127.0.0.1", f"{client.url}.example"):
        assert status(Origin=origin) == 403


def test_a_client_names_no_path_and_no_accession(client, tmp_path, tiny_model):
    (secret := tmp_path / "secret.fasta").write_text(f">secret\n{SEQUENCE}")
    for text in (str(secret), "uniprot:P11021", "pdb:1HTI", "-"):
        assert "422 the text is neither FASTA nor" in refusal(client.predict(text))
        assert "it holds no FASTA records" in refusal(client.submit((text, b"")))
    assert "422 no model" in refusal(client.predict(SEQUENCE, model=str(tiny_model)))
    (row,) = client.rows((str(secret), FASTA))
    assert (row["id"], row["source"]) == ("a", "secret.fasta")
    assert client.get("/static/%2e%2e/api.py").status == 404


def test_bad_requests_are_explained(client):
    assert "422 there is nothing to predict" in refusal(client.submit(sequences=" \n"))
    assert "a: looks like a nucleotide" in refusal(client.predict(">a\nATGGCCAAGTTTGACTAA"))
    assert "422 cannot read a.docx: expected FASTA" in refusal(client.submit(("a.docx", b"PK\3\4")))
    assert "cut short" in refusal(client.submit(("a.fa.gz", gzip.compress(FASTA)[:-9])))
    assert "422 body.organism: Input should be" in refusal(client.predict(SEQUENCE, organism="cat"))
    assert "422 body.organsim: Extra" in refusal(client.predict(SEQUENCE, organsim="plant"))
    assert "404 no such job" in refusal(client.get("/api/jobs/1"))


def test_large_requests_are_refused(serve):
    client = serve(upload=2_000_000, files=2)
    assert client.submit(sequences=padded(1_500_000)).status == 202
    too_long = "413 this server takes at most 2 MB"
    declared = client.ask("POST", "/api/jobs", headers={"Content-Length": "2000001"})
    assert too_long in refusal(declared)
    client.pool.clear()
    assert too_long in refusal(client.submit(("a.fa.gz", gzip.compress(padded(2_000_001)))))
    assert "400 Too many files" in refusal(client.submit(*[("a.fa", FASTA)] * 3))
    headers = {"Content-Type": "application/json"}
    undeclared = client.ask("POST", "/api/predict", body=[b" " * 2_000_001], headers=headers)
    assert undeclared.status == 413


@pytest.mark.parametrize(
    "files",
    [
        {"a.fa.gz": gzip.compress(padded(50_001))},
        {"a.fa": padded(25_001), "b.pdb.gz": gzip.compress(padded(25_000))},
        {"a.tgz": gzip.compress(archive({"a.fa": FASTA, "unread.txt": bytes(60_000)}))},
        {"a.tar": archive({"a.fa.gz": gzip.compress(padded(60_000))})},
        {"a.tar": archive({"a.fa": padded(20_000)}, links=2)},
    ],
    ids=["gzip", "together", "archive", "gzipped member", "links"],
)
def test_size_is_counted_after_decompression(files):
    with pytest.raises(RefusalError, match=r"at most 0\.05 MB"):
        read(files)


def test_input_at_the_limits_is_taken():
    assert read({"a.fa.gz": gzip.compress(padded(50_000))}).size == 50_000
    assert len(read({"a.tar": archive({"a.fa": padded(10_000)}, links=4)}).proteins) == 5


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.fa": FASTA * 6}, "at most 5 proteins"),
        ({"a.tar": archive({"a" * 1000 + ".fa": FASTA})}, "1,000 characters"),
        ({"a.tar": archive({"a.bcif": b""})}, "not BinaryCIF"),
        ({"a.BCIF.gz": b""}, "not BinaryCIF"),
        ({"a.tar": lzma.compress(archive({"a.fa": FASTA}))}, "not a tar archive"),
        ({"a.tgz": gzip.compress(gzip.compress(archive({"a.fa": FASTA})))}, "not a tar archive"),
    ],
)
def test_what_could_outgrow_its_count_is_refused(files, message):
    with pytest.raises((InputError, RefusalError), match=message):
        read(files)
