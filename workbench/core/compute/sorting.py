"""Sorting and numbering integers.

NumPy sorts values many times faster than `argsort` orders them, above all once they outgrow the cache.
So each key is packed with its index, and sorted as a value.
"""

from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array


class Numbering(NamedTuple):
    examples: Array  # of each distinct item: its last index
    numbers: Array  # of each index
    counts: Array  # of each distinct item


def stable_order(keys: Array) -> Array:
    """What a stable `argsort` gives. A key too wide to pack is taken in pieces, the lowest first."""
    keys = _from_zero(keys)
    piece = 64 - len(keys).bit_length()
    order = _order_by_low_bits(keys)
    for shift in range(piece, int(keys.max(initial=0)).bit_length(), piece):
        order = order[_order_by_low_bits(keys[order] >> shift)]
    return order


def pair_keys(first: Array, second: Array) -> Array:
    """Small keys that sort as the pairs do. The two ranges must fit in 63 bits together."""
    keys, second = _from_zero(first), _from_zero(second)
    keys *= second.max(initial=0) + 1
    keys += second
    return keys


def number_pairs(first: Array, second: Array) -> Numbering:
    """Number the distinct pairs in ascending order."""
    keys = pair_keys(first, second)
    order = stable_order(keys)
    lasts = np.flatnonzero(np.diff(keys[order], append=-1) != 0)
    counts = np.diff(lasts, prepend=-1)
    keys[order] = np.arange(len(counts)).repeat(counts)  # the keys' memory now holds the numbers
    return Numbering(order[lasts], keys, counts)


def _from_zero(values: Array) -> Array:
    return np.subtract(values, values.min() if len(values) else 0, dtype=np.int64)


def _order_by_low_bits(keys: Array) -> Array:
    """By as many bits as fit beside an index."""
    index_bits = len(keys).bit_length()
    packed = keys.view(np.uint64) << index_bits
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed.view(np.int64)
