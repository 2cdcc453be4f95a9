import random
import string

import pytest

from cellocate.errors import InputError
from cellocate.parallel import map_ordered
from cellocate.prediction.reference import Hit, Reference
from cellocate.protein import Protein
from cellocate.search import PIECE
from tests.families import mutate, protein


def build(sequences):
    return Reference((Protein(id, sequence), ["nucleus"]) for id, sequence in sequences.items())


SEQUENCES = {f"p{seed}": protein(seed) for seed in range(200)} | {
    "long": protein("long", 3 * PIECE),
    "polyq": protein("a", 100) + "Q" * 80 + protein("b", 100),
    "biased": protein("biased", 600, "EEKKQRLADS"),
    "peptide": "MKTAYIAKQR",
}


@pytest.fixture(scope="module")
def reference():
    return build(SEQUENCES)


def test_every_protein_finds_itself(reference):
    for id, sequence in SEQUENCES.items():
        assert reference.closest(sequence) == Hit(id, 1.0, ("nucleus",))


@pytest.mark.parametrize("id", ["p0", "p7", "p199", "long"])
@pytest.mark.parametrize("identity", [0.99, 0.8, 0.55])
def test_a_homologue_is_found_with_its_identity(reference, id, identity):
    hit = reference.closest(mutate(SEQUENCES[id], identity))
    assert (hit.id, hit.identity) == (id, pytest.approx(identity, abs=0.03))


def test_identity_is_a_share_of_the_query(reference):
    p3 = SEQUENCES["p3"]
    assert reference.closest(p3[100:160]) == Hit("p3", 1.0, ("nucleus",))
    assert reference.closest(p3[:100] + p3[130:]).identity == 1.0
    assert reference.closest(p3 + protein("tail")).identity == 0.5


def test_the_closest_of_a_large_family_wins():
    query = protein("query")
    family = {f"m{seed}": mutate(query, 0.85, seed) for seed in range(300)}
    assert build(family | {"m150": mutate(query, 0.95)}).closest(query).id == "m150"


def test_of_equals_the_first_wins():
    twins = build({"first": protein(1), "second": protein(1)})
    assert twins.closest(protein(1)).id == twins.closest(mutate(protein(1), 0.9)).id == "first"


def test_unrelated_and_low_complexity_proteins_get_no_hit(reference):
    queries = [
        *(protein(f"unrelated {seed}") for seed in range(50)),
        *(protein(seed, 600, "EEKKQRLADS") for seed in range(20)),
        *("Q" * 200, "QQQQP" * 50, protein("c", 50) + "Q" * 80, "X" * 50, "M", ""),
    ]
    assert [reference.closest(query) for query in queries] == [None] * len(queries)


def test_any_letters_and_lengths_can_be_searched():
    rng = random.Random(0)
    for seed in range(40):
        target = protein(seed, rng.choice([1, 9, 12, 70, 400]), string.ascii_uppercase)
        start = rng.randrange(len(target))
        hit = build({"a": target}).closest(target[start:] + "U" * rng.randrange(3))
        assert hit is None or 0 < hit.identity <= 1


def test_threads_agree_with_one_thread(reference):
    queries = [mutate(SEQUENCES[f"p{seed}"], 0.7) for seed in range(60)]
    expected = [reference.closest(query) for query in queries]
    assert list(map_ordered(reference.closest, queries, cpus=4)) == expected


@pytest.fixture
def files(tmp_path):
    texts = {
        "all.csv": f"id,sequence,location\na,{protein(1).lower()}*,Nucleus\nb,ACGT,Plastid\n",
        "proteins.fasta": f">sp|P1|ONE_HUMAN\n{protein(1)}\n>b\n{protein(2)}\n>c\n{protein(3)}\n",
        "labels.tsv": "id\tlocation\nP1\tnucleus\nb\tCilium\nd\tplastid\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in texts]


def test_load_one_table(files):
    reference = Reference.load(files[0])
    assert reference.closest(protein(1)) == Hit("a", 1.0, ("nucleus",))
    (warning,) = reference.warnings
    assert "unusable sequences: 1 (first b, too short" in warning


def test_load_fasta_and_labels(files):
    reference = Reference.load(*files[1:])
    assert reference.closest(protein(1)) == Hit("sp|P1|ONE_HUMAN", 1.0, ("nucleus",))
    assert reference.closest(protein(2)).locations == ("Cilium",)
    assert reference.closest(protein(3)) is None
    assert reference.warnings == (
        "the reference leaves out proteins with no location: 1 (first c)",
        "the reference leaves out labels with no protein: 1 (first d)",
    )


def test_half_a_reference_is_explained(files):
    _, fasta, labels = files
    with pytest.raises(InputError, match="give a table of labels"):
        Reference.load(fasta)
    with pytest.raises(InputError, match="no 'sequence' column"):
        Reference.load(labels)
    labels.write_text("id,location\nz,nucleus\n")
    with pytest.raises(InputError, match=r"no usable protein.*labels with no protein"):
        Reference.load(fasta, labels)
