"""A trained model, and its file: a zip of JSON, arrays and ONNX graphs. Nothing in it is code."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from cellocate.compartments import COMPARTMENTS
from cellocate.encoder import esm
from cellocate.encoder.view import POOLS, View
from cellocate.encoder.windows import Windows
from cellocate.errors import ModelError
from cellocate.io.files import PathLike
from cellocate.io.output import open_output
from cellocate.learning import stored
from cellocate.learning.calibration import Calibration
from cellocate.learning.chain_fusion import ChainFusion
from cellocate.learning.residents import Residents, features
from cellocate.learning.ridge import Ridge

if TYPE_CHECKING:
    from cellocate.learning.localizer import Localizer

FORMAT = "cellocate-model"
VERSION = 2
MAX_BYTES = 2**30  # unpacked; the shipped models are a fiftieth of it
_DESCRIPTION = "model.json"


@dataclass(frozen=True)
class Head:
    """A network on an encoder's states."""

    view: View
    graph: bytes
    """ONNX: `states`, `distances` and `summary` to `logits`, `attention` and `residue_logits`."""


@dataclass(frozen=True)
class Model:
    """Heads whose logits, joined, are calibrated into a probability for each class."""

    classes: tuple[str, ...]
    heads: tuple[Head, ...]
    calibration: Calibration
    shortest: int
    """The length of the shortest whole protein it was trained on."""
    residents: Residents | None = None
    chains: ChainFusion | None = None


def save(model: Model | Localizer, path: PathLike) -> None:
    """Write the file, which takes its name only when complete."""
    with open_output(path) as stream:
        write(model, stream)


def write(model: Model | Localizer, stream: BinaryIO) -> None:
    """The same model always gives the same bytes."""
    files: dict[str, bytes] = {}
    if isinstance(model, Model):
        content = _describe(model, files)
    else:
        content = {"localizer": stored.dump(model, files)}
    description = json.dumps({"format": FORMAT, "version": VERSION, **content}, indent=1)
    files = {_DESCRIPTION: description.encode(), **files}
    if sum(map(len, files.values())) > MAX_BYTES:
        raise ModelError(f"the model is larger than the limit of {MAX_BYTES:,} bytes")
    with ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)


def _describe(model: Model, files: dict[str, bytes]) -> dict[str, Any]:
    graphs = {f"head-{number}.onnx": head for number, head in enumerate(model.heads, start=1)}
    files.update({name: head.graph for name, head in graphs.items()})
    return {
        "classes": model.classes,
        "shortest": model.shortest,
        "heads": [
            {
                "graph": name,
                "encoder": head.view.checkpoint.name,
                "encoder_sha256": head.view.checkpoint.sha256,
                "layers": head.view.layers,
                "windows": asdict(head.view.windows),
            }
            for name, head in graphs.items()
        ],
        "calibration": {name: x.tolist() for name, x in asdict(model.calibration).items()},
        "residents": model.residents and stored.dump(asdict(model.residents), files),
        "chains": model.chains and stored.dump(asdict(model.chains), files),
    }


def load(
    path: PathLike, *, device: str = "cpu", weights: PathLike | None = None
) -> Model | Localizer:
    """Read a model. Raises ModelError if the file is damaged, foreign or from a later release.

    `device` and `weights` go to the parts of a user's model that take them.
    """
    try:
        with ZipFile(Path(path)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ModelError(f"it unpacks to more than {MAX_BYTES:,} bytes")
            description = json.loads(archive.read(_DESCRIPTION))
            _check_format(description)
            if "localizer" not in description:
                return _model(description, archive)
            if description["localizer"]["estimator"] != "localizer":
                raise ValueError("it holds only a part of one")
            local = {"device": device, "weights": weights}
            localizer: Localizer = stored.restore(description["localizer"], archive.read, local)
            localizer.check_parts()
            return localizer
    except ModelError as error:
        raise ModelError(f"cannot use the model {path}: {error}") from None
    except Exception as error:  # a damaged zip, or JSON of another shape, can raise nearly anything
        raise ModelError(f"{path} is damaged or is not a cellocate model ({error})") from error


def _check_format(description: Any) -> None:
    if description["format"] != FORMAT:
        raise ValueError(f"its format is {description['format']!r}")
    if description["version"] > VERSION:
        raise ModelError(
            f"its format is version {description['version']}, and this release reads up to "
            f"{VERSION}: upgrade cellocate"
        )


def _model(description: Any, archive: ZipFile) -> Model:
    classes = tuple(description["classes"])
    heads = tuple(Head(_view(head), archive.read(head["graph"])) for head in description["heads"])
    arrays = {name: np.array(x, float) for name, x in dict(description["calibration"]).items()}
    calibration = Calibration(**arrays)
    count = len(classes)
    shapes = calibration.weights.shape, calibration.intercepts.shape, calibration.thresholds.shape
    if shapes != ((len(heads), count), (count,), (count,)):
        raise ValueError("its calibration does not fit its heads and classes")
    model = Model(classes, heads, calibration, int(description["shortest"]))
    # Version 1 has neither.
    if found := stored.restore(description.get("residents"), archive.read):
        model = replace(model, residents=Residents(**found))
    if found := stored.restore(description.get("chains"), archive.read):
        ridges = {name: Ridge(**found[name]) for name in ("family", "structure")}
        model = replace(model, chains=ChainFusion(**found | ridges))
    _try_parts(model)
    return model


def _try_parts(model: Model) -> None:
    """Arrays of the wrong shape raise here, and not in the middle of a run."""
    pools = np.zeros((len(POOLS), model.heads[0].view.width))
    if model.residents:
        model.residents.probabilities(features(pools[None], ["M"]))
    if model.chains:
        for shape in (None, model.chains.structure.centre[None]):
            model.chains.chain(np.zeros((1, len(COMPARTMENTS))), pools[:1], shape)


def _view(head: Any) -> View:
    checkpoint = esm.stored_checkpoint(head["encoder"], head["encoder_sha256"])
    return View(checkpoint, tuple(head["layers"]), Windows(**head["windows"]))
