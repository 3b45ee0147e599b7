"""Numbering and grouping: rows of a corpus in a trie like `translation.engine.phrases.trie`'s, and pairs."""

import numpy as np

from translation.engine.phrases.trie import ABSENT
from workbench.core.arrays import Array
from workbench.core.corpus import Corpus

ROOT = -1  # the number of the empty sequence


def number_rows(text: Corpus) -> tuple[Array, Array]:
    """The trie of the rows and their prefixes, and each row's number in it."""
    numbers = np.full(len(text), ROOT, np.int64)
    levels = [np.empty(0, np.int64)]
    rows = np.arange(len(text))
    for depth in range(text.lengths.max(initial=0)):
        rows = rows[text.lengths[rows] > depth]
        keys = _keys(numbers[rows], text.tokens[text.offsets[rows] + depth])
        distinct, found = np.unique(keys, return_inverse=True)
        numbers[rows] = found + sum(map(len, levels))
        levels.append(distinct)
    return np.concatenate(levels), numbers


def extend(trie: Array, numbers: Array, words: Array) -> Array:
    """The number of each sequence with one more word, or ABSENT."""
    if not len(trie):
        return np.full(len(words), ABSENT)
    keys = _keys(numbers, words)
    found = np.minimum(np.searchsorted(trie, keys), len(trie) - 1)
    return np.where(trie[found] == keys, found, ABSENT)


def number_pairs(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Number the distinct pairs in ascending order. Gives an example of each, the numbers and the counts."""
    _, numbers, counts = np.unique(_keys(first, second + 1), return_inverse=True, return_counts=True)
    examples = np.empty(len(counts), np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples, numbers, counts


def best_of_each(groups: Array, scores: Array) -> Array:
    """For each group that occurs, in ascending order, the index of its first best score."""
    ranked = np.lexsort((-scores, groups))
    return ranked[np.diff(groups[ranked], prepend=-1) > 0]


def _keys(numbers: Array, words: Array) -> Array:
    return (numbers.astype(np.int64) + 1) << 32 | words
