"""Each link as one sortable integer, which turns set operations on links into array operations."""

import numpy as np

from alignment.engine.links import Links
from workbench.core.compute.arrays import Array, offsets_of

POSITION_BITS = 16
POSITIONS = 1 << POSITION_BITS  # more than the tokens of the longest line that can be read
LAST_POSITION = POSITIONS - 1  # as a mask, the bits of one position


def pack(rows: Array, major: Array, minor: Array) -> Array:
    """Keys that sort by row, then by the major position, then by the minor one.

    The row is in the high 32 bits, and each position in 16 below. The major one is usually the source's.
    """
    return (rows.astype(np.int64) << (2 * POSITION_BITS)) | (major.astype(np.int64) << POSITION_BITS) | minor


def unpack(keys: Array) -> tuple[Array, Array, Array]:
    """The rows, major positions and minor positions of keys."""
    major, minor = (keys >> POSITION_BITS) & LAST_POSITION, keys & LAST_POSITION
    return keys >> (2 * POSITION_BITS), major.astype(np.int32), minor.astype(np.int32)


def keys_of(links: Links) -> Array:
    """The links' keys, which ascend."""
    return pack(links.rows, links.source, links.target)


def links_of(keys: Array, pairs: int, sure: Array | None = None, confidence: Array | None = None) -> Links:
    """The links with these keys, which must ascend without repeats. They are Sure unless told otherwise."""
    rows, source, target = unpack(keys)
    sure = np.ones(len(keys), bool) if sure is None else sure
    return Links(offsets_of(np.bincount(rows, minlength=pairs)), source, target, sure, confidence)


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.diff(keys, prepend=-1))


def found_in(keys: Array, ascending: Array) -> Array:
    """Which keys are among the ascending ones."""
    return np.append(ascending, -1)[np.searchsorted(ascending, keys)] == keys
