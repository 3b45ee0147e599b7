"""The joint aligner's lexicon: link counts of word pairs, smoothed towards those of their stems.

It gives affinities, p(word | other word) / p(word). Dividing by p(word) changes no posterior, puts the
levels on one scale, and leaves 1 for a pair that nothing is known about.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ABSENT, PairTable
from alignment.engine.joint.levels import Level, LevelledText
from workbench.core.arrays import Array, offsets_of, row_numbers
from workbench.core.corpus import pack_words, unpack_words
from workbench.core.kernels import kernel

PRIOR_LINKS = (20.0, 10.0, 10.0)  # at each level, how many links the next level's opinion is worth
COGNATE_LINKS = 2.0  # what equal spelling is worth
LEAST_LINKS = 0.02  # a smaller count is dropped
FLOOR = 1e-7


class WordCounts(NamedTuple):
    """Float32, for each word of one side at one level."""

    links: Array
    rarity: Array  # 1 / p(word)


class LevelCounts(NamedTuple):
    """What training found, for the pairs and words of a `Level`."""

    pairs: Array
    source: WordCounts
    target: WordCounts


def count_levels(text: LevelledText, links: Array) -> list[LevelCounts]:
    """Sum the expected links of each word pair up the levels."""
    result = []
    sizes = [len(level.targets) for level in text.levels[1:]]
    for level, size in zip(text.levels, [*sizes, 1], strict=True):
        sides = level.source.frequencies, level.target.frequencies
        source, target, above = (np.zeros(length) for length in (*map(len, sides), size))
        pairs = links.astype(np.float32, copy=False)
        _sum_links(level.offsets, level.targets, level.parents, pairs, source, target, above)
        result.append(LevelCounts(pairs, _word_counts(source, sides[0]), _word_counts(target, sides[1])))
        links = above
    return result


def _word_counts(links: Array, frequencies: Array) -> WordCounts:
    rarity = max(1, frequencies.sum()) / np.maximum(1, frequencies)
    return WordCounts(links.astype(np.float32), rarity.astype(np.float32))


def affinities(text: LevelledText, counts: Sequence[LevelCounts], disc=1.0) -> Array:
    """[word pair, FORWARD or REVERSE]"""
    result = np.ones((1, 2), np.float32)
    for number, level in reversed(list(enumerate(text.levels))):
        above, result = result, np.empty((len(level.targets), 2), np.float32)
        likeness = text.likeness if number == 0 else text.likeness[:0]
        _smooth(
            level.offsets,
            level.targets,
            level.parents,
            counts[number],
            likeness,
            above,
            PRIOR_LINKS[number],
            result,
            disc,
            COGNATE_LINKS,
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
        kept = np.flatnonzero(counts.pairs >= LEAST_LINKS)
        sources = np.searchsorted(level.offsets, kept, side="right") - 1
        kept = kept[np.argsort(sources << 32 | level.targets[kept])]
        table = PairTable(
            offsets_of(np.bincount(sources, minlength=len(level.source.words))), level.targets[kept]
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
        pairs = self.table.find(sources[row_numbers(level.offsets)], targets[level.targets])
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
def _sum_links(
    offsets: Array, targets: Array, parents: Array, pairs: Array, source: Array, target: Array, above: Array
) -> None:
    for word in range(len(source)):
        for pair in range(offsets[word], offsets[word + 1]):
            source[word] += pairs[pair]
            target[targets[pair]] += pairs[pair]
            above[parents[pair]] += pairs[pair]


@kernel
def _smooth(
    offsets: Array,
    targets: Array,
    parents: Array,
    counts: LevelCounts,
    likeness: Array,
    above: Array,
    prior: float,
    result: Array,
    disc,
    cog,
) -> None:
    """Small counts are discounted, so that a rare word cannot vouch for its own chance links."""
    source, target = counts.source, counts.target
    for word in range(len(offsets) - 1):
        for pair in range(offsets[word], offsets[word + 1]):
            other, parent, links = targets[pair], parents[pair], counts.pairs[pair]
            trusted = links * links / (links + disc)
            if len(likeness):
                trusted += cog * likeness[pair]
            forward = (trusted * target.rarity[other] + prior * above[parent, 0]) / (
                source.links[word] + prior
            )
            reverse = (trusted * source.rarity[word] + prior * above[parent, 1]) / (
                target.links[other] + prior
            )
            result[pair, 0], result[pair, 1] = max(forward, FLOOR), max(reverse, FLOOR)
