"""The one door to PyTorch: an optional extra, on a device that the user names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cellocate.errors import InputError, MissingExtraError

if TYPE_CHECKING:
    import torch


def torch_device(name: str, feature: str) -> torch.device:
    """The device `cpu`, `cuda` or `cuda:N`. Call it before importing anything that needs PyTorch.

    `feature` is what the errors say needs it, such as "training the cnn descriptor".
    """
    if not (parts := re.fullmatch(r"cpu|cuda(?::([0-9]{1,3}))?", name.lower())):
        raise InputError(f"unknown device {name!r}: choose from cpu, cuda, cuda:0, cuda:1, ...")
    try:
        import torch
    except ImportError as error:
        raise MissingExtraError(feature, "torch") from error
    if parts[0] == "cpu":
        return torch.device("cpu")
    if (index := int(parts[1] or 0)) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"cannot use the device {name} for {feature}: "
            f"PyTorch finds {count or 'no'} CUDA GPU{'' if count == 1 else 's'}"
        )
    return torch.device("cuda", index)
