"""Read randomly damaged files of every kind. Only cellocate's own errors may come out.

python -m benchmarks.fuzz FOLDER [--seconds N] [--seed N] [--only NAME...]

A file that raised anything else, or took over a second, is kept in FOLDER. After a crash, the
newest file there is the cause.
"""

import resource
import shutil
import sys
import traceback
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from time import process_time

from benchmarks.tables import show
from tests.io.fuzzing import TARGETS, trials

MEMORY = 4 * 10**9


def fuzz(name: str, folder: Path, seed: int, seconds: float) -> Counter[str]:
    counts = Counter(read=0, refused=0, failed=0)
    outcomes, causes = trials(name, folder, seed), set()
    next(outcomes)  # pays for the imports
    start = process_time()
    while (before := process_time()) < start + seconds:
        outcome = next(outcomes)
        if process_time() > before + 1:
            outcome = TimeoutError("over a second")
        if isinstance(outcome, str):
            counts[outcome] += 1
            continue
        counts["failed"] += 1
        place = "".join(traceback.format_tb(outcome.__traceback__, -2))
        if (type(outcome), place) not in causes:
            causes.add((type(outcome), place))
            kept = shutil.copy(folder / name, folder / f"{len(causes)}-{name}")
            print(f"{kept}: {outcome!r:.200}\n{place}", file=sys.stderr)
    return counts


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time, for each reader")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=TARGETS)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    table = {
        name: fuzz(name, options.folder, options.seed, options.seconds) for name in options.only
    }
    show("File", table)
    sys.exit(any(counts["failed"] for counts in table.values()))


if __name__ == "__main__":
    main()
