"""Damage good files at random and read them. Only cellocate's own errors may come out."""

import gzip
import io
import random
import re
import tarfile
import warnings
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import cellocate
from cellocate.errors import CellocateError
from cellocate.io import labels, numbers, pssm
from cellocate.io.files import File
from cellocate.learning import model_file
from tests.io.pdb_text import SEQUENCE, as_cif, seqres, strand, three_letters
from tests.io.profile_files import as_pssm, random_profile

FASTA = f">sp|P1|A_B first (Fragment) OX=9606\n{SEQUENCE}\n;note\n>b\n{SEQUENCE.lower()}*\n"
PDB = (
    "REMARK   1 pLDDT\n"
    + seqres(three_letters(SEQUENCE))
    + strand(SEQUENCE[:12], b=np.linspace(40, 95, 12))
    + "TER\n"
    + strand(SEQUENCE[:11], chain="B", y=9)
    + "END\n"
)
CIF = (
    as_cif(PDB)
    + "loop_\n_ma_model_list.ordinal_id\n1\n_ma_qa_metric.id 1\n_ma_qa_metric.type pLDDT\nloop_\n"
    + "".join(
        f"_ma_qa_metric_local.{name}\n"
        for name in ("metric_id", "label_asym_id", "label_seq_id", "metric_value")
    )
    + "".join(f"1 Axp {number} {50 + number}\n" for number in range(1, 13))
)
LABELS = 'id,location,fold,sequence\na,Nucleus|Cytoplasm,1,MKT\n"b c","plastid; golgi",2.0,\n'
FLAGS = "ACC\tNucleus\tCell membrane\na\t1\t0\nb\tno\t1.0\n"
UNIPROT = (
    "Entry\tSubcellular location [CC]\n"
    "P1\tSUBCELLULAR LOCATION: Nucleus, nucleolus {ECO:0000269|PubMed:1}. Cell membrane; "
    "Multi-pass membrane protein. Note=Moves.; SUBCELLULAR LOCATION: [Isoform 2]: Secreted.\n"
)
NUMBERS = "id;a;b;fold;text\np;1,5;-2e3;1;x\nq;NA;7;2;y\nr;0,25;true;3;z\n"
ROWS = [["id", "location", "score"], ["a", "nucleus", 1.5], ["b", "plastid", 2.0]]

_WORD = re.compile(rb"[\w.+-]+")
_ODD = [
    *b"0 -1 9999 99999999999999999999 1e308 1e999 nan inf -inf . ? ' \" ; # > * , [ ] { }".split(),
    *b"null true [] {} loop_ data_ END TER MODEL HETATM".split(),
    *(b"", b" ", b"\0", b"\n", b"\r", b"\t", b"\xff", b"9" * 5000, "\ufeff²٣İ\u2028".encode()),
]


def damage(data, rng):
    """One to four changes, to bytes, words or lines."""
    for _ in range(rng.randint(1, 4)):
        at = rng.randint(0, len(data))
        start, end = word.span() if (word := _WORD.search(data, at)) else (at, at)
        odd, lines = rng.choice(_ODD), data.splitlines(keepends=True) or [b""]
        match rng.randrange(8):
            case 0:
                data = data[:at] + rng.randbytes(1) + data[at + 1 :]
            case 1:
                data = data[:at] + odd + data[at:]
            case 2:
                data = data[:at] + data[at + rng.choice((1, 10, 100, len(data))) :]
            case 3:
                data = data[:start] + odd + data[end:]
            case 4:  # which keeps fixed columns in place
                data = data[:start] + odd[: end - start].rjust(end - start) + data[end:]
            case 5:
                data = data.replace(data[start:end] or b" ", odd[:20])
            case 6:
                lines.insert(rng.randint(0, len(lines)), rng.choice(lines))
                data = b"".join(lines)
            case 7:
                del lines[rng.randrange(len(lines))]
                data = b"".join(lines)
    return data


