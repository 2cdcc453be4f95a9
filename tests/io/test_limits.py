"""Input past the real limits is refused by a process that has too little memory to hold it.

Time is capped only by CPU seconds, at many times what is needed.
"""

import gzip
import resource
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.io import fuzzing
from tests.io.pdb_text import SEQUENCE, strand

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on memory")

CPU_SECONDS = 60
READ = """
import sys
from cellocate import read
from cellocate.errors import CellocateError
from cellocate.io import labels
from cellocate.io.profiles import with_profiles
try:
    print(*(protein.problem or "usable" for protein in eval(sys.argv[1])), sep="\\n")
except CellocateError as error:
    print(error)
"""


@pytest.fixture
def capped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread has a buffer

    def run(expression, megabytes=300):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 10**6,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)

        command = [sys.executable, "-c", READ, expression]
        return subprocess.check_output(command, preexec_fn=cap, text=True).splitlines()

    return run


def swollen(start, megabytes, end=b""):
    """A small gzip file that holds one very long line."""
    return gzip.compress(start) + gzip.compress(b"E" * 10**6) * megabytes + gzip.compress(end)


def test_a_sequence_on_one_line_of_any_length_costs_only_its_row(capped, tmp_path):
    (tmp_path / "x.fa").write_bytes(swollen(b">a\n", 400, f"\n>b\n{SEQUENCE}".encode()))
    assert capped("read('x.fa')") == ["too long: the limit is 100,000 residues", "usable"]


def test_a_structure_file(capped, tmp_path):
    (tmp_path / "x.pdb").write_bytes(swollen(b"REMARK ", 50_000))
    (said,) = capped("read('x.pdb')", megabytes=1500)
    assert said.endswith("x.pdb: it is too large: the limit is 1,000 MB after decompression")


def test_a_member_of_an_archive_costs_only_its_row(capped, tmp_path):
    huge = tarfile.TarInfo("huge.pdb")
    huge.size = 2**30
    with (tmp_path / "x.tar").open("wb") as file:
        file.write(huge.tobuf())
        file.seek(huge.size, 1)  # a hole, which takes no room on disk
        file.write(fuzzing.as_tar({"small.pdb": strand().encode()}))
    refused, small = capped("read('x.tar')")
    assert ("the limit is 1,000 MB" in refused, small) == (True, "usable")


def test_a_chain(capped, tmp_path):
    columns = "id label_seq_id label_asym_id type_symbol label_alt_id Cartn_x Cartn_y Cartn_z"
    header = "data_x\nloop_\n" + "".join(f"_atom_site.{name}\n" for name in columns.split())
    atoms = "".join(f"{i} {i} A C . 0 0 0\n" for i in range(200_001))
    (tmp_path / "x.cif").write_text(header + atoms)
    assert "a chain is too long: the limit is 200,000" in capped("read('x.cif')", 500)[0]


def test_binary_cif(capped, tmp_path):
    pytest.importorskip("biotite")
    import msgpack

    packed = msgpack.unpackb(fuzzing.as_bcif(fuzzing.CIF))
    column = packed["dataBlocks"][0]["categories"][0]["columns"][0]["data"]
    column["data"] = (0).to_bytes(4, "little") + (2**30).to_bytes(4, "little")
    runs = {"kind": "RunLength", "srcType": 3, "srcSize": 2**30}
    column["encoding"] = [runs, {"kind": "ByteArray", "type": 3}]
    (tmp_path / "x.bcif").write_bytes(msgpack.packb(packed))
    assert "the limit of 200,000,000 values" in capped("read('x.bcif')", 500)[0]


def test_a_profile(capped, tmp_path):
    (tmp_path / "x.fa").write_text(f">a\n{SEQUENCE}")
    (tmp_path / "a.pssm").write_bytes(swollen(b"", 50_000))
    assert "the limit is 50 MB" in capped("with_profiles(read('x.fa'), '.')")[0]


def test_a_line_of_a_table(capped, tmp_path):
    (tmp_path / "x.csv").write_bytes(swollen(b"id,location\n", 50_000))
    assert "the limit is 10,000,000 characters" in capped("labels.read('x.csv')")[0]


def test_a_workbook(capped, tmp_path):
    (tmp_path / "x.xlsx").write_bytes(fuzzing.as_xlsx(fuzzing.ROWS))
    with zipfile.ZipFile(tmp_path / "x.xlsx", "a") as workbook:
        workbook.writestr("xl/worksheets/sheet2.xml", "")
        workbook.filelist[-1].file_size = 2**30
    assert "the limit is 1,000 MB" in capped("labels.read('x.xlsx')")[0]
    (tmp_path / "x.xlsx").write_bytes(fuzzing.as_xlsx([*fuzzing.ROWS, *[[]] * 10**4, [0] * 2**14]))
    assert "max 100000000" in capped("labels.read('x.xlsx')")[0]
