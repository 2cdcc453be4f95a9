"""Find a model by name or path."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from cellocate.compartments import CLASSES
from cellocate.encoder.view import View
from cellocate.errors import InputError, ModelError
from cellocate.io.files import PathLike
from cellocate.learning import model_file
from cellocate.prediction import SHIPPED_MODELS

if TYPE_CHECKING:
    from cellocate.learning.localizer import Localizer

SHIPPED_FOLDER = Path(__file__).parents[1] / "models"
SUFFIX = ".cellocate"


def locate(model: PathLike) -> Path:
    """The file of one of SHIPPED_MODELS, or of a user's model."""
    if isinstance(model, str) and model.lower() in SHIPPED_MODELS:
        model = SHIPPED_FOLDER / f"{model.lower()}{SUFFIX}"
    if not Path(model).is_file():
        raise InputError(f"no model {model}: give {', '.join(SHIPPED_MODELS)} or a model file")
    return Path(model)


def load(
    model: PathLike, *, device: str = "cpu", weights: PathLike | None = None
) -> model_file.Model | Localizer:
    loaded = model_file.load(locate(model), device=device, weights=weights)
    if isinstance(loaded, model_file.Model) and loaded.classes != CLASSES:
        raise ModelError(f"cannot use the model {model}: its classes are not the compartments")
    return loaded


def views(model: model_file.Model | Localizer) -> list[View]:
    """What each part of the model that needs an encoder reads."""
    if isinstance(model, model_file.Model):
        return [head.view for head in model.heads]
    parts = [*model.descriptors_.values(), *(classifier for _, classifier in model.members_)]
    return [part.view for part in parts if hasattr(part, "view")]
