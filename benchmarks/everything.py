"""Time every feature through the command line, Python and the web API. Run it on idle cores.

The command line and Python are timed as whole processes, with weights and compiled kernels cached.
The web API is timed on a warm server, from upload to download; its memory is the server's peak so
far, which only Linux tells. Short and long proteins are the shortest and the longest tenth. Labels
are made up from the sequences, since only the time counts. `benchmarks.networks` times the
descriptors that must be trained.
"""

import re
import shutil
import sys
import tarfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import ExitStack, chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import urllib3

import cellocate
from benchmarks.meter import measure
from benchmarks.speed import COMMAND, spread
from benchmarks.tables import show
from benchmarks.web import serving
from cellocate.io.files import walk
from cellocate.parallel import available_cpus

# Each set's size, and the part of the order by length that it is spread over.
SETS = {
    "one-short": (1, 0, 0.1),
    "one-long": (1, 0.9, 1),
    "hundred-short": (100, 0, 0.1),
    "hundred-long": (100, 0.9, 1),
    "proteome": (sys.maxsize, 0, 1),
}
INTERFACES = ("command", "python", "web")
FEWEST_TO_LEARN_FROM = 30
_IMPORTS = {
    "predict": "cellocate",
    "features": "cellocate.descriptors.extraction",
    "train": "cellocate.evaluation.api",
    "evaluate": "cellocate.evaluation.api",
}
_LEARNING = {"labels": "labels.tsv", "descriptors": "split-composition", "cache": False}
_SHAPES = "contacts,dihedrals,substructures,surface,gauss,persistence,environments"


class Feature(NamedTuple):
    """One job. Its paths are those that `write_set` and `prepare` make."""

    verb: str
    input: str
    options: dict[str, object]
    """Python's keywords, which are also the command's options."""
    interfaces: Sequence[str] = ("command", "python")


FEATURES = {
    "fast": Feature("predict", "in.fasta", {"model": "fast"}, INTERFACES),
    "accurate": Feature("predict", "in.fasta", {"model": "accurate"}, INTERFACES),
    "chains": Feature("predict", "chains.tar", {"model": "fast"}, INTERFACES),
    "with-structures": Feature("predict", "chains.fasta", {"structures": "chains"}),
    "report": Feature(
        "predict", "in.fasta", {"model": "fast", "report": "report.html"}, ("command", "web")
    ),
    "reference": Feature("predict", "in.fasta", {"reference": "../reference.tsv"}),
    "own-model": Feature("predict", "in.fasta", {"model": "../own.cellocate"}, INTERFACES),
    "structure-features": Feature("features", "chains", {"descriptors": _SHAPES}),
    "sequence-features": Feature(
        "features", "in.fasta", {"descriptors": "pseaac,split-composition,signals"}
    ),
    "embedding": Feature("features", "in.fasta", {"descriptors": "embedding"}),
    "train": Feature("train", "in.fasta", _LEARNING),
    "evaluate": Feature("evaluate", "in.fasta", _LEARNING | {"folds": 5}),
}


def by_command(feature: Feature) -> tuple[float, float]:
    options = (f"--no-{k}" if v is False else f"--{k}={v}" for k, v in feature.options.items())
    output = {"train": "out.cellocate", "evaluate": "out"}.get(feature.verb, "out.tsv")
    return measure(*COMMAND, feature.verb, feature.input, *options, "--quiet", "-o", output)


def by_python(feature: Feature) -> tuple[float, float]:
    call = f"{feature.verb}({feature.input!r}, **{feature.options!r})"
    return measure(
        sys.executable, "-c", f"from {_IMPORTS[feature.verb]} import {feature.verb}; {call}"
    )


def by_web(feature: Feature, url: str, pid: int) -> tuple[float, float]:
    def ask(method: str, path: str, **options: object) -> urllib3.BaseHTTPResponse:
        answer = urllib3.request(method, f"{url}/api/jobs{path}", timeout=None, **options)
        if answer.status >= 400:
            sys.exit(answer.data.decode())
        return answer

    start = perf_counter()
    upload = {"files": (feature.input, Path(feature.input).read_bytes())}
    job = ask("POST", "", fields=upload).json()["id"]
    ask("GET", f"/{job}?wait=3600")
    ask("GET", f"/{job}/report" if "report" in feature.options else f"/{job}/table?format=tsv")
    seconds = perf_counter() - start
    ask("DELETE", f"/{job}")
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return seconds, int(peak) * 1024 / 1e9


class Sources(NamedTuple):
    """Each from the shortest to the longest; a structure counts by the size of its file."""

    sequences: list[str]
    structures: list[Path]


