import pytest

from cellocate.tags import untagged
from tests.tiny import random_protein

STARTS = ["", "MHHHHHH", "MGSSHHHHHHSSGLVPRGSHM", "MHHHHHHSSGVDLGTENLYFQS", "MDYKDDDDK"]
ENDS = ["", "HHHHHH", "LEHHHHHH", "ENLYFQSHHHHHHHHHH", "GSWSHPQFEK"]


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("end", ENDS)
def test_common_constructs(start, end):
    protein = f"K{random_protein(80)}W"
    construct = start + protein + end
    assert construct[untagged(construct)] == protein


@pytest.mark.parametrize(
    "sequence", ["HHHHHHHH", "MHHHHHHKT", f"{random_protein(150)}HHHHHHH{random_protein(150)}"]
)
def test_a_bare_tag_or_an_inner_run_of_histidines_is_kept(sequence):
    assert sequence[untagged(sequence)] == sequence


@pytest.mark.parametrize("end", ["HHHHHHKDEL", "HHHHHHSEHDEL", "HHHHHHSKL"])
def test_a_sorting_signal_after_a_tag_is_kept(end):
    construct = random_protein(80) + end
    assert construct[untagged(construct)] == construct
