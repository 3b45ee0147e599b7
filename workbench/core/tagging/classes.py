"""Word classes by the exchange algorithm, which raises the likelihood of a class bigram model.

The objective is mkcls's: the sum of N ln N over class bigrams, less twice that sum over classes.
"""

from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel, step
from workbench.core.corpus import Corpus
from workbench.core.progress import tracked
from workbench.core.store import shared

VERSION = 1
MAX_SWEEPS = 20
SETTLED = 0.002  # the sweeps end when one moves no more than this share of the words
MIN_GAIN = 1e-6  # so that rounding moves no word


class Neighbours(NamedTuple):
    """For each word, the other words that stand on one side of it, and how often."""

    offsets: Array  # word w has the entries offsets[w]:offsets[w + 1]
    words: Array  # [entry]: the neighbour
    counts: Array  # [entry]: how often it stands there


class Bigrams(NamedTuple):
    """The sentence boundary is one more word, after the last, with a class of its own."""

    before: Neighbours
    after: Neighbours
    repeats: Array  # how often each word follows itself
    counts: Array  # how often each word occurs


class Partition(NamedTuple):
    """The present classes, and the counts that the objective needs of them."""

    classes: Array  # of each word
    pairs: Array  # [class, next class]: how often the two stand together
    sizes: Array  # tokens in each class
    n_log_n: Array  # n ln n, looked up by n, for every count that can occur


def word_classes(corpus: Corpus, count: int = 50) -> Array:
    """The int32 class, below `count`, of each word id. The same text always gives the same classes."""
    key = {"corpus": corpus.digest, "count": count, "version": VERSION}
    return shared("classes", key, lambda: {"classes": _cluster(corpus, count)})["classes"]


def _cluster(corpus: Corpus, count: int) -> Array:
    boundary = len(corpus.words)
    # All word ids in one row, with the boundary before, between and after the sentences.
    text = np.insert(corpus.tokens, np.unique(corpus.offsets), boundary).astype(np.int64)
    order = np.argsort(-corpus.counts, kind="stable")  # the commonest word first
    classes = np.full(boundary + 1, count, np.int64)  # only the boundary keeps the class `count`
    classes[order] = np.minimum(np.arange(boundary), count - 1)  # the commonest words start alone
    order = order[corpus.counts[order] > 0]

    bigrams = _count_bigrams(text, boundary + 1)
    partition = _count_classes(text, classes, count + 1)
    before, after = np.zeros((2, count + 1), np.int64)  # one word's neighbours, counted by their class
    gains = np.zeros(count)
    for _ in tracked(range(MAX_SWEEPS)):
        if _sweep(order, bigrams, partition, before, after, gains) <= SETTLED * len(order):
            break
    return classes[:-1].astype(np.int32)


def _count_bigrams(text: Array, size: int) -> Bigrams:
    """`size` is the number of word ids. A bigram's key is its first word times that, plus its second."""
    repeated = text[:-1] == text[1:]
    keys, counts = np.unique((text[:-1] * size + text[1:])[~repeated], return_counts=True)
    first, second = np.divmod(keys, size)
    by_second = np.argsort(second, kind="stable")
    return Bigrams(
        before=Neighbours(
            offsets_of(np.bincount(second, minlength=size)), first[by_second], counts[by_second]
        ),
        after=Neighbours(offsets_of(np.bincount(first, minlength=size)), second, counts),
        repeats=np.bincount(text[1:][repeated], minlength=size),
        counts=np.bincount(text[1:], minlength=size),
    )


def _count_classes(text: Array, classes: Array, size: int) -> Partition:
    pairs = np.bincount(classes[text[:-1]] * size + classes[text[1:]], minlength=size**2).reshape(size, size)
    n = np.arange(len(text), dtype=np.float64)
    return Partition(classes, pairs, sizes=pairs.sum(axis=0), n_log_n=n * np.log(np.maximum(n, 1)))


@kernel
def _sweep(
    order: Array, bigrams: Bigrams, partition: Partition, before: Array, after: Array, gains: Array
) -> int:
    """Move each word to its best class, and count the moves. The last three arrays are scratch space."""
    moves = 0
    for word in order:
        _count_neighbours(bigrams.before, word, partition.classes, before)
        _count_neighbours(bigrams.after, word, partition.classes, after)
        count, repeats = bigrams.counts[word], bigrams.repeats[word]
        old = best = partition.classes[word]
        _add_word(partition, old, before, after, count, repeats, -1)
        _score_classes(partition, before, after, count, repeats, gains)
        for candidate in range(len(gains)):
            if gains[candidate] > gains[best] + MIN_GAIN:
                best = candidate
        _add_word(partition, best, before, after, count, repeats, 1)
        partition.classes[word] = best
        moves += best != old
    return moves


@step(_nrt=False)
def _count_neighbours(neighbours: Neighbours, word: int, classes: Array, by_class: Array) -> None:
    for other in range(len(by_class)):
        by_class[other] = 0
    for entry in range(neighbours.offsets[word], neighbours.offsets[word + 1]):
        by_class[classes[neighbours.words[entry]]] += neighbours.counts[entry]


@step(_nrt=False)
def _add_word(
    partition: Partition, to: int, before: Array, after: Array, count: int, repeats: int, sign: int
) -> None:
    """Add a word's counts to the class `to`, or with a `sign` of -1 take them out."""
    for other in range(len(before)):
        partition.pairs[other, to] += sign * before[other]
        partition.pairs[to, other] += sign * after[other]
    partition.pairs[to, to] += sign * repeats
    partition.sizes[to] += sign * count


@step(_nrt=False)
def _score_classes(
    partition: Partition, before: Array, after: Array, count: int, repeats: int, gains: Array
) -> None:
    """What the objective gains when a word that is in no class joins each one."""
    pairs, sizes, n_log_n = partition.pairs, partition.sizes, partition.n_log_n
    # First the bigrams within the class, and its size. Then those with each other class.
    for to in range(len(gains)):
        own = pairs[to, to]
        gains[to] = n_log_n[own + before[to] + after[to] + repeats] - n_log_n[own]
        gains[to] -= 2 * (n_log_n[sizes[to] + count] - n_log_n[sizes[to]])
    for other in range(len(before)):
        if before[other]:
            for to in range(len(gains)):
                if to != other:
                    gains[to] += n_log_n[pairs[other, to] + before[other]] - n_log_n[pairs[other, to]]
        if after[other]:
            for to in range(len(gains)):
                if to != other:
                    gains[to] += n_log_n[pairs[to, other] + after[other]] - n_log_n[pairs[to, other]]