def damage_zip(data, rng):
    """Mostly inside a member, since damage to the zip itself seldom gets past its checksums."""
    if rng.random() < 0.3:
        return damage(data, rng)
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(new := io.BytesIO(), "w") as out:
        chosen = rng.choice(old.namelist())
        for name in old.namelist():
            out.writestr(name, damage(old.read(name), rng) if name == chosen else old.read(name))
    return new.getvalue()


def as_tar(members, mode="w"):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=mode) as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return stream.getvalue()


def as_xlsx(rows):
    import xlsxwriter

    with xlsxwriter.Workbook(stream := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return stream.getvalue()


def as_parquet(rows):
    import pandas as pd

    return pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()


def as_bcif(text):
    from biotite.structure.io import pdbx

    binary = pdbx.BinaryCIFFile()
    with warnings.catch_warnings(action="ignore"):  # about columns that gemmi leaves out
        pdbx.set_structure(binary, pdbx.get_structure(pdbx.CIFFile.deserialize(text), model=1))
    pdbx.compress(binary).write(stream := io.BytesIO())
    return stream.getvalue()


def _archive(mode):
    members = {"a.fasta": FASTA.encode(), "AF-P1-F1-model_v6.pdb.gz": gzip.compress(PDB.encode())}
    return as_tar(members | {f"{'long' * 30}/b.cif": CIF.encode()}, mode)


def _proteins(path):
    for protein in (found := list(cellocate.read(path))):
        if not protein.problem:
            assert re.fullmatch("[A-Z]{10,}", protein.sequence)
            if backbone := protein.backbone:
                assert np.isfinite(backbone.ca).all()
                assert backbone.confidence is None or np.isfinite(backbone.confidence).all()
    assert found


def _profile(path):
    with File(str(path)).open() as stream:
        assert pssm.read(stream, SEQUENCE).shape == (len(SEQUENCE), 20)


def _numbers(path):
    table = numbers.read(path)
    assert table.values.shape == (len(table.ids), len(table.headings))
    assert not np.isinf(table.values).any()


class Target(NamedTuple):
    sample: Callable[[], bytes]
    read: Callable[[Path], object]
    damage: Callable[[bytes, random.Random], bytes] = damage


TARGETS = {
    "proteins.fasta": Target(FASTA.encode, _proteins),
    "proteins.fasta.gz": Target(lambda: gzip.compress(FASTA.encode(), mtime=0), _proteins),
    "chains.pdb": Target(PDB.encode, _proteins),
    "chains.cif": Target(CIF.encode, _proteins),
    "chains.bcif": Target(partial(as_bcif, CIF), _proteins),
    "archive.tar": Target(partial(_archive, "w"), _proteins),
    "archive.tar.gz": Target(partial(_archive, "w:gz"), _proteins),
    "xz-inside.tar": Target(partial(_archive, "w:xz"), _proteins),
    "profile.pssm": Target(as_pssm(SEQUENCE, random_profile(SEQUENCE)).encode, _profile),
    "labels.csv": Target(LABELS.encode, partial(labels.read, extra=["fold"])),
    "flags.tsv": Target(FLAGS.encode, labels.read),
    "uniprot.tsv": Target(UNIPROT.encode, partial(labels.read, experimental=True)),
    "labels.xlsx": Target(partial(as_xlsx, ROWS), labels.read, damage_zip),
    "numbers.csv": Target(NUMBERS.encode, _numbers),
    "numbers.parquet": Target(partial(as_parquet, ROWS), _numbers),
    "model.cellocate": Target(
        (Path(__file__).parents[1] / "stored" / "version-1.cellocate").read_bytes,
        model_file.load,
        damage_zip,
    ),
}


def trials(name, folder, seed):
    """Endlessly yield "read", "refused" or what else was raised. The file is `folder / name`."""
    target, path, rng = TARGETS[name], folder / name, random.Random(seed)
    path.write_bytes(good := target.sample())
    target.read(path)
    while True:
        path.write_bytes(target.damage(good, rng))
        try:
            with warnings.catch_warnings(action="error"):
                target.read(path)
            outcome = "read"
        except CellocateError:
            outcome = "refused"
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            outcome = error
        yield outcome
