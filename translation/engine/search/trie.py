"""Numbering the phrases of a text, so that extraction and look-up need no hashing.

Phrases are numbered by length, then by (the phrase without its last word, that word). These pairs, packed in
one integer each, are therefore sorted by phrase number, and form a trie that binary search walks.
"""

from collections.abc import Iterator

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus

ABSENT = -1
ROOT = -1  # the number of the empty sequence


def number_phrases(text: Corpus, longest: int) -> dict[str, Array]:
    """The `trie` of all phrases in the text, and the `spans` that `find_phrases` would give for it."""
    spans = np.full((longest, len(text.tokens)), ABSENT, np.int32)
    levels: list[Array] = []
    for row, starts, shorter, words in _extensions(text, spans):
        row[starts] = _append_level(levels, shorter, words)
    return {"trie": np.concatenate(levels), "spans": spans}


def find_phrases(trie: Array, text: Corpus, longest: int) -> Array:
    """At [n - 1, position], the number of the n words from that token on, or ABSENT.

    The text must have the ids of the one that was numbered.
    """
    spans = np.full((longest, len(text.tokens)), ABSENT, np.int32)
    for row, starts, shorter, words in _extensions(text, spans):
        row[starts] = extend(trie, shorter, words)
    return spans


def extend(trie: Array, numbers: Array, words: Array) -> Array:
    """The number of each sequence with one more word, or ABSENT."""
    if not len(trie):
        return np.full(len(words), ABSENT)
    keys = trie_keys(numbers, words)
    found = np.minimum(np.searchsorted(trie, keys), len(trie) - 1)
    return np.where(trie[found] == keys, found, ABSENT)


def trie_keys(numbers: Array, words: Array) -> Array:
    """The prefix's number in the high half and the last word in the low half. ROOT is stored as 0."""
    return ((numbers.astype(np.int64) - ROOT) << 32) | words


def _extensions(text: Corpus, spans: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For each length: the row of `spans` to fill, and its phrases' starts, prefixes and last words."""
    starts = np.arange(len(text.tokens))
    words_left = np.repeat(text.offsets[1:], text.lengths) - starts
    shorter = np.full(len(starts), ROOT, np.int32)
    for last, row in enumerate(spans):
        yield row, starts, shorter, text.tokens[starts + last]
        starts = np.flatnonzero((row != ABSENT) & (words_left > last + 1))
        shorter = row[starts]


def number_rows(text: Corpus) -> tuple[Array, Array]:
    """The trie of the rows and their prefixes, and each row's number in it."""
    numbers = np.full(len(text), ROOT, np.int64)
    levels = [np.empty(0, np.int64)]
    rows = np.arange(len(text))
    for depth in range(text.lengths.max(initial=0)):
        rows = rows[text.lengths[rows] > depth]
        numbers[rows] = _append_level(levels, numbers[rows], text.tokens[text.offsets[rows] + depth])
    return np.concatenate(levels), numbers


def _append_level(levels: list[Array], prefixes: Array, words: Array) -> Array:
    """Add the keys of the distinct (prefix, word) pairs to the trie's levels, and give each pair's number."""
    examples, numbers, _ = number_pairs(prefixes, words)
    numbered_before = sum(map(len, levels))
    levels.append(trie_keys(prefixes[examples], words[examples]))
    return numbers + numbered_before
