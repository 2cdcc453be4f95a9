"""The one door to PyTorch: an optional extra, on a device that the user names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cellocate.errors import InputError, MissingExtraError

if TYPE_CHECKING:
    import torch


def device_name(name: str) -> str:
    """`cpu`, `mps`, `cuda` or `cuda:N`, in lower case. It need not be on this machine."""
    if not re.fullmatch(r"cpu|mps|cuda(:[0-9]{1,3})?", name.lower()):
        raise InputError(
            f"unknown device {name!r}: choose from cpu, mps, cuda, cuda:0, cuda:1, ..."
        )
    return name.lower()


def torch_device(name: str, feature: str) -> torch.device:
    """The device of a `device_name`. Call it before importing what needs PyTorch.

    `feature` is what the errors say needs it, such as "training the cnn descriptor".
    """
    kind, _, number = device_name(name).partition(":")
    try:
        import torch
    except ImportError as error:
        raise MissingExtraError(feature, "torch") from error
    if kind == "mps" and not torch.backends.mps.is_available():
        raise InputError(f"cannot use the device {name} for {feature}: PyTorch finds no Apple GPU")
    if kind in ("cpu", "mps"):
        return torch.device(kind)
    if (index := int(number or 0)) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"cannot use the device {name} for {feature}: "
            f"PyTorch finds {count or 'no'} CUDA GPU{'' if count == 1 else 's'}"
        )
    return torch.device("cuda", index)


def training_device(name: str, feature: str) -> torch.device:
    """As `torch_device`, but the CPU for `mps`, on which only the encoder runs."""
    device = torch_device(name, feature)
    return torch_device("cpu", feature) if device.type == "mps" else device
