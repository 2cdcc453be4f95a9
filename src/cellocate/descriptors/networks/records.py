"""Remember several arrays under one key."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellocate.descriptors import memo


def recall_arrays(
    key: object, compute: Callable[[], Sequence[NDArray[Any]]]
) -> tuple[NDArray[Any], ...]:
    """As `memo.recall`, which keeps one array: here a record with a field for each."""

    def as_record() -> NDArray[Any]:
        arrays = tuple(compute())
        return np.array(arrays, [("", array.dtype, array.shape) for array in arrays])

    record = memo.recall(key, as_record)
    return tuple(record[name] for name in record.dtype.names or ())
