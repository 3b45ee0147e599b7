"""How well each pair is linked, judged by the rest of the corpus.

Counting links is not enough: an aligner links some words of any two sentences, and some aligners link all.
So a link counts by how often other pairs link the same two words, against the chance of finding its partner
in any sentence. A word is measured against what it earns elsewhere, so one that seldom has a partner costs
little. The constants were chosen on Hansards, JRC-Acquis and MSCTD.
"""

import numpy as np

from alignment.engine.links import Links
from alignment.engine.using.carrying import word_lengths
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Bitext, Corpus
from workbench.core.languages import fold_case

STEM_LETTERS = 5  # words that start alike count as one, which helps with inflected languages
TRUST = 10  # how much the corpus's other links weigh against the chance that a link is an accident
WORD_PRIOR = 2  # a word is taken to have so many average occurrences besides its own
PAIR_PRIOR = 8  # and a pair so many average words, since a short one says little
LENGTH_WEIGHT = 0.1


def score_pairs(text: Bitext, links: Links) -> Array:
    """A score from 0 to 1 for each pair. Higher is better, and a pair without links gets 0."""
    if not len(links.source):
        return np.zeros(len(text))
    source, target = (side.map_words(_stem) for side in (text.source, text.target))
    source_ends = source.offsets[links.rows] + links.source  # of each link, as places in `tokens`
    target_ends = target.offsets[links.rows] + links.target
    source_stems, target_stems = source.tokens[source_ends], target.tokens[target_ends]
    spelled_alike = target.renumber(source.words).tokens[target_ends] == source_stems
    support = _count_elsewhere(number_pairs(source_stems, target_stems).numbers, links.rows) + spelled_alike

    earned, expected = np.zeros((2, len(text)))
    for side, ends, other, partners in (
        (source, source_ends, target, target_stems),
        (target, target_ends, source, source_stems),
    ):
        chance = 1 - (1 - other.counts[partners] / len(other.tokens)) ** other.lengths[links.rows]
        rows = row_numbers(side.offsets)
        evidence = _evidence(side, rows, ends, support, chance)
        usual = _usual_evidence(side, evidence)
        earned += np.bincount(rows, np.minimum(evidence, usual), len(text))
        expected += np.bincount(rows, usual, len(text))

    prior = PAIR_PRIOR / (len(source.tokens) + len(target.tokens))
    share = (earned + prior * earned.sum()) / (expected + prior * expected.sum())
    return np.where(np.diff(links.offsets) > 0, share * _length_fit(text), 0.0)


def worst_first(scores: Array) -> Array:
    """The rows in the order of their scores. Equal ones keep the order of the text."""
    return np.argsort(scores, kind="stable")


def score_lines(scores: Array) -> list[str]:
    return [f"{score:.6f}" for score in scores.tolist()]


def _stem(word: str) -> str:
    return fold_case(word)[:STEM_LETTERS]


def _count_elsewhere(items: Array, rows: Array) -> Array:
    """For each item, how often it occurs in other rows. So a pair cannot vouch for itself."""
    in_own_row = number_pairs(rows, items)
    return np.bincount(items)[items] - in_own_row.counts[in_own_row.numbers]


def _evidence(side: Corpus, rows: Array, ends: Array, support: Array, chance: Array) -> Array:
    """For each token, how much likelier than chance its best link is, as a logarithm. Without a link, 0.

    `ends`, `support` and `chance` have an item for each link: its token, how often other pairs link the same
    two words, and the probability that a sentence as long as the other side holds its partner anyway.
    """
    occurrences = _count_elsewhere(side.tokens, rows)[ends]
    probability = np.minimum(1, (support + chance / 2) / (occurrences + 1))
    evidence = np.zeros(len(side.tokens))
    np.maximum.at(evidence, ends, np.log1p(TRUST * probability / chance))
    return evidence


def _usual_evidence(side: Corpus, evidence: Array) -> Array:
    """For each token, the mean evidence of its word's other occurrences."""
    others = np.bincount(side.tokens, evidence)[side.tokens] - evidence
    return (others + WORD_PRIOR * evidence.mean()) / (side.counts[side.tokens] - 1 + WORD_PRIOR)


def _length_fit(text: Bitext) -> Array:
    """1 where the sides' lengths in characters have the corpus's ratio, and slowly less as they part."""
    source, target = (
        np.bincount(row_numbers(side.offsets), word_lengths(side), len(text))
        for side in (text.source, text.target)
    )
    foreseen = source * target.sum() / source.sum()
    # The gap's spread grows with the root of the length. Up to three times the median gap is ordinary.
    gaps = np.abs(target - foreseen) / np.sqrt(target + foreseen + 1)
    ordinary = max(3 * float(np.median(gaps)), 1.0)
    return (1 + (gaps / ordinary) ** 2) ** -LENGTH_WEIGHT
