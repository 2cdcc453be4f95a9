"""Find the protein between the purification tags of a construct."""

import re

_PROTEASE_SITES = "LVPRGS|ENLYFQ[GS]?|LEVLFQGP?|DDDDK|IEGR"  # thrombin, TEV, 3C, enterokinase, Xa
_AFFINITY_TAGS = "H{5,}|WSHPQFEK|DYKDDDDK"  # His, Strep, FLAG
_N_TERMINAL = re.compile(
    f"(?:.{{0,20}}?(?:{_AFFINITY_TAGS}))+(?:.{{0,25}}?(?:{_PROTEASE_SITES})H?)?M?"
)
_C_TERMINAL = re.compile(
    f"(?:(?:{_PROTEASE_SITES}).{{0,15}}|(?:KL)?(?:AAA)?LE|[GS]{{0,6}})(?:{_AFFINITY_TAGS}).{{0,20}}$"
)
# KDEL and SKL work only at the very end, so a tag is put before them.
_SORTING_END = re.compile("[DE]E[LF]|[SAC][KRH][LM]")
_REACH = 100  # residues from either end in which tags are sought
_SHORTEST = 10


def untagged(sequence: str) -> slice:
    """The stretch without terminal tags, and without the linkers up to their protease sites.

    An M after a tag goes too: it is the vector's, and would pass a fragment off as a protein.

    >>> construct = "MGSSHHHHHHSSGLVPRGSHM" + "KTAYIAKQRQISFVKSHFSRQ" + "LEHHHHHH"
    >>> construct[untagged(construct)]
    'KTAYIAKQRQISFVKSHFSRQ'
    """
    half = len(sequence) // 2
    first = _N_TERMINAL.match(sequence, 0, min(half + 10, _REACH))
    start = first.end() if first else 0
    last = _C_TERMINAL.search(sequence, max(start, len(sequence) - _REACH))
    stop = last.start() if last and not _SORTING_END.search(sequence[-3:]) else len(sequence)
    return slice(start, stop) if stop - start >= _SHORTEST else slice(0, len(sequence))
