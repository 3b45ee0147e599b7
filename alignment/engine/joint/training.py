"""EM by agreement: a link counts as the product of its posteriors in the two directions."""

from functools import partial
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ONE, Cells, sentence_pair
from alignment.engine.generative.ibm1 import FORWARD, REVERSE
from alignment.engine.joint.hmm import Parameters, Side, new_jump_counts, posteriors
from alignment.engine.joint.levels import LevelledText
from alignment.engine.joint.lexicon import LevelCounts, affinities, count_levels
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel
from workbench.core.compute.threads import run_both
from workbench.core.progress import steps

UNORDERED_ITERATIONS = 3
HMM_ITERATIONS = 3
LINKS_PER_WORD = 0.5  # early products are tiny, and are scaled to this so that the priors do not drown them
COGNATE_START = 5  # the first affinity of equal words, over that of others
NEGLIGIBLE = 1e-5


class _Counts(NamedTuple):
    pairs: Array
    source: Array  # each word's links in the direction that emits it
    target: Array
    jumps: Array


def train(text: LevelledText) -> tuple[Parameters, list[LevelCounts]]:
    """The trained parameters, and the counts behind their affinities."""
    words = text.levels[0]
    frequencies = words.source.frequencies, words.target.frequencies
    table, sides = run_both(
        lambda: np.repeat(1 + COGNATE_START * text.likeness[:, None], 2, axis=1),
        lambda: (Side.initial(words.source), Side.initial(words.target)),
    )
    source, target = sides
    for ordered in steps([False] * UNORDERED_ITERATIONS + [True] * HMM_ITERATIONS):
        expect = partial(_expect, Parameters(table, source, target), ordered)
        counts = text.index.count(expect, partial(_new_counts, text))
        links = counts.pairs.astype(np.float32)
        if ordered:
            links /= ONE
            source = source.reestimated(frequencies[0], counts.source, counts.jumps[FORWARD])
            target = target.reestimated(frequencies[1], counts.target, counts.jumps[REVERSE])
        else:
            links *= LINKS_PER_WORD * float(sum(map(np.sum, frequencies)) / 2 / max(1, counts.pairs.sum()))
        del counts, expect, table  # after the index, these are the largest things in memory
        levels = count_levels(text, links, discount=ordered)
        table = affinities(text, levels)
    return Parameters(table, source, target), levels


def _new_counts(text: LevelledText) -> _Counts:
    words = text.levels[0]
    sizes = len(words.pairs.targets), len(words.source.words), len(words.target.words)
    pairs, source, target = (np.zeros(size, np.int64) for size in sizes)
    return _Counts(pairs, source, target, new_jump_counts())


def _expect(model: Parameters, ordered: bool, cells: Cells, start: int, stop: int, counts: _Counts) -> None:
    values = posteriors(model, cells, start, stop, counts.jumps if ordered else None)
    _count_agreement(cells.pairs[cells.offsets[start] : cells.offsets[stop]], values, counts.pairs)
    if ordered:
        _count_words(cells, start, stop, values, counts)


@kernel
def _count_agreement(pairs: Array, values: Array, counts: Array) -> None:
    """Cells are sifted first, so that the scatter has no branch to wait on."""
    kept = np.empty(len(pairs) + 1, np.uint32)
    used = 0
    for cell in range(len(pairs)):
        kept[used] = cell
        used += values[cell, FORWARD] * values[cell, REVERSE] > NEGLIGIBLE
    for cell in kept[:used]:
        counts[np.uint32(pairs[cell])] += int(values[cell, FORWARD] * values[cell, REVERSE] * ONE)


@kernel
def _count_words(cells: Cells, start: int, stop: int, values: Array, counts: _Counts) -> None:
    cell = 0
    for row in range(start, stop):
        source, target, _ = sentence_pair(cells, row)
        for word in source:
            linked = 0.0
            for other in target:
                linked += values[cell, REVERSE]
                counts.target[other] += int(values[cell, FORWARD] * ONE)
                cell += 1
            counts.source[word] += int(linked * ONE)
