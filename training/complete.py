"""Add the ER-resident model and the structure fusion to the models that `training.train` made."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import pandas as pd

from cellocate.learning import model_file
from cellocate.prediction.models import SHIPPED_FOLDER, SUFFIX
from training import chain_data, data, options, residents
from training.chains import Chains
from training.designs import MODELS
from training.heads import Heads


def complete(
    file: Path,
    stack: list[Heads],
    dataset: data.Dataset,
    labels: pd.DataFrame,
    chains: pd.DataFrame,
    partitions: tuple[int, ...] = data.PARTITIONS,
) -> None:
    """Rewrite a model with both parts, which meet no other partition. Its heads stay the same."""
    model = model_file.load(file)
    solved = Chains(chains[chain_data.is_solved(chains)], stack)
    parts = {
        "residents": residents.fit(stack, dataset, labels, partitions)[0],
        "chains": solved.fit(partitions, model.calibration),
    }
    model_file.save(replace(model, **parts), file)


if __name__ == "__main__":
    parser = options.with_chains(options.parser(__doc__))
    parser.add_argument("--model", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--to", type=Path, default=SHIPPED_FOLDER, help="default: the package")
    given = parser.parse_args()
    dataset = data.load(given.data)
    labels = residents.load(given.data, dataset)
    chains = chain_data.load(given.data, given.index, given.chains, dataset, given.work)
    for name in given.model:
        stack = [Heads(design, dataset, given.work, given.device) for design in MODELS[name]]
        complete(given.to / f"{name}{SUFFIX}", stack, dataset, labels, chains)
        for left_out in data.PARTITIONS:
            file = options.fold_model(given.work, name, left_out)
            complete(file, stack, dataset, labels, chains, data.without(left_out))
