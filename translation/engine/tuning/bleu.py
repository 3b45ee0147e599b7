"""BLEU statistics of n-best lists, compiled. They are sacrebleu's, in its layout, on tokenised text."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from translation.engine.metrics.ngrams import number_ngrams
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.threads import map_chunks
from workbench.core.corpus import Corpus

ORDER = 4
LENGTH, REFERENCE_LENGTH, MATCHES, TOTALS = 0, 1, 2, 2 + ORDER  # columns of the statistics
WIDTH = 2 + 2 * ORDER
CHUNK = 128  # sentences


class Trie(NamedTuple):
    """The n-grams of the references. Node s is the root of sentence s, and siblings are adjacent."""

    children: Array  # the children of a node are children[node]:children[node + 1]
    word: Array  # the last word of the node's n-gram
    limit: Array  # its highest count in one reference


class References:
    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        text = Corpus.from_lines(chain.from_iterable(references))
        self.words = text.words
        self.lengths = text.lengths.reshape(len(references), -1)
        self.trie = _build_trie(text, len(references))

    def statistics(self, hypotheses: Corpus, lists: Array) -> Array:
        """An int32 row for each hypothesis. Those of sentence s are lists[s]:lists[s + 1]."""
        tokens = np.minimum(hypotheses.renumber(self.words).tokens, np.int32(len(self.words)))
        table = np.zeros((len(hypotheses), WIDTH), np.int32)
        table[:, LENGTH] = hypotheses.lengths
        table[:, REFERENCE_LENGTH] = self._closest_lengths(hypotheses.lengths, row_numbers(lists))
        table[:, TOTALS:] = np.maximum(hypotheses.lengths[:, None] - np.arange(ORDER), 0)
        used = np.zeros(len(self.trie.word), np.int32)  # sentences share no node, so threads can share this

        def count(start: int, stop: int) -> None:
            unigrams = np.full(len(self.words) + 1, -1, np.int64)
            _count_matches(self.trie, (lists, hypotheses.offsets, tokens), start, stop, unigrams, used, table)

        map_chunks(count, len(lists) - 1, CHUNK)
        return table

    def _closest_lengths(self, lengths: Array, sentences: Array) -> Array:
        candidates = np.sort(self.lengths, axis=0)[:, sentences]  # sorted, so that the shorter wins a tie
        return candidates[np.abs(candidates - lengths).argmin(axis=0), np.arange(len(lengths))]


def _build_trie(text: Corpus, reference_count: int) -> Trie:
    sentence_count = len(text) // reference_count
    roots = np.zeros(sentence_count, np.int64)
    parents, words, limits = [roots - 1], [roots], [roots]
    for ngrams in number_ngrams(text, ORDER, np.arange(len(text)) % sentence_count):
        counts = np.zeros((reference_count, len(ngrams.words)), np.int64)
        np.add.at(counts, (ngrams.rows // sentence_count, ngrams.numbers), 1)
        parents.append(ngrams.prefixes + sum(map(len, words[:-1])))
        words.append(ngrams.words)
        limits.append(counts.max(axis=0))
    parent = np.concatenate(parents)
    children = np.searchsorted(parent, np.arange(len(parent) + 1))
    return Trie(children, np.concatenate(words), np.concatenate(limits))


@kernel
def _count_matches(
    trie: Trie,
    text: tuple[Array, Array, Array],
    start: int,
    stop: int,
    unigrams: Array,
    used: Array,
    out: Array,
) -> None:
    """Fill in the clipped matches. `unigrams` (all -1) and `used` (all 0) are scratch, left as found."""
    lists, offsets, tokens = text
    for sentence in range(start, stop):
        for node in range(trie.children[sentence], trie.children[sentence + 1]):
            unigrams[trie.word[node]] = node
        for hypothesis in range(lists[sentence], lists[sentence + 1]):
            end = offsets[hypothesis + 1]
            for position in range(offsets[hypothesis], end):
                node, depth = unigrams[tokens[position]], 0
                while node >= 0:
                    used[node] += 1
                    out[hypothesis, MATCHES + depth] += used[node] <= trie.limit[node]
                    depth += 1
                    node = _child(trie, node, tokens[position + depth]) if position + depth < end else -1
            _clear_subtree(trie, sentence, used)
        for node in range(trie.children[sentence], trie.children[sentence + 1]):
            unigrams[trie.word[node]] = -1


@step(_nrt=False, forceinline=True)
def _child(trie: Trie, node: int, word: int) -> int:
    for child in range(trie.children[node], trie.children[node + 1]):
        if trie.word[child] == word:
            return child
    return -1


@step(_nrt=False)
def _clear_subtree(trie: Trie, root: int, used: Array) -> None:
    first, last = root, root + 1
    for _ in range(ORDER):
        first, last = trie.children[first], trie.children[last]
        for node in range(first, last):
            used[node] = 0


@step(_nrt=False)
def bleu(totals: Array) -> float:
    """BLEU in [0, 1] of summed statistics, with sacrebleu's default smoothing. Python may call it too."""
    if totals[MATCHES] == 0 or totals[TOTALS + ORDER - 1] == 0:
        return 0.0
    matched, possible, smoothed = 1.0, 1.0, 1.0
    for depth in range(ORDER):
        if totals[MATCHES + depth] == 0:
            smoothed /= 2
            matched *= smoothed
        else:
            matched *= totals[MATCHES + depth]
        possible *= totals[TOTALS + depth]
    shortfall = totals[REFERENCE_LENGTH] / totals[LENGTH] - 1
    return math.sqrt(math.sqrt(matched / possible)) * (math.exp(-shortfall) if shortfall > 0 else 1.0)


def corpus_bleu(statistics: Array) -> float:
    """BLEU from 0 to 100, of a row of statistics for each sentence."""
    return 100 * bleu(statistics.sum(axis=0))
