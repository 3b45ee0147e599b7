"""Where a label on the source's words belongs among the target's."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus

NOBODY = -1  # in place of a token

# What a target word adds to a span that takes it in. So a span bridges a few unlinked words, or one that
# belongs elsewhere, but does not stretch across the sentence after a stray link.
LINKED_INSIDE, UNLINKED, LINKED_OUTSIDE = 4, -1, -4


class LabelledSpan(NamedTuple):
    start: int
    end: int  # exclusive
    label: str


def carry_spans(
    spans: Sequence[LabelledSpan], links: Links, row: int, target_length: int
) -> list[LabelledSpan]:
    """One pair's spans on its target, in order. Each stays in one piece, and no two overlap.

    A span is lost if none of its words is linked, or if better linked spans take all their partners.
    Possible links count only for a span that has no Sure one.
    """
    own = slice(links.offsets[row], links.offsets[row + 1])
    source, target, sure = links.source[own].tolist(), links.target[own].tolist(), links.sure[own].tolist()
    gains = [UNLINKED] * target_length
    for word in compress(target, sure):
        gains[word] = LINKED_OUTSIDE
    partners = []
    for span in spans:
        inside = slice(bisect_left(source, span.start), bisect_left(source, span.end))
        partners.append(set(compress(target[inside], sure[inside])) or set(target[inside]))
    carried: list[LabelledSpan] = []
    taken: set[int] = set()
    for number in sorted(range(len(spans)), key=lambda number: -len(partners[number])):
        if free := partners[number] - taken:
            start, end = _best_stretch(free, gains, taken)
            taken.update(range(start, end))
            carried.append(LabelledSpan(start, end, spans[number].label))
    return sorted(carried)


def _best_stretch(partners: set[int], gains: Sequence[int], taken: set[int]) -> tuple[int, int]:
    """The stretch of free words with the highest sum of gains, and among equals the longest."""
    start = min(partners)
    best, best_stretch, total = (0, 0), (start, start + 1), 0
    for word in range(start, max(partners) + 1):
        total += LINKED_INSIDE if word in partners else gains[word]
        if total < 0 or word in taken:
            start, total = word + 1, 0
        elif (total, word - start) > best:
            best, best_stretch = (total, word - start), (start, word + 1)
    return best_stretch


def donors(text: Bitext, links: Links, depths: Array | None = None) -> Array:
    """For each token of the target, the token of the source whose label it takes, or NOBODY.

    Both count through the whole text. Of several partners it takes a Sure one, then the one with the least
    of `depths` in the source's tree, then the longest: the noun of "of the Council".
    """
    source = text.source.offsets[links.rows] + links.source
    target = text.target.offsets[links.rows] + links.target
    merits = [word_lengths(text.source)[source], *([] if depths is None else [-depths[source]]), links.sure]
    return best_partners(target, source, merits, len(text.target.tokens))


def best_partners(tokens: Array, partners: Array, merits: Sequence[Array], size: int) -> Array:
    """For each of `size` tokens, its partner with the highest merits, or NOBODY. The last merit rules."""
    chosen = np.full(size, NOBODY, np.int64)
    chosen[tokens] = partners
    contested = np.flatnonzero(np.bincount(tokens, minlength=size)[tokens] > 1)
    order = contested[np.lexsort([*(merit[contested] for merit in merits), tokens[contested]])]
    winners = order[np.diff(tokens[order], append=NOBODY) != 0]
    chosen[tokens[winners]] = partners[winners]
    return chosen


def word_lengths(side: Corpus) -> Array:
    """The number of characters in each token."""
    return np.fromiter(map(len, side.words), np.int32, len(side.words))[side.tokens]
