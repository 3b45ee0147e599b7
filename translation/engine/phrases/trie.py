"""Numbering the phrases of a text, so that extraction and look-up need no hashing.

Phrases are numbered by length, then by (the phrase without its last word, that word). These pairs, packed in
one integer each, are therefore sorted by phrase number, and form a trie that binary search walks.
"""

from collections.abc import Iterator

import numpy as np

from workbench.core.arrays import Array
from workbench.core.corpus import Corpus

ABSENT = -1


def number_phrases(text: Corpus, longest: int) -> dict[str, Array]:
    """The `trie` of all phrases in the text, and the `spans` that `find_phrases` would give for it."""
    spans = np.full((longest, len(text.tokens)), ABSENT, np.int32)
    levels: list[Array] = []
    for row, starts, keys in _extensions(text, spans):
        distinct, numbers = np.unique(keys, return_inverse=True)
        row[starts] = numbers + sum(map(len, levels))
        levels.append(distinct)
    return {"trie": np.concatenate(levels), "spans": spans}


def find_phrases(trie: Array, text: Corpus, longest: int) -> Array:
    """At [n - 1, position], the number of the n words from that token on, or ABSENT.

    The text must have the ids of the one that was numbered.
    """
    spans = np.full((longest, len(text.tokens)), ABSENT, np.int32)
    if len(trie):
        for row, starts, keys in _extensions(text, spans):
            numbers = np.minimum(np.searchsorted(trie, keys), len(trie) - 1)
            row[starts] = np.where(trie[numbers] == keys, numbers, ABSENT)
    return spans


def _extensions(text: Corpus, spans: Array) -> Iterator[tuple[Array, Array, Array]]:
    """For each length: the row of `spans` that the caller fills, and its phrases' starts and keys."""
    starts = np.arange(len(text.tokens))
    words_left = np.repeat(text.offsets[1:], text.lengths) - starts
    shorter = np.zeros(len(starts), np.int64)
    for last, row in enumerate(spans):
        yield row, starts, shorter << 32 | text.tokens[starts + last]
        starts = np.flatnonzero((row != ABSENT) & (words_left > last + 1))
        shorter = row[starts].astype(np.int64) + 1
