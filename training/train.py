"""Train the shipped models, and the same models without each partition for cross-validation.

Stop it at any time: the same command goes on where it was.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cellocate.compartments import CLASSES
from cellocate.learning import model_file
from cellocate.learning.calibration import Calibration
from cellocate.prediction.models import SHIPPED_FOLDER, SUFFIX
from training import data, options
from training.designs import MODELS
from training.heads import Design, Heads


def train(
    models: dict[str, tuple[Design, ...]], dataset: data.Dataset, work: Path, device: str, to: Path
) -> None:
    """Write each model to `to`, and its five test versions to `work`."""
    to.mkdir(parents=True, exist_ok=True)
    for name, designs in models.items():
        stack = [Heads(design, dataset, work, device) for design in designs]
        model_file.save(assemble(stack, dataset, data.PARTITIONS), to / f"{name}{SUFFIX}")
        for left_out in data.PARTITIONS:
            model = assemble(stack, dataset, data.without(left_out))
            model_file.save(model, options.fold_model(work, name, left_out))


def assemble(
    stack: Sequence[Heads], dataset: data.Dataset, partitions: tuple[int, ...]
) -> model_file.Model:
    """A model whose heads, calibration and thresholds have met no other partition."""
    rows = dataset.rows(partitions)
    logits = np.stack([heads.out_of_fold(partitions)[0, rows] for heads in stack], axis=1)
    return model_file.Model(
        CLASSES,
        tuple(model_file.Head(heads.design.view, heads.graph(partitions)) for heads in stack),
        Calibration.fit(logits, dataset.targets.to_numpy()[rows]),
        shortest=int(dataset.table["Sequence"].iloc[rows].str.len().min()),
    )


if __name__ == "__main__":
    parser = options.parser(__doc__)
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--model", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--to", type=Path, default=SHIPPED_FOLDER, help="default: the package")
    arguments = parser.parse_args()
    chosen = {name: MODELS[name] for name in arguments.model}
    train(chosen, data.load(arguments.data), arguments.work, arguments.device, arguments.to)
