"""EM by agreement: a link counts as the product of its posteriors in the two directions."""

import threading
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ONE, Cells, sentence_pair
from alignment.engine.generative.ibm1 import FORWARD, REVERSE
from alignment.engine.joint.evidence import PreparedText
from alignment.engine.joint.hmm import Parameters, WordOrder, new_jump_counts, posteriors
from alignment.engine.joint.levels import LevelledText
from alignment.engine.joint.lexicon import affinities, count_levels
from alignment.engine.joint.stored import StoredHmms, StoredLevel
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel
from workbench.core.compute.memory import return_freed_memory
from workbench.core.compute.threads import run_both
from workbench.core.progress import tracked

UNORDERED_ITERATIONS = 3
HMM_ITERATIONS = 3
LINKS_PER_WORD = 0.5  # early products are tiny, and are scaled to this so that the priors do not drown them
COGNATE_START = 5  # the first affinity of equal words, over that of others
NEGLIGIBLE = 1e-5  # a product of posteriors that is not worth counting, in a pair of up to SENTENCE_CELLS
SENTENCE_CELLS = 200 * 200  # in a larger pair every first product is smaller, and so is what is negligible


class WordTallies(NamedTuple):
    """What the HMMs expect of single words, as int64 in fixed point."""

    source: Array  # each word's links in the direction that emits it
    target: Array
    jumps: Array  # see `new_jump_counts`


def train(text: LevelledText, hmm_iterations: int = HMM_ITERATIONS) -> tuple[StoredHmms, PreparedText]:
    """The trained HMMs, and what applying them to this text would give at a further cost.

    Arrays with an item for each word pair are most of the memory, so each is dropped as soon as it is spent.
    """
    words, longest = text.levels[0], text.index.longest
    table, orders = run_both(
        lambda: _first_affinities(text),
        lambda: (WordOrder.initial(words.source, longest), WordOrder.initial(words.target, longest)),
    )
    source, target = orders
    last = UNORDERED_ITERATIONS + hmm_iterations
    for iteration in tracked(range(1, last + 1)):
        ordered = iteration > UNORDERED_ITERATIONS
        return_freed_memory()
        agreement, tallies = expect(text, Parameters(table, source, target), ordered)
        del table
        links = agreement.astype(np.float32)
        if ordered:
            links /= ONE
            source = source.reestimated(words.source.frequencies, tallies.source, tallies.jumps[FORWARD])
            target = target.reestimated(words.target.frequencies, tallies.target, tallies.jumps[REVERSE])
        else:
            tokens = (words.source.frequencies.sum() + words.target.frequencies.sum()) / 2
            links *= LINKS_PER_WORD * float(tokens / max(1, agreement.sum()))
        del agreement
        counts = count_levels(text.levels, links, discount=ordered)
        del links
        if iteration == last:
            stored = list(map(StoredLevel.of, text.levels, counts))
        return_freed_memory()
        table = affinities(text, counts)
    prepared = PreparedText(
        text, Parameters(table, source, target), stored[0].counts.source, stored[0].counts.target
    )
    return StoredHmms(stored, source, target), prepared


def expect(text: LevelledText, model: Parameters, ordered: bool = True) -> tuple[Array, WordTallies]:
    """The E step: each word pair's expected links in fixed point, and the tallies, which need `ordered`.

    The threads take turns at one array of pair counts, so that memory does not grow with their number.
    """
    words = text.levels[0]
    agreement, turn = np.zeros(len(words.pairs.targets), np.int64), threading.Lock()

    def new_tallies() -> WordTallies:
        source, target = (np.zeros(len(side.words), np.int64) for side in (words.source, words.target))
        return WordTallies(source, target, new_jump_counts(model))

    def count(cells: Cells, start: int, stop: int, tallies: WordTallies) -> None:
        values = posteriors(model, cells, start, stop, tallies.jumps if ordered else None)
        if ordered:
            _tally_words(cells, start, stop, values, tallies)
        offsets = cells.offsets[start : stop + 1]
        agreed = np.empty(len(values) + 1, np.uint32)
        agreed = agreed[: _sift(offsets, values, agreed)]
        with turn:
            _add_agreement(cells.pairs[offsets[0] : offsets[-1]], values, agreed, agreement)

    return agreement, text.index.fold(count, new_tallies)


def _first_affinities(text: LevelledText) -> Array:
    table = np.ones((len(text.levels[0].pairs.targets), 2), np.float32)
    table[text.cognates.pairs] = 1 + COGNATE_START * text.cognates.likeness[:, None]
    return table


@kernel
def _sift(offsets: Array, values: Array, agreed: Array) -> int:
    """List the cells whose product of posteriors matters, so that adding them has no branch to wait on.

    Every cell is written and a negligible one is overwritten, so `agreed` needs one spare item.
    """
    used = 0
    for row in range(len(offsets) - 1):
        negligible = NEGLIGIBLE * min(1.0, SENTENCE_CELLS / max(1, offsets[row + 1] - offsets[row]))
        for cell in range(np.uint64(offsets[row] - offsets[0]), np.uint64(offsets[row + 1] - offsets[0])):
            agreed[np.uint64(used)] = cell
            used += values[cell, FORWARD] * values[cell, REVERSE] > negligible
    return used


@kernel
def _add_agreement(pairs: Array, values: Array, agreed: Array, counts: Array) -> None:
    for cell in agreed:
        counts[np.uint32(pairs[cell])] += int(values[cell, FORWARD] * values[cell, REVERSE] * ONE)


@kernel
def _tally_words(cells: Cells, start: int, stop: int, values: Array, tallies: WordTallies) -> None:
    cell = 0
    for row in range(start, stop):
        source, target, _ = sentence_pair(cells, row)
        for word in source:
            linked = 0.0
            for other in target:
                linked += values[cell, REVERSE]
                tallies.target[other] += int(values[cell, FORWARD] * ONE)
                cell += 1
            tallies.source[word] += int(linked * ONE)
