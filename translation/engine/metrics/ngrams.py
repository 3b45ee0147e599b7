"""Numbering the n-grams of a text, one length at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.corpus import Corpus


class Ngrams(NamedTuple):
    """The n-grams of one length, numbered in the order of (prefix, last word)."""

    rows: Array  # of each occurrence
    numbers: Array  # of each occurrence
    prefixes: Array  # of each n-gram: its number less the last word, or its group if it has one word
    words: Array  # of each n-gram: the last


def number_ngrams(text: Corpus, order: int, groups: Array) -> Iterator[Ngrams]:
    """The n-grams of each length from 1 to `order`. Rows in different int64 `groups` share no n-gram."""
    rows, base = row_numbers(text.offsets), max(1, len(text.words))
    starts, numbers = np.arange(len(rows)), groups[rows]
    for depth in range(order):
        fits = starts + depth < text.offsets[rows[starts] + 1]
        starts = starts[fits]
        keys, numbers = np.unique(numbers[fits] * base + text.tokens[starts + depth], return_inverse=True)
        yield Ngrams(rows[starts], numbers, *np.divmod(keys, base))
