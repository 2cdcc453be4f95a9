import json
import random
from zipfile import ZipFile

import pytest

from cellocate.errors import ModelError
from cellocate.learning import model_file
from cellocate.prediction.predictor import Predictor


def edit(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    description = json.loads(members["model.json"])
    change(description)
    with ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(description)}).items():
            archive.writestr(name, content)


def test_a_reloaded_model_is_saved_as_the_same_bytes(tiny_model, tmp_path):
    model_file.save(model_file.load(tiny_model), tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == tiny_model.read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.update(version=3), "version 3.*upgrade"),
        (lambda x: x.update(format="other"), "not a cellocate model"),
        (lambda x: x.pop("classes"), "damaged"),
        (lambda x: x["heads"].pop(), "calibration does not fit"),
        (lambda x: x["heads"][0].update(encoder_sha256="0"), "does not know its encoder"),
        (lambda x: x["heads"][0].update(graph="model.json"), "network does not load"),
        (lambda x: x["classes"].reverse(), "not the compartments"),
    ],
)
def test_a_foreign_or_newer_model_is_refused(tiny_model, change, message):
    edit(tiny_model, change)
    with pytest.raises(ModelError, match=message):
        Predictor(tiny_model)


def test_a_damaged_file_is_refused_or_unchanged(tiny_model):
    whole = tiny_model.read_bytes()
    generator = random.Random(0)
    places = [
        *range(60),
        *range(len(whole) - 220, len(whole)),
        *generator.sample(range(len(whole)), 30),
    ]
    for place in places:
        flipped = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        for damaged in (flipped, whole[:place]):
            tiny_model.write_bytes(damaged)
            try:
                model = model_file.load(tiny_model)
            except ModelError:
                continue
            model_file.save(model, tiny_model)
            assert tiny_model.read_bytes() == whole
