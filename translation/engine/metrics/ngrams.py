"""Numbering the n-grams of a text one length at a time, and matching an output's with its references'."""

from collections.abc import Iterator, Sequence
from itertools import chain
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


def ngram_totals(lengths: Array, order: int) -> Array:
    """How many n-grams sentences of these lengths have: a row for each, and a column for each n."""
    return np.maximum(lengths[:, None] - np.arange(order), 0)


class _Level(NamedTuple):
    """The references' n-grams of one length, by their numbers. Each belongs to one sentence."""

    keys: Array  # sorted, from `_key`, with one more at the end that is larger than any
    sentences: Array
    allowed: Array  # the most times that one reference has it


def _key(prefixes: Array, words: Array) -> Array:
    """An n-gram as one int64: the number of its prefix in the high half, and its last word in the low."""
    return (prefixes << 32) | words


class ReferenceNgrams:
    """The n-grams of some references, indexed once, so that each output is matched by lookups alone.

    A sentence is a list of words, or a string if the n-grams are of characters.
    """

    def __init__(self, references: Sequence[Sequence[Sequence[str]]], order: int) -> None:
        text, size = Corpus.from_sentences(chain(*references)), len(references[0])
        self.lengths = text.lengths.reshape(len(references), size)  # by reference and sentence
        self._words = text.words
        self._levels = []
        sentences = np.arange(size)
        for ngrams in number_ngrams(text, order, np.tile(sentences, len(references))):
            files, count = ngrams.rows // size, len(ngrams.words)
            times = [
                np.bincount(ngrams.numbers[files == file], minlength=count) for file in range(len(references))
            ]
            keys = np.append(_key(ngrams.prefixes, ngrams.words), np.iinfo(np.int64).max)
            sentences = sentences[ngrams.prefixes]
            self._levels.append(_Level(keys, sentences, np.max(times, axis=0)))

    def match(self, output: Sequence[Sequence[str]]) -> tuple[Array, Array]:
        """The length of each sentence, and its clipped matches with a column for each n."""
        text = Corpus.from_sentences(output, self._words)
        numbers = row_numbers(text.offsets).astype(np.int64)  # the prefix of a single word is its sentence
        places, ends = np.arange(len(numbers)), text.offsets[numbers + 1]
        matches = np.zeros((len(text), len(self._levels)))
        for column, level in enumerate(self._levels):
            keys = _key(numbers, text.tokens[places])
            numbers = np.searchsorted(level.keys, keys)
            found = level.keys[numbers] == keys
            clipped = np.minimum(np.bincount(numbers[found], minlength=len(level.allowed)), level.allowed)
            matches[:, column] = np.bincount(level.sentences, clipped, len(text))
            grows = found & (places + 1 < ends)  # only a match can be the prefix of a longer one
            numbers, places, ends = numbers[grows], places[grows] + 1, ends[grows]
        return text.lengths, matches
