"""Finding every occurrence of a phrase pair that is consistent with the links, with its orientations."""

import numpy as np
from numba import int64

from translation.engine.phrases.lexical import LinkedSide
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

MONOTONE, SWAP, DISCONTINUOUS = range(3)

OCCURRENCE = np.dtype(
    [
        ("source", np.int32),  # where the phrases start in the whole text
        ("target", np.int32),
        ("target_length", np.uint8),
        ("backward", np.uint8),  # orientation towards the target words before it
        ("forward", np.uint8),  # and towards those after it
    ],
    align=True,
)


def extract(source: LinkedSide, target: LinkedSide, starts: Array, length: int, longest: int) -> Array:
    """The occurrences of `length` source words from these `starts` on, with up to `longest` target words.

    The starts must ascend, and the words must not cross the end of a sentence.
    """
    room = 2 * len(starts)
    while True:
        found = np.empty(room, OCCURRENCE)
        room = _extract(source, target, starts, length, longest, found)
        if room <= len(found):
            return found[:room]


@kernel(_nrt=False)
def _extract(
    source: LinkedSide, target: LinkedSide, starts: Array, length: int, longest: int, found: Array
) -> int:
    """Count the occurrences, and write those that fit. A target phrase may take in unlinked neighbours."""
    count, pair = 0, int64(0)
    for start in starts:
        while source.sentences[pair + 1] <= start:
            pair += 1
        low, high = _tight_target(source, target, start, start + length)
        if low >= high:
            continue
        for first in range(low, max(target.sentences[pair], high - longest) - 1, -1):
            if target.offsets[first] != target.offsets[low]:
                break
            for stop in range(high, min(target.sentences[pair + 1], first + longest) + 1):
                if target.offsets[stop] != target.offsets[high]:
                    break
                if count < len(found):
                    new = found[count]
                    new["source"], new["target"], new["target_length"] = start, first, stop - first
                    new["backward"] = _orientation(source, target, pair, first - 1, start - 1, start + length)
                    new["forward"] = _orientation(source, target, pair, stop, start + length, start - 1)
                count += 1
    return count


@step(_nrt=False, forceinline=True)
def _tight_target(source: LinkedSide, target: LinkedSide, start: int, stop: int) -> tuple[int, int]:
    """The target span linked to a source span. It is empty if there is none, or if it links elsewhere too."""
    low, high = len(target.offsets), 0
    for link in range(source.offsets[start], source.offsets[stop]):
        low, high = min(low, source.partners[link]), max(high, source.partners[link] + 1)
    links = source.offsets[stop] - source.offsets[start]
    if links > 0 and target.offsets[high] - target.offsets[low] == links:
        return low, high
    return high, high


@step(_nrt=False, forceinline=True)
def _orientation(source: LinkedSide, target: LinkedSide, pair: int, word: int, near: int, far: int) -> int:
    """Whether the target `word` beside a phrase is linked to the source word on the same side or the other.

    The two corners just outside the sentence pair count as links.
    """
    if not target.sentences[pair] <= word < target.sentences[pair + 1]:
        return DISCONTINUOUS if source.sentences[pair] <= near < source.sentences[pair + 1] else MONOTONE
    monotone = swapped = False
    for link in range(target.offsets[word], target.offsets[word + 1]):
        monotone |= target.partners[link] == near
        swapped |= target.partners[link] == far
    if monotone == swapped:
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAP
