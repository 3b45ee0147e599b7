"""The joint aligner's lexicon: link counts of word pairs, smoothed towards those of their stems.

It gives affinities, p(word | other word) / p(word). Dividing by p(word) changes no posterior, puts the
levels on one scale, and leaves 1 for a pair that nothing is known about.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.ibm1 import FORWARD, REVERSE
from alignment.engine.joint.levels import Level, LevelledText, Pairs, Stemming
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.threads import map_rows, run_both

PRIOR_LINKS = (20.0, 10.0, 10.0)  # at each level, how many links the next level's opinion is worth
COGNATE_LINKS = np.float32(2)  # what equal spelling is worth
LEAST_LINKS = 0.02  # the discount drops a smaller count, which keeps a saved model small
FLOOR = np.float32(1e-7)
ROOT = Pairs(np.array([0, 1]), np.zeros(1, np.int32))  # above the last level: one pair, of affinity 1


class WordCounts(NamedTuple):
    """Float32, for each word of one side at one level."""

    links: Array
    rarity: Array  # 1 / p(word)


class LevelCounts(NamedTuple):
    """What training found, for the pairs and words of a `Level`."""

    pairs: Array
    source: WordCounts
    target: WordCounts


def count_levels(levels: Sequence[Level], links: Array, discount: bool) -> list[LevelCounts]:
    """Sum the expected links of each word pair up the levels. `links` is float32.

    The discount shrinks small counts, so that a rare word cannot vouch for its own chance links.
    """
    result = []
    for level, above in pairwise(levels):
        sum_up = partial(_stem_links, level, above, links)
        counts, links = run_both(partial(_level_counts, level, links, discount), sum_up)
        result.append(counts)
    return [*result, _level_counts(levels[-1], links, discount)]


def _level_counts(level: Level, links: Array, discount: bool) -> LevelCounts:
    sides = level.source.frequencies, level.target.frequencies
    source, target = (np.zeros(len(side)) for side in sides)
    kept = np.empty_like(links)
    _sum_by_word(level.pairs, links, discount, source, target, kept)
    return LevelCounts(kept, _word_counts(source, sides[0]), _word_counts(target, sides[1]))


def _stem_links(level: Level, above: Level, links: Array) -> Array:
    sums = np.empty(len(above.pairs.targets), np.float32)
    _sum_by_stems(level.pairs, level.stemming, links, above.pairs, np.zeros(len(above.target.words)), sums)
    return sums


def _word_counts(links: Array, frequencies: Array) -> WordCounts:
    rarity = max(1, frequencies.sum()) / np.maximum(1, frequencies)
    return WordCounts(links.astype(np.float32), rarity.astype(np.float32))


class _Prior(NamedTuple):
    """What is believed of a level's pairs before their own links are counted."""

    stem_pairs: Pairs
    stem_affinities: Array  # [pair of stems, FORWARD or REVERSE]
    worth: np.float32  # of those, in links
    cognates: Array  # pair numbers, ascending, and then one that no pair has
    cognate_links: Array  # float32, for each of those
    first_cognates: Array  # by source word: the place of its first cognate, or of the next word's


def affinities(text: LevelledText, counts: list[LevelCounts]) -> Array:
    """[word pair, FORWARD or REVERSE], worked out from the shortest stems down to whole words.

    It empties `counts`, so that each level's are freed before the next level's affinities are made.
    """
    stem_pairs, result = ROOT, np.ones((1, 2), np.float32)
    for number, level in reversed(list(enumerate(text.levels))):
        alike = text.cognates.pairs if number == 0 else np.empty(0, np.int64)
        prior = _Prior(
            stem_pairs=stem_pairs,
            stem_affinities=result,
            worth=np.float32(PRIOR_LINKS[number]),
            cognates=np.append(alike, len(level.pairs.targets)).astype(np.uint64),
            cognate_links=COGNATE_LINKS * text.cognates.likeness,
            first_cognates=np.searchsorted(alike, level.pairs.offsets),
        )
        stem_pairs, result = level.pairs, _smoothed(level, counts.pop(), prior)
    return result


