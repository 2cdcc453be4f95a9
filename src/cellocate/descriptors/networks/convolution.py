"""The layout of the convolutional networks, and a trained one in NumPy."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from cellocate.descriptors.networks.histograms import SHAPES

FEATURES = 500
KERNELS = {
    name: ((5, 5, channels, 20), (5, 5, 20, 50), (2, 2, 50, FEATURES))
    for name, (_, _, channels) in SHAPES.items()
}
"""For each image, the rows, columns, channels and maps of its network's three kernels."""
PADDING = {"angles": 1, "distances": 0}
"""Of the first block."""

ARRAYS: dict[str, tuple[int, ...]] = {
    **{f"{name}_mean": shape for name, shape in SHAPES.items()},
    **{
        f"{name}_{part}{number}": shape
        for name, kernels in KERNELS.items()
        for number, kernel in enumerate(kernels, start=1)
        for part, shape in (("kernel", kernel), ("bias", kernel[-1:]))
    },
}

_Floats = NDArray[np.float32]


def features(name: str, image: _Floats, arrays: Mapping[str, _Floats]) -> _Floats:
    """Shape (500,). The batch norms are part of the kernels and biases."""
    side, margin = len(image), PADDING[name]
    maps = np.zeros((side + 2 * margin, side + 2 * margin, image.shape[2]), np.float32)
    maps[margin : margin + side, margin : margin + side] = image - arrays[f"{name}_mean"]
    for number in (1, 2, 3):
        maps = _convolve(maps, arrays[f"{name}_kernel{number}"])
        maps = np.maximum(
            (maps if number == 3 else _pool(maps)) + arrays[f"{name}_bias{number}"], 0
        )
    return maps.ravel()


def _convolve(maps: _Floats, kernel: _Floats) -> _Floats:
    side = len(maps) - len(kernel) + 1
    patches = as_strided(
        maps, (side, side, len(kernel), *kernel.shape[1:3]), maps.strides[:2] + maps.strides
    )
    product = patches.reshape(side * side, -1) @ kernel.reshape(-1, kernel.shape[3])
    return product.reshape(side, side, -1)


def _pool(maps: _Floats) -> _Floats:
    even = len(maps) // 2 * 2
    rows = np.maximum(maps[:even:2], maps[1:even:2])
    return np.maximum(rows[:, :even:2], rows[:, 1:even:2])
