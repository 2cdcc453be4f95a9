"""Time and memory at ten times the size, kills, and Dask workers. Run it on idle cores.

sequences   `predict` on a proteome, and on ten variants of each of its proteins
structures  `features` and `predict` on a tenth of a folder of structures, and on all of it
rows        `features` with a cheap descriptor on random sequences, and a restart near the end
upkeep      the disk and the time that `predict` takes a protein, besides running the model
kills       `predict`, killed at random points
cluster     `predict` on two threads, on two Dask workers, and on two of which one is killed
engines     how far the probabilities through PyTorch are from those through onnxruntime
"""

from __future__ import annotations

import random
import re
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import cycle, islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cellocate
from benchmarks import loopback
from benchmarks.meter import measure
from benchmarks.speed import COMMAND, PROTEOME_FILE
from benchmarks.tables import show
from cellocate.cli.running import Run
from cellocate.compartments import COMPARTMENTS
from cellocate.execution.job import Recipe
from cellocate.execution.source import Source
from cellocate.io.output import beside
from cellocate.io.tables import Format
from cellocate.io.tables.resumable import DRAFT
from cellocate.prediction.predictor import Predictor
from cellocate.protein import AMINO_ACIDS, Protein

GEOMETRY = "contacts,dihedrals,substructures,surface,gauss,persistence"
Command = Sequence[object]


def fasta(path: Path, sequences: Iterable[str]) -> Path:
    with path.open("w") as file:
        for number, text in enumerate(sequences):
            lines = "\n".join(text[start : start + 60] for start in range(0, len(text), 60))
            file.write(f">protein_{number}\n{lines}\n")
    return path


def proteome(options: Namespace) -> list[str]:
    """Its distinct sequences, or a seeded sample of them."""
    found = list(dict.fromkeys(x.sequence for x in cellocate.read(options.data / PROTEOME_FILE)))
    return random.Random(0).sample(found, options.proteins or len(found))


def predict(options: Namespace, source: Path, output: Path) -> Command:
    chosen = "--model", options.model, "--device", options.device
    weights = ("--weights", options.weights.resolve()) if options.weights else ()
    return *COMMAND, "predict", source, *chosen, *weights, "-o", output


def tenfold(title: str, count: int, small: Command, large: Command) -> None:
    figures = [measure(*command, "--quiet") for command in (small, large)]
    (seconds, memory), (more_seconds, more_memory) = figures
    rows = {
        f"{count:,}": {"Seconds": f"{seconds:.1f}", "Peak GB": memory},
        f"{10 * count:,}": {"Seconds": f"{more_seconds:.1f}", "Peak GB": more_memory},
        "Ratio": {"Seconds": more_seconds / seconds, "Peak GB": more_memory / memory},
    }
    show(title, rows)


def sequences(options: Namespace, scratch: Path) -> None:
    once = proteome(options)
    # A letter more, after the first: ten sequences that differ, and cost the same.
    ten = [text[0] + letter + text[1:] for letter in AMINO_ACIDS[:10] for text in once]
    assert len(set(ten)) == 10 * len(once)
    files = fasta(scratch / "once.fasta", once), fasta(scratch / "ten.fasta", ten)
    commands = [predict(options, file, scratch / "out.tsv") for file in files]
    measure(*predict(options, fasta(scratch / "one.fasta", once[:1]), scratch / "out.tsv"))
    tenfold("predict, sequences", len(once), *commands)


