"""Numbering and grouping: rows of a corpus in a trie like `translation.engine.phrases.trie`'s."""

import numpy as np

from translation.engine.search.trie import ROOT, trie_keys
from workbench.core.compute.arrays import Array
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus


def number_rows(text: Corpus) -> tuple[Array, Array]:
    """The trie of the rows and their prefixes, and each row's number in it."""
    numbers = np.full(len(text), ROOT, np.int64)
    levels = [np.empty(0, np.int64)]
    rows = np.arange(len(text))
    for depth in range(text.lengths.max(initial=0)):
        rows = rows[text.lengths[rows] > depth]
        shorter, words = numbers[rows], text.tokens[text.offsets[rows] + depth]
        examples, found, _ = number_pairs(shorter, words)
        numbers[rows] = found + sum(map(len, levels))
        levels.append(trie_keys(shorter[examples], words[examples]))
    return np.concatenate(levels), numbers


def best_of_each(groups: Array, scores: Array) -> Array:
    """For each group that occurs, in ascending order, the index of its first best score."""
    best = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, groups, scores.astype(np.float64, copy=False))
    winners = np.flatnonzero(scores == best[groups])
    firsts = np.full(len(best), len(groups))
    np.minimum.at(firsts, groups[winners], winners)
    return firsts[firsts < len(groups)]
