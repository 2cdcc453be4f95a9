"""`cellocate fetch`: get the encoders' weights ahead of time."""

from pathlib import Path
from typing import Annotated

import typer

from cellocate.cli import options
from cellocate.cli.progress import say

To = Annotated[
    Path | None,
    typer.Option(
        "--to",
        metavar="FOLDER",
        help="Save them here, to carry to a machine with no network and give to --weights.",
    ),
]


def fetch(model: options.Model = "fast", to: To = None) -> None:
    """Download and check a model's encoder now, instead of at the first prediction."""
    from cellocate.encoder import weights
    from cellocate.encoder.runtime import Encoder
    from cellocate.io.cache import cache_folder
    from cellocate.prediction import models

    views = models.views(models.load(model))
    if not views:
        say("this model needs no encoder")
    for view in views:
        checkpoint = view.checkpoint
        if to is None:
            Encoder(checkpoint, view.layers)
        else:
            weights.download(checkpoint, to)
        say(f"{checkpoint.name} is ready in {to or cache_folder()}")
