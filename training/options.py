"""The arguments that the training commands share."""

from argparse import ArgumentParser
from pathlib import Path

from training.data import PROTEINS_FILE, SIGNALS_FILE


def parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=f"the folder of {PROTEINS_FILE} and {SIGNALS_FILE}")
    parser.add_argument("work", type=Path, help="a folder for work that a later run can resume")
    return parser


def with_chains(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("index", type=Path, help="the table of chains and their locations")
    parser.add_argument("chains", type=Path, help="a folder with a PDB file for each of its rows")
    return parser


def fold_model(work: Path, name: str, left_out: int) -> Path:
    """Where training leaves the model that never saw one partition."""
    return work / f"{name}-without-{left_out}.cellocate"
