"""Time `pseaac` beside propy3, and the jackknife and the staged search, all on one core.

    python -m benchmarks.pseaac DATA [--only SECTION ...]

DATA holds DeepLoc's training set and er_resident.tsv.gz. propy3 (`pip install propy3`) is under
the GPL, so it runs in a process of its own.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.metrics import matthews_corrcoef
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks import er_data
from benchmarks.er_methods import papers_setting
from benchmarks.tables import show
from cellocate.descriptors.sequence.pseaac import PseAAC
from cellocate.learning import staged_search
from cellocate.learning.classifiers.ensemble import Votes, partition
from cellocate.learning.classifiers.voting_svm import VotingSVM
from training import residents

Result = TypeVar("Result")

_PROPY = """
import json, sys, time
from propy.PseudoAAC import GetAPseudoAAC
sequences = json.load(sys.stdin)
start = time.process_time()
for sequence in sequences:
    GetAPseudoAAC(sequence, lamda=16, weight=0.55)
print(time.process_time() - start)
"""


def timed(function: Callable[[], Result]) -> tuple[float, Result]:
    """CPU seconds, and the result."""
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def descriptor(table: pd.DataFrame) -> None:
    # propy3 knows 20 letters, and takes seconds a protein.
    table = table[~table["sequence"].str.contains("[BJOUXZ]")][::200]
    proteins, text = er_data.proteins(table), json.dumps(table["sequence"].tolist())
    peer = float(subprocess.check_output([sys.executable, "-c", _PROPY], input=text, text=True))
    times = {
        "propy3, amphiphilic": peer,
        "`pseaac`, amphiphilic": timed(lambda: PseAAC(k=0, cross=False).transform(proteins))[0],
        "`pseaac`, default": timed(lambda: PseAAC().transform(proteins))[0],
    }
    rows = {
        name: {"A protein": f"{x / len(table) * 1e3:.3f} ms", "Times as fast": f"{peer / x:.0f}"}
        for name, x in times.items()
    }
    show(f"{len(table)} proteins of {table['sequence'].str.len().sum():,} residues, λ = 16", rows)


def jackknife(table: pd.DataFrame) -> None:
    """The paper's protocol at its setting: homologues are not kept apart."""
    (pseaac, svm), truth = papers_setting(), table["resident"].to_numpy()
    matrix = pseaac.transform(er_data.proteins(table))
    svm.jackknife(matrix[:40], np.arange(40) % 2)  # loads the compiled solver

    def refit() -> Votes:
        def machine(rows: np.ndarray) -> SVC:
            weights = {True: svm.w, False: 1}
            return SVC(C=svm.c, gamma=svm.gamma, class_weight=weights).fit(
                matrix[rows], truth[rows]
            )

        members = partition(truth, svm.seed)
        decisions = np.column_stack([machine(x).decision_function(matrix) for x in members])
        for member, rows in enumerate(members):
            for row in rows:
                (decisions[row, member],) = machine(rows[rows != row]).decision_function(
                    matrix[[row]]
                )
        return Votes.of(decisions)

    runs = {"scikit-learn, refitting": timed(refit)}
    runs["cellocate"] = timed(lambda: svm.jackknife(matrix, truth))
    rows, expected = {}, runs["scikit-learn, refitting"][1].score > 0.5
    for name, (seconds, votes) in runs.items():
        calls = votes.score > 0.5
        rows[name] = {
            "Time": f"{seconds:.2f} s",
            "Calls that differ": int((calls != expected).sum()),
            "Sensitivity": float(calls[truth].mean()),
            "Specificity": float(1 - calls[~truth].mean()),
            "MCC": matthews_corrcoef(truth, calls),
        }
    show(f"Jackknife of {len(table):,} proteins", rows)


def search(table: pd.DataFrame) -> None:
    task = er_data.proteins(table), table["resident"], table["partition"]
    parts = {"descriptor": PseAAC(), "classifier": VotingSVM()}
    seconds, found = timed(lambda: staged_search.search(*task, **parts, cpus=1))
    cells = {"Time": f"{seconds:.0f} s", "Descriptor settings": len(found.first)}
    show(f"Search on {len(table):,} proteins", {"staged": cells})


def main() -> None:
    sections = {section.__name__: section for section in (descriptor, jackknife, search)}
    parser = argparse.ArgumentParser(description="Time the method of Miao et al.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    arguments = parser.parse_args()
    table = residents.load(arguments.data)
    with threadpool_limits(1):
        for name in arguments.only:
            sections[name](table[table["small_set"]])


if __name__ == "__main__":
    main()
