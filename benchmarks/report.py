"""The size of a report, the time that it adds to a run, and the time until it can be used.

The report is written after the predictions and on one core, so its share is an upper bound.
Needs Playwright, and Chromium on PATH. Run it on idle cores.
"""

from argparse import ArgumentParser
from collections.abc import Iterable
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import cellocate
from benchmarks.speed import spread
from benchmarks.tables import show
from cellocate.io.tables import Row
from cellocate.prediction.predictor import Predictor
from cellocate.protein import Protein
from cellocate.report.predictions import open_report
from tests.browser import launch

MANY = 1_000_000


def seconds_until_usable(report: Path) -> float:
    """From asking for the file until the table and the charts are painted; the median of three."""
    painted = """() => document.querySelector(".results") && new Promise((resolve) =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))))"""
    times = []
    with launch() as browser:
        for _ in range(3):
            with browser.new_page() as page:
                page.goto(report.as_uri(), wait_until="commit")
                times.append(page.wait_for_function(painted).json_value() / 1000)
    return median(times)


def measure(
    predictor: Predictor, pairs: Iterable[tuple[Protein, Row]], run_seconds: float
) -> dict[str, object]:
    about = predictor.columns, predictor.classes, predictor.thresholds
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "report.html")
        start = perf_counter()
        with open_report(path, *about, model="fast") as report:
            for protein, row in pairs:
                report.add(protein, row)
        seconds = perf_counter() - start
        data = report.data()
        return {
            "Records": data["totals"]["records"],
            "Rows kept": data["table"]["count"],
            "Sequences kept": data["sequences"]["count"],
            "Structures kept": data["structures"]["count"],
            "MB": f"{path.stat().st_size / 1e6:.1f}",
            "Seconds to write": f"{seconds:.1f}",
            "Share of the run": f"{seconds / run_seconds:.1%}",
            "Seconds until usable": f"{seconds_until_usable(path):.2f}",
        }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("proteome", type=Path, help="a FASTA file")
    parser.add_argument("structures", type=Path, help="a folder of structure files")
    parser.add_argument(
        "--sample", type=int, help="predict only so many of each input, and repeat them to its size"
    )
    arguments = parser.parse_args()
    predictor = Predictor()
    table = {}
    for name, path in (("Proteome", arguments.proteome), ("Structures", arguments.structures)):
        proteins = list(cellocate.read(path))
        chosen = spread(proteins, min(arguments.sample or len(proteins), len(proteins)))
        start = perf_counter()
        pairs = list(zip(chosen, chain.from_iterable(predictor.rows(chosen)), strict=True))
        each = (perf_counter() - start) / len(pairs)
        sizes = {name if len(chosen) == len(proteins) else f"{name}, from a sample": len(proteins)}
        if path is arguments.proteome:
            sizes["Proteome, repeated"] = MANY
        for label, size in sizes.items():
            table[label] = measure(predictor, islice(cycle(pairs), size), each * size)
    show("Input", table)


if __name__ == "__main__":
    main()
