"""Reordering rules: a sequence of tags or words, and an order in which the unfolded text reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from translation.engine.search.trie import ABSENT, find_phrases, number_rows
from translation.engine.tuples.extraction import inverse
from workbench.core.compute.arrays import Array, offsets_of, row_numbers, select_rows
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus, pack_words, unpack_words


class Blocks(NamedTuple):
    """Spans of a text, each with an order for its words."""

    starts: Array
    orders: Corpus  # a row for each span: positions from its start

    def text(self, whole: Corpus) -> Corpus:
        """The spans' words in their original order."""
        offsets = self.orders.offsets
        positions = np.arange(offsets[-1]) + np.repeat(self.starts - offsets[:-1], self.orders.lengths)
        return Corpus(whole.tokens[positions], offsets, whole.words)

    def select(self, rows: Array) -> "Blocks":
        return Blocks(self.starts[rows], self.orders.select(rows))


def reordered_blocks(order: Array, longest: int) -> Blocks:
    """The spans whose words stay together in `order`, and that no cut divides into two parts in sequence.

    Blocks may nest and overlap. The longest come first, then the leftmost.
    """
    places = inverse(order).astype(np.int32)
    low = high = places  # for each span of the current length: its words' lowest and highest place
    shorter = []  # for each length: each span's lowest place if its words stay together, or else -1
    found = []
    for length in range(2, longest + 1):
        shorter.append(np.where(high - low == length - 2, low, -1))
        low, high = np.minimum(low[:-1], places[length - 1 :]), np.maximum(high[:-1], places[length - 1 :])
        stay_together, first_word_moves = high - low == length - 1, low != places[: len(low)]
        starts = np.flatnonzero(stay_together & first_word_moves)
        for lows in shorter:  # drop a span that begins with a shorter one which stays in front
            starts = starts[lows[starts] != low[starts]]
        found.append((starts, order[low[starts, None] + np.arange(length)] - starts[:, None]))
    found.reverse()
    lengths = np.concatenate([np.full(*rows.shape) for _, rows in found])
    orders = np.concatenate([rows for _, rows in found], axis=None).astype(np.int32)
    names = [str(position) for position in range(longest)]
    return Blocks(np.concatenate([starts for starts, _ in found]), Corpus(orders, offsets_of(lengths), names))


@dataclass(frozen=True, eq=False)
class ReorderingRules:
    symbols: list[str]  # the tags or words, by id
    trie: Array  # of the rules' sequences
    sequences: Array  # the sequence with number n in the trie has the rules sequences[n]:sequences[n + 1]
    orders: Corpus  # a row for each rule
    probabilities: Array

    @classmethod
    def learn(cls, text: Corpus, blocks: Blocks, min_count: int, min_probability: float) -> "ReorderingRules":
        """A rule's probability is its count divided by (its sequence's count + 1)."""
        examples, _, counts = number_pairs(number_rows(blocks.text(text))[1], number_rows(blocks.orders)[1])
        blocks, counts = blocks.select(examples[counts >= min_count]), counts[counts >= min_count]
        trie, numbers = number_rows(blocks.text(text))
        spans = find_phrases(trie, text, blocks.orders.lengths.max(initial=1))
        probabilities = counts / (np.bincount(spans[spans != ABSENT], minlength=len(trie))[numbers] + 1)
        kept = np.flatnonzero(probabilities >= min_probability)  # still in the order of their sequences
        sequences = offsets_of(np.bincount(numbers[kept], minlength=len(trie)))
        return cls(list(text.words), trie, sequences, blocks.orders.select(kept), probabilities[kept])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "ReorderingRules":
        symbols, orders = unpack_words(arrays["symbols"]), Corpus.from_arrays(arrays, "orders")
        return cls(symbols, arrays["trie"], arrays["sequences"], orders, arrays["probabilities"])

    def to_arrays(self) -> dict[str, Array]:
        arrays = {"trie": self.trie, "sequences": self.sequences, "probabilities": self.probabilities}
        return {**arrays, "symbols": pack_words(self.symbols), **self.orders.to_arrays("orders")}

    def apply(self, text: Corpus) -> tuple[Blocks, Array]:
        """Every match of a rule in the text, with its probability."""
        spans = find_phrases(self.trie, text.renumber(self.symbols), self.orders.lengths.max(initial=1))
        lengths, starts = np.nonzero(spans != ABSENT)
        rules, offsets = select_rows(self.sequences, spans[lengths, starts])
        return Blocks(starts[row_numbers(offsets)], self.orders.select(rules)), self.probabilities[rules]
