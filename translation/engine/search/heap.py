"""A best-first queue for kernels: a binary heap in an int64 array, whose size the caller keeps.

An entry packs a float32 score above a non-negative int32 item, so that one integer comparison orders two
entries. Among equal scores the higher item comes first.
"""

import numpy as np
from numba import int64

from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import step

LOW_BITS = 0x7FFFFFFF


@step(_nrt=False)
def entry(score: float, item: int) -> int:
    """Pack a score and an item, for `push`."""
    bits = int64(np.float32(score).view(np.int32))
    if_negative = bits >> 31  # all ones or all zeros
    ordered = bits ^ (if_negative & LOW_BITS)  # negative floats order backwards as integers
    return (ordered << 32) | item


@step(_nrt=False)
def item_of(packed: int) -> int:
    return packed & LOW_BITS


@step(_nrt=False)
def push(heap: Array, size: int, packed: int) -> None:
    """Add an entry to a heap that holds `size` entries and has room for one more."""
    hole = size
    while hole > 0:
        parent = (hole - 1) >> 1
        if heap[parent] >= packed:
            break
        heap[hole], hole = heap[parent], parent
    heap[hole] = packed


@step(_nrt=False)
def pop(heap: Array, size: int) -> int:
    """Remove the best of `size` entries, at least one, and return its item."""
    best = heap[0]
    size -= 1
    hole, child = 0, 1
    while child < size:  # the hole sinks to a leaf with no branch on the scores, which would be unpredictable
        child += heap[child + 1] > heap[child]
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    push(heap, hole, heap[size])
    return item_of(best)