def _smoothed(level: Level, counts: LevelCounts, prior: _Prior) -> Array:
    result = np.empty((len(level.pairs.targets), 2), np.float32)

    def smooth(first: int, last: int) -> None:
        by_target_stem = np.empty((len(level.target.words), 2), np.float32)
        _smooth(level.pairs, level.stemming, counts, prior, by_target_stem, result, first, last)

    if len(result):
        map_rows(smooth, prior.stem_pairs.offsets)
    return result


@kernel
def _sum_by_word(
    pairs: Pairs, links: Array, discount: bool, source: Array, target: Array, kept: Array
) -> None:
    """Sum each word's links into `source` and `target`, and write each pair's to `kept`."""
    for word in range(len(source)):
        total = 0.0
        for pair in _pairs_of(pairs, word):
            count = links[pair]
            total += count
            target[np.uint32(pairs.targets[pair])] += count
            kept[pair] = count * count / (count + 1) * (count >= LEAST_LINKS) if discount else count
        source[word] = total


@kernel
def _sum_by_stems(
    pairs: Pairs, stemming: Stemming, links: Array, stem_pairs: Pairs, by_target_stem: Array, sums: Array
) -> None:
    """Write to `sums` the links of each pair of stems. `by_target_stem` is scratch that starts as zeros."""
    for stem in range(len(stemming.offsets) - 1):
        for place in range(stemming.offsets[stem], stemming.offsets[stem + 1]):
            for pair in _pairs_of(pairs, stemming.words[place]):
                target_stem = stemming.target_stems[np.uint32(pairs.targets[pair])]
                by_target_stem[np.uint32(target_stem)] += links[pair]
        for pair in _pairs_of(stem_pairs, stem):
            target = np.uint32(stem_pairs.targets[pair])
            sums[pair], by_target_stem[target] = by_target_stem[target], 0


@kernel
def _smooth(
    pairs: Pairs,
    stemming: Stemming,
    counts: LevelCounts,
    prior: _Prior,
    by_target_stem: Array,
    result: Array,
    first: int,
    last: int,
) -> None:
    """Write the affinities of the source words whose stems are numbered from `first` to `last`."""
    for stem in range(first, last):
        for pair in _pairs_of(prior.stem_pairs, stem):
            target = np.uint32(prior.stem_pairs.targets[pair])
            by_target_stem[target, FORWARD] = prior.stem_affinities[pair, FORWARD]
            by_target_stem[target, REVERSE] = prior.stem_affinities[pair, REVERSE]
        for place in range(stemming.offsets[stem], stemming.offsets[stem + 1]):
            _smooth_word(pairs, stemming, counts, prior, by_target_stem, result, stemming.words[place])


@step(_nrt=False, forceinline=True)
def _smooth_word(
    pairs: Pairs,
    stemming: Stemming,
    counts: LevelCounts,
    prior: _Prior,
    stems: Array,
    result: Array,
    word: int,
) -> None:
    """`stems` holds the affinities of the word's stem with each target stem."""
    source, target, worth = counts.source, counts.target, prior.worth
    rarity, total, cognate = source.rarity[word], source.links[word] + worth, prior.first_cognates[word]
    for pair in _pairs_of(pairs, word):
        other, links = np.uint32(pairs.targets[pair]), counts.pairs[pair]
        stem = np.uint32(stemming.target_stems[other])
        if pair == prior.cognates[np.uint64(cognate)]:
            links += prior.cognate_links[cognate]
            cognate += 1
        forward = (links * target.rarity[other] + worth * stems[stem, FORWARD]) / total
        reverse = (links * rarity + worth * stems[stem, REVERSE]) / (target.links[other] + worth)
        result[pair, FORWARD], result[pair, REVERSE] = max(forward, FLOOR), max(reverse, FLOOR)


@step(_nrt=False, forceinline=True)
def _pairs_of(pairs: Pairs, word: int) -> range:
    """A source word's pairs, unsigned, which spares numba's check for a negative index."""
    return range(np.uint64(pairs.offsets[word]), np.uint64(pairs.offsets[word + 1]))
