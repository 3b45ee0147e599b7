"""From occurrences to an entry for each distinct phrase pair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import int64

from translation.engine.phrases.lexical import LinkedSide, ScoredSides
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

# Each side is named by an occurrence with the pair's commonest inner links, as that side sees them.
ENTRY = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),
        ("tally", np.int32),  # the row of orientation counts
        ("source_length", np.uint8),
        ("target_length", np.uint8),
        ("first_link", np.uint8),  # the word of the source phrase that the first link of `target` leads to
    ],
    align=True,
)

# A tally counts a pair's monotone, swapped and discontinuous occurrences: backward, then forward. Most pairs
# occur once, and share these nine, at row 3 * backward + forward.
SINGLE_TALLIES = np.hstack((np.eye(3).repeat(3, axis=0), np.tile(np.eye(3), (3, 1)))).astype(np.int32)


class _Variants(NamedTuple):
    """The different inner links of one phrase pair: an occurrence of each, and how many there are."""

    sources: Array
    targets: Array
    counts: Array


def count_pairs(occurrences: Array, groups: Array, sides: ScoredSides, entries: Array) -> Array:
    """Complete the entries of the pairs that occur as `occurrences[groups[i]:groups[i + 1]]`.

    The entries must hold their source length. Returns their tallies, after SINGLE_TALLIES.
    """
    counts = np.diff(groups)
    tallies = np.vstack((SINGLE_TALLIES, np.zeros((np.count_nonzero(counts > 1), 6), np.int32)))
    variants = _Variants(*np.empty((3, counts.max(initial=0)), np.int64))
    _count_pairs(occurrences, groups, sides, variants, entries, tallies)
    return tallies


def join_tallies(entries: Sequence[Array], tallies: Sequence[Array]) -> Array:
    """Make one array of several results of `count_pairs`, and point their entries to it."""
    shared, shift = len(SINGLE_TALLIES), 0
    for part, own in zip(entries, tallies, strict=True):
        part["tally"] += shift * (part["tally"] >= shared)
        shift += len(own) - shared
    return np.vstack((SINGLE_TALLIES, *(own[shared:] for own in tallies)))


@kernel(_nrt=False)
def _count_pairs(
    occurrences: Array, groups: Array, sides: ScoredSides, variants: _Variants, entries: Array, tallies: Array
) -> None:
    next_tally = len(SINGLE_TALLIES)
    for pair in range(len(entries)):
        entry, first = entries[pair], occurrences[groups[pair]]
        entry["target_length"] = first["target_length"]
        entry["tally"] = 3 * first["backward"] + first["forward"]
        if groups[pair + 1] - groups[pair] > 1:
            entry["tally"] = next_tally
            for index in range(groups[pair], groups[pair + 1]):
                tallies[next_tally, occurrences[index]["backward"]] += 1
                tallies[next_tally, 3 + occurrences[index]["forward"]] += 1
            next_tally += 1
        kinds = _list_variants(occurrences[groups[pair] : groups[pair + 1]], sides.target, variants)
        sources, targets, counts = variants.sources, variants.targets, variants.counts[:kinds]
        direct = _commonest(sides.target, targets, sources, counts, entry["target_length"])
        inverse = _commonest(sides.source, sources, targets, counts, entry["source_length"])
        entry["source"], entry["target"] = sources[inverse], targets[direct]
        entry["first_link"] = sides.target.partners[sides.target.offsets[targets[direct]]] - sources[direct]


@step(_nrt=False, forceinline=True)
def _list_variants(occurrences: Array, target: LinkedSide, variants: _Variants) -> int:
    """Fill `variants` from one pair's occurrences, and give their number.

    Each occurrence is written after the known variants, and stays there only if it equals none of them.
    """
    kinds = 0
    for index in range(len(occurrences)):
        new = occurrences[index]
        variants.sources[kinds], variants.targets[kinds] = new["source"], new["target"]
        variants.counts[kinds] = 0
        same = int64(0)
        while same < kinds and _compare(
            target, variants.targets, variants.sources, same, kinds, new["target_length"]
        ):
            same += 1
        variants.counts[same] += 1
        kinds += same == kinds
    return kinds


@step(_nrt=False, forceinline=True)
def _commonest(side: LinkedSide, own: Array, other: Array, counts: Array, length: int) -> int:
    """The most frequent variant. Ties go to the greatest, as in Moses."""
    best = int64(0)
    for kind in range(1, len(counts)):
        if counts[kind] > counts[best] or (
            counts[kind] == counts[best] and _compare(side, own, other, kind, best, length) > 0
        ):
            best = kind
    return best


@step(_nrt=False)
def _compare(side: LinkedSide, own: Array, other: Array, a: int, b: int, length: int) -> int:
    """The order of two variants as lists, word by word, of lists of linked positions; 0 if they are equal."""
    for offset in range(length):
        first_a, first_b = side.offsets[own[a] + offset], side.offsets[own[b] + offset]
        links_a, links_b = (
            side.offsets[own[a] + offset + 1] - first_a,
            side.offsets[own[b] + offset + 1] - first_b,
        )
        for link in range(min(links_a, links_b)):
            order = (side.partners[first_a + link] - other[a]) - (side.partners[first_b + link] - other[b])
            if order:
                return order
        if links_a != links_b:
            return links_a - links_b
    return 0