def structures(options: Namespace, scratch: Path) -> None:
    files = sorted(options.structures.iterdir(), key=lambda file: (file.stat().st_size, file))
    count = options.chains or len(files) // 10
    chosen = [files[number * len(files) // (10 * count)] for number in range(10 * count)]
    folders = {
        scratch / "one": chosen[:1],
        scratch / "tenth": chosen[5::10],
        scratch / "all": chosen,
    }
    for folder, some in folders.items():
        folder.mkdir()
        for file in some:
            (folder / file.name).symlink_to(file.resolve())
    output = scratch / "out.tsv"
    for title, commands in {
        "features": [(*COMMAND, "features", x, "-d", GEOMETRY, "-o", output) for x in folders],
        "predict": [predict(options, folder, output) for folder in folders],
    }.items():
        subprocess.run([*map(str, commands[0])], capture_output=True)  # compiles the kernels
        tenfold(f"{title}, structures", count, *commands[1:])


def rows(options: Namespace, scratch: Path) -> None:
    def windows(count: int) -> Iterator[str]:
        letters = "".join(random.Random(0).choices(AMINO_ACIDS, k=count + 400))
        return (f"M{letters[start : start + 399]}" for start in range(count))

    output = scratch / "out.tsv"
    files = [fasta(scratch / f"{n}.fasta", windows(n)) for n in (options.rows // 10, options.rows)]
    small, large = ((*COMMAND, "features", x, "-d", options.cheap, "-o", output) for x in files)
    seconds, memory = measure(*small, "--quiet")
    share = 10 * output.stat().st_size * 0.95
    output.unlink()
    with start(large) as process:
        wait_for(process, output, share)
        peak = _peak(process)
        process.kill()
    kept = sum(x.stat().st_size for x in beside(output, "resume").iterdir() if x.name != DRAFT)
    reached, began = written(output), time.perf_counter()
    with start(large) as process:
        done = resumed_after(process.stderr.readline())
        wait_for(process, output, reached + 1)
        caught_up = time.perf_counter() - began
        process.communicate()
    figures = {
        f"Peak GB at {options.rows // 10:,} rows": memory,
        f"Rows a second at {options.rows // 10:,}": round(options.rows / 10 / seconds),
        f"Peak GB at {done:,} rows": peak,
        "Bytes kept a row, besides the table": round(kept / done),
        "Seconds from the restart to the point of the kill": f"{caught_up:.1f}",
    }
    show(f"features -d {options.cheap}", {name: {"": value} for name, value in figures.items()})


def upkeep(options: Namespace, scratch: Path) -> None:
    """A few proteins are really predicted, and then stand in for many distinct ones."""
    chosen, count = [Protein("", text) for text in proteome(options)], options.rows // 50
    source = fasta(scratch / "in.fasta", islice(cycle(x.sequence for x in chosen), count))
    figures: dict[str, dict[str, object]] = {}
    for format in (Format.TSV, Format.PARQUET):
        job = Predictor(options.model, importance=format is Format.PARQUET)
        known = dict(zip((x.sequence for x in chosen), job.compute(chosen), strict=True))
        job.key = lambda protein: sha256(protein.id.encode()).digest()
        job.compute = lambda proteins, known=known: [known[x.sequence] for x in proteins]
        output, began = scratch / f"out.{format}", time.process_time()
        recipe = Recipe(lambda job=job, **_: job, {})
        run = Run("", recipe, Source([source]), output, format, 1, None, quiet=True)
        with patch("cellocate.execution.resume.shutil.rmtree"):  # leave the work to be weighed
            run.execute(lambda _: ["locations"])
        seconds, folder = time.process_time() - began, beside(output, "resume")
        figures[format] = {
            "Bytes of work": sum(x.stat().st_size for x in folder.iterdir()) // count,
            "CPU milliseconds": f"{1000 * seconds / count:.2f}",
        }
    figures[Format.TSV]["Bytes of output"] = (scratch / "out.tsv").stat().st_size // count
    show(f"A protein, of {count:,}", figures)


def kills(options: Namespace, scratch: Path) -> None:
    chosen = proteome(options)
    output, report = scratch / "out.tsv", scratch / "report.html"
    command = *predict(options, fasta(scratch / "in.fasta", chosen), output), "--report", report
    unbroken, _ = measure(*command, "--quiet")
    expected = output.read_bytes(), report.read_bytes()
    output.unlink()
    report.unlink()
    generator, lives, starts = random.Random(options.seed), [], []
    for share in sorted(generator.uniform(0, 0.85) for _ in range(options.kills)):
        began = time.perf_counter()
        with start(command) as process:
            # If the table is that long already, the kill falls in the start-up.
            wait_for(process, output, share * len(expected[0]))
            time.sleep(generator.uniform(0, 3))
            if process.poll() is not None:
                sys.exit("the run ended before its last kill: give more --proteins")
            process.kill()
            lives.append(time.perf_counter() - began)
            starts.append(resumed_after(process.communicate()[1]))
    with start(command) as process:
        starts.append(resumed_after(process.communicate()[1]))
    assert process.returncode == 0
    # A life that was killed before it could say where it started has saved nothing.
    for life in reversed(range(len(lives))):
        if starts[life] < max(starts[: life + 1]):
            starts[life] = starts[life + 1]
    # Its seconds, less those that the unbroken run took for the rows that it saved.
    repeated = [
        seconds - (after - before) / len(chosen) * unbroken
        for seconds, (before, after) in zip(lives, pairwise(starts), strict=True)
    ]
    figures = {
        "Kills": len(lives),
        "Same table and report": str((output.read_bytes(), report.read_bytes()) == expected),
        "Files left over": len([*scratch.glob(".*")]),
        "Unbroken seconds": f"{unbroken:.1f}",
        "Most seconds repeated": f"{max(repeated):.1f}",
        "Mean": f"{sum(repeated) / len(repeated):.1f}",
    }
    show("Proteins", {f"{len(chosen):,}": figures})


def cluster(options: Namespace, scratch: Path) -> None:
    output, chosen = scratch / "out.tsv", proteome(options)
    measure(*predict(options, fasta(scratch / "one.fasta", chosen[:1]), output))
    command = *predict(options, fasta(scratch / "in.fasta", chosen), output), "--quiet"
    local, _ = measure(*command, "--cpus", 2)
    expected, figures = output.read_bytes(), {"two threads": {"Seconds": f"{local:.1f}"}}
    with loopback.cluster(scratch) as started:
        doomed, _ = started.add_worker(), started.add_worker()
        loopback.wait_for_workers(started.address, 2)
        for name in ("two workers", "one killed and replaced", "one killed for good"):
            output.unlink()
            began = time.perf_counter()
            with start((*command, "--scheduler", started.address)) as process:
                if "killed" in name:
                    wait_for(process, output, len(expected) / 2)
                    doomed.kill()
                if "replaced" in name:  # as Dask's nanny does by default
                    doomed = started.add_worker()
                messages = process.communicate()[1]
            assert process.returncode == 0, messages
            seconds = time.perf_counter() - began
            same = str(output.read_bytes() == expected)
            figures[name] = {"Seconds": f"{seconds:.1f}", "Ratio": seconds / local, "Same": same}
    show(f"{len(chosen):,} proteins", figures)


def engines(options: Namespace, scratch: Path) -> None:
    """With the device `cpu`, PyTorch runs on the CPU and in full precision."""
    sequences = {str(number): text for number, text in enumerate(proteome(options))}
    expected = cellocate.predict(sequences, model=options.model)
    with patch("cellocate.encoder.engines.torch_device", return_value=options.device):
        found = cellocate.predict(sequences, model=options.model, device="cuda")
    gaps = (found[list(COMPARTMENTS)] - expected[list(COMPARTMENTS)]).abs().max(axis=1)
    same = found["locations"].map(set) == expected["locations"].map(set)
    figures = {"Median": gaps.median(), "Largest": gaps.max(), "Same locations": same.mean()}
    show(f"A protein's largest difference, of {len(gaps)}", {options.device: figures})


def start(command: Command) -> subprocess.Popen:
    return subprocess.Popen([*map(str, command)], stderr=subprocess.PIPE, text=True)


def written(output: Path) -> int:
    with suppress(FileNotFoundError):
        return (beside(output, "resume") / DRAFT).stat().st_size
    return 0


def wait_for(process: subprocess.Popen, output: Path, size: float) -> None:
    while process.poll() is None and written(output) < size:
        time.sleep(0.05)


def resumed_after(messages: str) -> int:
    found = re.search(r"resuming after ([\d,]+)", messages)
    return int(found[1].replace(",", "")) if found else 0


def _peak(process: subprocess.Popen) -> float:
    """Gigabytes so far, on Linux."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e9


PARTS = {x.__name__: x for x in (sequences, structures, rows, upkeep, kills, cluster, engines)}


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--data", type=Path, help=f"the folder of {PROTEOME_FILE}")
    parser.add_argument("--proteins", type=int, help="a sample of the proteome; by default, all")
    parser.add_argument("--structures", type=Path, help="a folder of structure files")
    parser.add_argument("--chains", type=int, help="N, against 10 N; by default, a tenth of them")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--cheap", default="split-composition", help="the descriptor for `rows`")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--weights", type=Path)
    options = parser.parse_args()
    for part in options.parts:
        needed = {"structures": "structures", "rows": "rows"}.get(part, "data")
        if getattr(options, needed) is None:
            parser.error(f"{part} needs --{needed}")
    for part in options.parts:
        with TemporaryDirectory() as scratch:
            PARTS[part](options, Path(scratch))


if __name__ == "__main__":
    main()
