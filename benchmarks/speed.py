"""Time `predict` beside two baselines, in one run. Run it on idle cores.

(a) ESM-2 650M in fp32 through transformers, on up to 1,022 residues: a stand-in for DeepLoc 2
    "Fast", whose encoder is that size.
(b) The model's own encoder, with the same layers and residues, through transformers.
"""

from __future__ import annotations

import json
import statistics
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import cellocate
from benchmarks.meter import measure
from benchmarks.tables import show
from cellocate.encoder import esm
from cellocate.encoder.runtime import Encoder
from cellocate.encoder.view import View
from cellocate.parallel import Item, available_cpus, map_ordered
from cellocate.prediction import SHIPPED_MODELS, models

PROTEOME_FILE = "yeast_proteome.fasta.gz"
BASELINE_SAMPLE, ENCODER_SAMPLE = 24, 100
COMMAND = (sys.executable, "-m", "cellocate")


def spread(ordered: Sequence[Item], size: int) -> list[Item]:
    """The middle item of each of `size` equal bands."""
    return [ordered[int((band + 0.5) * len(ordered) / size)] for band in range(size)]


def stratified(sequences: Sequence[str], size: int) -> list[str]:
    """Proteins that are spread evenly over the lengths."""
    return spread(sorted(sequences, key=len), size)


def rate(function: Callable[[str], object], sequences: Sequence[str], workers: int) -> float:
    """Proteins a second, after one to warm up."""
    function(sequences[0])
    start = perf_counter()
    for _ in map_ordered(function, sequences[::-1], cpus=workers):
        pass
    return len(sequences) / (perf_counter() - start)


def transformers_rate(checkpoint: esm.Checkpoint, depth: int, sequences: Sequence[str]) -> float:
    """The better of two ways to use the cores: all on one protein, or a protein each."""
    import torch
    from transformers import EsmModel

    model = EsmModel.from_pretrained(
        checkpoint.repository, revision=checkpoint.revision, add_pooling_layer=False
    )
    model.encoder.layer = model.encoder.layer[:depth]

    def embed(threads: int, sequence: str) -> None:
        torch.set_num_threads(threads)
        with torch.inference_mode():
            model(torch.from_numpy(esm.tokenize(sequence))[None])

    cpus = available_cpus()
    return max(rate(partial(embed, cpus // n), sequences, n) for n in {1, cpus})


def compare_encoders(view: View, sequences: Sequence[str]) -> dict[str, object]:
    excerpts = [view.excerpt(sequence)[0] for sequence in sequences]
    ours = rate(Encoder(view.checkpoint, view.layers).embed, excerpts, available_cpus())
    theirs = transformers_rate(view.checkpoint, max(view.layers), excerpts)
    return {"Ours": f"{ours:.1f}", "(b)": f"{theirs:.2f}", "Ratio": f"{ours / theirs:.1f}"}


def time_model(model: str, sequences: Sequence[str], scratch: Path) -> dict[str, tuple]:
    """For each job: how many proteins, seconds and gigabytes."""

    def fasta(some: Sequence[str]) -> Path:
        file = scratch / f"{len(some)}.fasta"
        file.write_text("".join(f">{number}\n{text}\n" for number, text in enumerate(some)))
        return file

    predict = (*COMMAND, "predict", "--model", model, "--quiet", "-o", scratch / "out.tsv")
    script = f"import cellocate, sys; cellocate.predict(sys.argv[1], model={model!r})"
    empty = {name: str(scratch / model / name) for name in ("HF_HUB_CACHE", "CELLOCATE_CACHE")}
    warm = partial(measure, **empty)
    one, hundred = fasta(stratified(sequences, 1)), fasta(stratified(sequences, 100))
    return {
        "command, first run": (len(sequences), *measure(*predict, fasta(sequences), **empty)),
        "command, 100": (100, *warm(*predict, hundred)),
        "command, one": (1, *statistics.median_low(warm(*predict, one) for _ in range(5))),
        "Python, 100": (100, *warm(sys.executable, "-c", script, hundred)),
        "Python, one": (1, *warm(sys.executable, "-c", script, one)),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder of {PROTEOME_FILE}")
    parser.add_argument("work", type=Path, help="a folder for the figures that the plots use")
    parser.add_argument("--model", nargs="+", default=SHIPPED_MODELS)
    parser.add_argument("--sample", type=int, help="proteins for `accurate`; by default, all")
    arguments = parser.parse_args()
    proteome = [protein.sequence for protein in cellocate.read(arguments.data / PROTEOME_FILE)]

    cut = [text[: esm.MAX_RESIDUES] for text in stratified(proteome, BASELINE_SAMPLE)]
    rates = {"stand-in": transformers_rate(esm.ESM2_650M, 33, cut)}
    jobs = {"(a) stand-in": {"Proteins": len(cut), "A second": rates["stand-in"]}}
    encoders = {}
    for model in arguments.model:
        sampled = arguments.sample and model == "accurate"
        sequences = stratified(proteome, arguments.sample) if sampled else proteome
        with TemporaryDirectory() as scratch:
            timings = time_model(model, sequences, Path(scratch))
        for job, (count, seconds, gigabytes) in timings.items():
            rates.setdefault(model, count / seconds)
            jobs[f"{model}, {job}"] = {
                "Proteins": count,
                "A second": f"{count / seconds:.1f}",
                "Times (a)": f"{count / seconds / rates['stand-in']:.1f}",
                "Seconds": f"{seconds:.1f}",
                "Peak GB": f"{gigabytes:.2f}",
            }
        view = models.load(model).heads[-1].view
        size = ENCODER_SAMPLE if model == "fast" else BASELINE_SAMPLE // 2
        encoders[view.checkpoint.name] = compare_encoders(view, stratified(proteome, size))
    jobs["--help"] = {"Seconds": statistics.median(measure(*COMMAND, "-h")[0] for _ in range(5))}
    show(f"On {available_cpus()} cores", jobs)
    show("Encoder alone, proteins a second", encoders)
    arguments.work.mkdir(parents=True, exist_ok=True)
    (arguments.work / "speed.json").write_text(json.dumps(rates))


if __name__ == "__main__":
    main()
