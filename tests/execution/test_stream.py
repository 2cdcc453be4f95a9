import gzip
import io
import itertools
import random
import sqlite3
import sys

import numpy as np
import pandas as pd
import pytest

import cellocate
from cellocate.descriptors import extraction
from cellocate.descriptors.sequence.embedding import Embedding
from cellocate.descriptors.table import Table
from cellocate.execution import stream
from cellocate.execution.source import Source, unplaced
from cellocate.execution.store import Store
from cellocate.io.database import open_database
from cellocate.io.inputs import placed_parts
from cellocate.io.tables import compression
from cellocate.parallel import LOOK_AHEAD
from cellocate.prediction.predictor import Predictor
from cellocate.protein import Protein
from tests.execution.runs import Watch, write_fasta
from tests.tiny import random_protein


@pytest.mark.parametrize("cpus", [1, 3])
def test_rows_are_those_of_each_protein_alone_with_each_sequence_computed_once(
    tiny_model, tmp_path, monkeypatch, cpus
):
    proteins = list(cellocate.read(write_fasta(tmp_path / "in.fasta")))
    predictor = Predictor(tiny_model)
    expected = [predictor.predict_batch([protein])[0] for protein in proteins]
    watch = Watch(Predictor, monkeypatch)
    assert [row for rows in predictor.rows(proteins, cpus=cpus) for row in rows] == expected
    assert len(watch.computed) == len({protein.sequence for protein in proteins}) < len(proteins)


def test_python_and_pipes_compute_a_sequence_once(command, tiny_model, monkeypatch):
    watch, sequence = Watch(Predictor, monkeypatch), random_protein(50)
    table = cellocate.predict(dict.fromkeys("abc", sequence), model=tiny_model)
    assert (watch.computed, table["nucleus"].nunique(), len(table)) == (["a"], 1, 3)
    watch.reset()
    text = f">a OS=Arabidopsis thaliana OX=3702\n{sequence}\n>a OS=Homo sapiens OX=9606\n{sequence}"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    table = pd.read_csv(io.StringIO(command("predict", "-", "--model", tiny_model)[1]), sep="\t")
    assert watch.computed == ["a"]
    assert (table["plastid"] > 0).tolist() == [True, False]
    assert table["note"].fillna("").tolist() == ["", "duplicate id"]


def test_a_descriptor_that_reads_ids_is_not_shared_by_identical_sequences(tmp_path):
    (tmp_path / "in.fasta").write_text(f">a\n{random_protein(50)}\n>b\n{random_protein(50)}\n")
    (tmp_path / "t.csv").write_text("id,x\na,1\nb,2\n")
    chosen = {"t": Table.from_file(tmp_path / "t.csv")}
    assert extraction.features(tmp_path / "in.fasta", descriptors=chosen)["t_x"].tolist() == [1, 2]


def test_a_gpu_is_given_whole_batches(tiny_esm, monkeypatch):
    sizes = []

    class Encoder:
        def embed_many(self, sequences):
            sizes.append(len(sequences))
            return [np.full((len(each), 64), len(each), np.float32) for each in sequences]

    monkeypatch.setattr("cellocate.encoder.esm.CHECKPOINTS", {"tiny": tiny_esm.checkpoint})
    place = "cellocate.descriptors.sequence.embedding.shared_encoder"
    monkeypatch.setattr(place, lambda *_: Encoder())
    job = extraction.Describer({"e": Embedding("tiny", layers=1, device="cuda")})
    proteins = [Protein("p", random_protein(length)) for length in range(20, 150)]
    rows = [row for rows in Source().rows(job, unplaced(proteins), cpus=4) for row in rows]
    assert sizes == [128, 2]
    assert [row["e"][0] for row in rows] == list(range(20, 150))


def test_an_endless_run_of_one_sequence_is_read_only_a_little_ahead(tiny_model):
    read, protein = itertools.count(), Protein("p", random_protein(30))
    batches = Predictor(tiny_model).rows((protein for _ in read), cpus=2)
    done = len(next(batches))
    batches.close()
    assert next(read) <= done + 2 * LOOK_AHEAD * stream.MAX_ITEMS


def test_the_store_gives_back_every_value_after_it_is_reopened(tmp_path):
    generator = np.random.default_rng(0)
    values = [{"x": generator.random(size).tolist()} for size in (0, 1, 500, 3, 50_000, 0)]
    for number, value in enumerate(values):
        with open_database(tmp_path / "store") as database:
            store = Store(database)
            assert bytes([number]) not in store
            store[bytes([number])] = value
            assert [store[bytes([n])] for n in range(number + 1)] == values[: number + 1]
            database.commit()


def test_the_store_builds_only_plain_values():
    with open_database() as database:
        store = Store(database)
        store[b"plain"], store[b"call"] = (np.float32(1), np.arange(3)[::2], np.ones(0)), print
        assert [np.sum(each) for each in store[b"plain"]] == [1, 2, 0]
        with pytest.raises(sqlite3.DatabaseError, match=r"holds a builtins\.print"):
            store[b"call"]


@pytest.mark.parametrize("seed", range(10))
def test_reading_from_a_place_gives_the_rest(tmp_path, examples, seed):
    generator = random.Random(seed)
    lines = [">a b>c", ">", "; no >header", "#>", "", "MKTAYIAKQR", "  mkv 10", "KDEL>late"]
    for name in "ab":
        text = generator.choice(["\n", "\r\n", "\r"]).join([">x", *generator.choices(lines, k=20)])
        (tmp_path / f"{name}.fasta").write_text(text)
    inputs = [tmp_path, examples / "2hhb.pdb.gz", tmp_path / "a.fasta"]
    whole = list(placed_parts(inputs))
    assert Source(inputs).count() == len(whole)
    for done, (place, _) in enumerate(whole, 1):
        assert list(placed_parts(inputs, place)) == whole[done:]


@pytest.mark.parametrize("size", [0, 99, 100, 101, 1000])
def test_gzip_is_one_member_whatever_the_writes(monkeypatch, size):
    monkeypatch.setattr(compression, "BLOCK", 100)
    data, files = random.Random(0).randbytes(size), set()
    for step in (1, 70, 5000):
        with compression.compressed(file := io.BytesIO(), "x.GZ") as zipped:
            for start in range(0, size, step):
                zipped.write(data[start : start + step])
        files.add(file.getvalue())
    (content,) = files
    assert gzip.zlib.decompress(content, 31) == data  # which reads only the first member
