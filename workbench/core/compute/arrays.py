"""Array types, and ragged arrays: one flat array of items, with row `r` at `offsets[r]:offsets[r + 1]`."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def offsets_of(lengths: ArrayLike) -> Array:
    """The int64 offsets of rows with these lengths."""
    return np.concatenate((np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)))


def row_numbers(offsets: Array) -> Array:
    """The row of each item."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def select_rows(offsets: Array, rows: ArrayLike) -> tuple[Array, Array]:
    """The item indices and new offsets that keep these rows, in this order."""
    chosen = np.asarray(rows, np.int64)
    lengths = offsets[chosen + 1] - offsets[chosen]
    kept = offsets_of(lengths)
    return np.arange(kept[-1]) + np.repeat(offsets[chosen] - kept[:-1], lengths), kept


def digest(*arrays: Array) -> str:
    """A hash of the arrays' contents."""
    state = hashlib.sha256()
    for array in arrays:
        state.update(f"{array.dtype}{array.shape}".encode())
        state.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return state.hexdigest()
