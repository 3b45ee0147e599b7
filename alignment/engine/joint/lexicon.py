"""The joint aligner's lexicon: link counts of word pairs, smoothed towards those of their stems.

It gives affinities, p(word | other word) / p(word). Dividing by p(word) changes no posterior, puts the
levels on one scale, and leaves 1 for a pair that nothing is known about.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ABSENT, PairTable
from alignment.engine.generative.ibm1 import FORWARD, REVERSE
from alignment.engine.joint.levels import Level, LevelledText, Pairs
from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.compute.kernels import kernel
from workbench.core.compute.threads import map_rows, run_both
from workbench.core.corpus import pack_words, unpack_words

PRIOR_LINKS = (20.0, 10.0, 10.0)  # at each level, how many links the next level's opinion is worth
COGNATE_LINKS = np.float32(2)  # what equal spelling is worth
LEAST_LINKS = 0.02  # the discount drops a smaller count, which keeps a saved model small
FLOOR = np.float32(1e-7)


class WordCounts(NamedTuple):
    """Float32, for each word of one side at one level."""

    links: Array
    rarity: Array  # 1 / p(word)


class LevelCounts(NamedTuple):
    """What training found, for the pairs and words of a `Level`."""

    pairs: Array
    source: WordCounts
    target: WordCounts


def count_levels(text: LevelledText, links: Array, discount: bool) -> list[LevelCounts]:
    """Sum the expected links of each word pair up the levels. `links` is float32.

    The discount shrinks small counts, so that a rare word cannot vouch for its own chance links.
    """
    result = []
    for level, above in pairwise(text.levels):
        sum_up = partial(_stem_links, level.pairs, links, len(above.pairs.targets))
        counts, links = run_both(partial(_level_counts, level, links, discount), sum_up)
        result.append(counts)
    return [*result, _level_counts(text.levels[-1], links, discount)]


def _level_counts(level: Level, links: Array, discount: bool) -> LevelCounts:
    sides = level.source.frequencies, level.target.frequencies
    source, target = (np.zeros(len(side)) for side in sides)
    kept = np.empty_like(links)
    _sum_by_word(level.pairs, links, discount, source, target, kept)
    return LevelCounts(kept, _word_counts(source, sides[0]), _word_counts(target, sides[1]))


def _stem_links(pairs: Pairs, links: Array, size: int) -> Array:
    sums = np.zeros(size)
    _sum_by_parent(pairs.parents, links, sums)
    return sums.astype(np.float32)


def _word_counts(links: Array, frequencies: Array) -> WordCounts:
    rarity = max(1, frequencies.sum()) / np.maximum(1, frequencies)
    return WordCounts(links.astype(np.float32), rarity.astype(np.float32))


def affinities(text: LevelledText, counts: Sequence[LevelCounts]) -> Array:
    """[word pair, FORWARD or REVERSE]"""
    result = np.ones((1, 2), np.float32)
    for number, level in reversed(list(enumerate(text.levels))):
        above, result = result, np.empty((len(level.pairs.targets), 2), np.float32)
        likeness = text.likeness if number == 0 else text.likeness[:0]
        prior = np.float32(PRIOR_LINKS[number])
        map_rows(
            partial(_smooth, level.pairs, counts[number], likeness, above, prior, result), level.pairs.offsets
        )
    return result


class StoredLevel(NamedTuple):
    """A level's counts apart from the text, without the pairs that were never linked."""

    source_words: Sequence[str]
    target_words: Sequence[str]
    table: PairTable
    counts: LevelCounts

    @classmethod
    def of(cls, level: Level, counts: LevelCounts) -> "StoredLevel":
        kept = np.flatnonzero(counts.pairs > 0)
        sources = np.searchsorted(level.pairs.offsets, kept, side="right") - 1
        kept = kept[np.argsort(sources << 32 | level.pairs.targets[kept])]
        table = PairTable(
            offsets_of(np.bincount(sources, minlength=len(level.source.words))), level.pairs.targets[kept]
        )
        return cls(level.source.words, level.target.words, table, counts._replace(pairs=counts.pairs[kept]))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "StoredLevel":
        sides = (WordCounts(*arrays[side]) for side in ("source", "target"))
        words = unpack_words(arrays["source_words"]), unpack_words(arrays["target_words"])
        return cls(
            *words, PairTable(arrays["offsets"], arrays["targets"]), LevelCounts(arrays["pairs"], *sides)
        )

    def to_arrays(self) -> dict[str, Array]:
        return {
            "source_words": pack_words(self.source_words),
            "target_words": pack_words(self.target_words),
            **self.table._asdict(),
            **{name: np.asarray(counts) for name, counts in self.counts._asdict().items()},
        }

    def counts_for(self, level: Level) -> LevelCounts:
        """The counts for the pairs of any text. An unknown word is as rare as can be, and has no links."""
        sources = known_ids(level.source.words, self.source_words)
        targets = known_ids(level.target.words, self.target_words)
        pairs = self.table.find(sources[row_numbers(level.pairs.offsets)], targets[level.pairs.targets])
        return LevelCounts(
            look_up(self.counts.pairs, pairs, 0),
            _select_words(self.counts.source, sources),
            _select_words(self.counts.target, targets),
        )


def known_ids(words: Sequence[str], known: Sequence[str]) -> Array:
    """Each word's place among the known ones, or ABSENT."""
    ids = {word: number for number, word in enumerate(known)}
    return np.array([ids.get(word, ABSENT) for word in words], np.int32)


def look_up(values: Array, ids: Array, otherwise: float) -> Array:
    """`values[ids]`, with `otherwise` for ABSENT."""
    return np.append(values, np.array(otherwise, values.dtype))[ids]


def _select_words(counts: WordCounts, ids: Array) -> WordCounts:
    return WordCounts(
        look_up(counts.links, ids, 0), look_up(counts.rarity, ids, counts.rarity.max(initial=1))
    )


@kernel
def _sum_by_word(
    pairs: Pairs, links: Array, discount: bool, source: Array, target: Array, kept: Array
) -> None:
    for word in range(len(source)):
        total = 0.0
        for pair in range(np.uint64(pairs.offsets[word]), np.uint64(pairs.offsets[word + 1])):
            count = links[pair]
            total += count
            target[np.uint32(pairs.targets[pair])] += count
            kept[pair] = count * count / (count + 1) * (count >= LEAST_LINKS) if discount else count
        source[word] = total


@kernel
def _sum_by_parent(parents: Array, links: Array, sums: Array) -> None:
    for pair in range(len(links)):
        sums[np.uint32(parents[pair])] += links[pair]


@kernel
def _smooth(
    pairs: Pairs,
    counts: LevelCounts,
    likeness: Array,
    above: Array,
    prior: np.float32,
    result: Array,
    first: int,
    last: int,
) -> None:
    source, target = counts.source, counts.target
    for word in range(first, last):
        rarity, total = source.rarity[word], source.links[word] + prior
        for pair in range(np.uint64(pairs.offsets[word]), np.uint64(pairs.offsets[word + 1])):
            other, parent = np.uint32(pairs.targets[pair]), np.uint32(pairs.parents[pair])
            links = counts.pairs[pair]
            if len(likeness):
                links += COGNATE_LINKS * likeness[pair]
            forward = (links * target.rarity[other] + prior * above[parent, FORWARD]) / total
            reverse = (links * rarity + prior * above[parent, REVERSE]) / (target.links[other] + prior)
            result[pair, FORWARD], result[pair, REVERSE] = max(forward, FLOOR), max(reverse, FLOOR)
