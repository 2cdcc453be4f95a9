from pathlib import Path

import pytest
from sklearn.base import BaseEstimator

from cellocate.descriptors.sequence.pseaac import PseAAC
from cellocate.descriptors.settings import apply_settings, configure, parse_settings
from cellocate.errors import InputError


class Part(BaseEstimator):
    def __init__(self, c: float | tuple[float, ...] | None = 1, device: str = "cpu", weights=None):
        self.c, self.device, self.weights = c, device, weights


def applied(*texts):
    parts = {"pseaac": PseAAC(), "my-part": Part()}
    apply_settings(parse_settings(texts), parts)
    return parts["pseaac"].get_params() | parts["my-part"].get_params()


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        (" PseAAC.Lambda = 8 ", "lags", 8),
        ("pseaac.ω=5e-2", "omega", 0.05),
        ("pseaac.cross=False", "cross", False),
        ("my_part.C=1, 2.5", "c", (1, 2.5)),
        ("my-part.c=none", "c", None),
    ],
)
def test_values_are_read_as_typed(text, name, value):
    assert applied(text)[name] == value


def test_the_later_setting_holds():
    assert applied("pseaac.lambda=3", "pseaac.lags=4")["lags"] == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k=1", "PART.NAME=VALUE"),
        ("pseaac.k=", "PART.NAME=VALUE"),
        ("pseaac.k=1,pseaac.omega=0.1", "takes one"),
        ("gauss.k=1", "uses only pseaac, my-part"),
        ("pseaac.w=1", "no parameter 'w': it has cross, k, lags, omega"),
        ("pseaac.k=0,1", "must be a number"),
        ("pseaac.k=nan", "must be a number"),
        ("pseaac.lambda=2.5", "must be a whole number"),
        ("pseaac.cross=off", "must be true or false"),
        ("my-part.c=1,x", "must be a number or a list with commas or none"),
        ("my-part.device=cuda", "give --device"),
    ],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        applied(text)


def test_device_and_weights_go_only_where_they_are_taken():
    parts = {"pseaac": PseAAC(), "my-part": Part()}
    configure(parts, device="cuda", weights=Path("here"))
    assert (parts["my-part"].device, parts["my-part"].weights) == ("cuda", Path("here"))
    assert vars(parts["pseaac"]) == vars(PseAAC())
