"""Add the ER-resident model and the structure fusion to the models that `training.train` made.

Both are learned with `fast`. They read the first head's states, which all shipped models share.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from cellocate.learning import model_file
from cellocate.prediction import SHIPPED_MODELS
from cellocate.prediction.models import SHIPPED_FOLDER, SUFFIX
from training import chain_data, chains, options, residents

if __name__ == "__main__":
    parser = options.with_chains(options.parser(__doc__))
    parser.add_argument("--to", type=Path, default=SHIPPED_FOLDER, help="default: the package")
    given = parser.parse_args()
    fast = model_file.load(given.to / f"fast{SUFFIX}")
    table = chain_data.load(given.data, given.index, given.chains, given.work)
    parts = {
        "residents": residents.Trainer(residents.load(given.data), fast, given.work).fit(),
        "chains": chains.Trainer(table, fast, given.work).fit(),
    }
    for file in (given.to / f"{name}{SUFFIX}" for name in SHIPPED_MODELS):
        model = model_file.load(file)
        assert model.heads[0].view == fast.heads[0].view
        model_file.save(replace(model, **parts), file)