def write_labels(path: Path, sequences: Sequence[str]) -> None:
    basic = [(text.count("K") + text.count("R")) / len(text) for text in sequences]
    names, middle = ("cytoplasm", "nucleus"), median(basic)
    rows = (f"p{i}\t{text}\t{names[basic[i] > middle]}\n" for i, text in enumerate(sequences))
    path.write_text("id\tsequence\tlocation\n" + "".join(rows))


def write_set(sources: Sources, name: str, most: int, *, of_chains: bool) -> tuple[Path, int]:
    """A folder of inputs, and the number of sequences or structure files in it."""
    size, low, high = SETS[name]
    ordered = sources.structures if of_chains else sources.sequences
    band = ordered[int(low * len(ordered)) : max(int(high * len(ordered)), 1)]
    chosen = spread(band, min(size, most, len(band)))
    folder = Path(f"{name}-{len(chosen)}-{'chains' if of_chains else 'sequences'}")
    if not folder.exists():
        folder.mkdir()
        with chdir(folder):
            (_write_chains if of_chains else _write_sequences)(chosen)
    return folder, len(chosen)


def _write_sequences(sequences: Sequence[str]) -> None:
    Path("in.fasta").write_text("".join(f">p{i}\n{text}\n" for i, text in enumerate(sequences)))
    write_labels(Path("labels.tsv"), sequences)


def _write_chains(files: Sequence[Path]) -> None:
    Path("chains").mkdir()
    for file in files:
        shutil.copy(file, "chains")
    with tarfile.open("chains.tar", "w") as archive:
        archive.add("chains")
    records = (f">{p.id}\n{p.sequence}\n" for p in cellocate.read("chains"))
    Path("chains.fasta").write_text("".join(records))


def prepare(sources: Sources) -> None:
    """The whole proteome as a reference, and a user's model."""
    write_labels(Path("reference.tsv"), sources.sequences)
    folder, _ = write_set(sources, "proteome", 100, of_chains=False)
    with chdir(folder):
        by_command(FEATURES["train"])
    Path(folder, "out.cellocate").rename("own.cellocate")


def time_feature(name: str, sources: Sources, options: Namespace) -> dict[str, dict[str, object]]:
    feature, rows = FEATURES[name], {}
    most = min(options.proteome, int(dict(options.most).get(name, sys.maxsize)))
    of_chains = feature.input.startswith("chains")
    fewest = FEWEST_TO_LEARN_FROM if "labels" in feature.options else 1
    ways: dict[str, Callable[[Feature], tuple[float, float]]] = {
        "command": by_command,
        "python": by_python,
        "web": lambda feature: by_web(feature, *server),
    }
    ways = {key: ways[key] for key in options.through if key in feature.interfaces}
    with ExitStack() as stack:
        with chdir(write_set(sources, "proteome", fewest, of_chains=of_chains)[0]):
            if "web" in ways:
                server = stack.enter_context(serving(str(feature.options["model"])))
                ways["web"](feature)
            by_command(feature)  # fills the caches
        for each in options.sets:
            folder, count = write_set(sources, each, most, of_chains=of_chains)
            if count >= fewest:
                row = rows[each] = {"Proteins": count}
                for key, way in ways.items():
                    with chdir(folder):
                        seconds, gigabytes = way(feature)
                    row |= {f"{key}, s": f"{seconds:.2f}", f"{key}, GB": f"{gigabytes:.2f}"}
    return rows


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("fasta", type=Path, help="a proteome")
    parser.add_argument("structures", type=Path, help="a folder of files with one chain each")
    parser.add_argument(
        "--proteome", type=int, default=sys.maxsize, help="its size; by default, all"
    )
    parser.add_argument(
        "--most",
        nargs="+",
        default=[],
        type=lambda text: text.split("="),
        metavar="FEATURE=N",
        help="fewer proteins for a slow feature",
    )
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=FEATURES)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    options = parser.parse_args()
    if unknown := dict(options.most).keys() - FEATURES.keys():
        parser.error(f"no such feature: {', '.join(unknown)}")
    sequences = {p.sequence: None for p in cellocate.read(options.fasta) if not p.problem}
    files = (Path(file.path).resolve() for file in walk(str(options.structures)))
    sources = Sources(sorted(sequences, key=len), sorted(files, key=lambda x: x.stat().st_size))
    print(f"On {available_cpus()} cores")
    with TemporaryDirectory() as scratch, chdir(scratch):
        prepare(sources)
        for name in options.only:
            show(name, time_feature(name, sources, options))


if __name__ == "__main__":
    main()
