"""A text's word pairs at three levels: whole words in lower case, long stems and short stems."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import CellIndex
from alignment.engine.joint.spelling import likeness, stem
from workbench.core.arrays import Array, offsets_of
from workbench.core.corpus import Bitext, Corpus
from workbench.core.kernels import kernel

STEM_LETTERS = (5, 3)


class Vocabulary(NamedTuple):
    words: Sequence[str]
    frequencies: Array


class Level(NamedTuple):
    """The pairs that share a sentence, grouped by source word."""

    source: Vocabulary
    target: Vocabulary
    offsets: Array  # by source word
    targets: Array
    parents: Array  # each pair's number at the next level; all 0 at the last


class LevelledText:
    def __init__(self, text: Bitext) -> None:
        self.index = CellIndex(
            Bitext(text.source.map_words(str.casefold), text.target.map_words(str.casefold))
        )
        source, target = (
            Vocabulary(side.words, side.counts) for side in (self.text.source, self.text.target)
        )
        table = self.index.table
        self.likeness = likeness(table, source.words, target.words)
        self.levels = [Level(source, target, *table, np.zeros(len(table.targets), np.int32))]
        for letters in STEM_LETTERS:
            self.levels.append(_stem_level(self.levels[-1], letters))

    @property
    def text(self) -> Bitext:
        """The text in lower case, with the ids of the first level."""
        return self.index.text


def _stem_level(level: Level, letters: int) -> Level:
    """The level above this one, whose `parents` are filled in."""
    source, source_stems = _stems(level.source, letters)
    target, target_stems = _stems(level.target, letters)
    members = np.argsort(source_stems, kind="stable")
    sizes = np.zeros(len(source.words), np.int64)
    targets = np.empty_like(level.targets)
    level.parents[:] = target_stems[level.targets]
    numbers = np.full(len(target.words), -1, np.int64)
    _merge_pairs(level.offsets, members, source_stems, level.parents, numbers, sizes, targets)
    return Level(
        source, target, offsets_of(sizes), targets[: sizes.sum()].copy(), np.zeros(sizes.sum(), np.int32)
    )


def _stems(vocabulary: Vocabulary, letters: int) -> tuple[Vocabulary, Array]:
    stems = Corpus.from_sentences([list(map(partial(stem, letters=letters), vocabulary.words))])
    return Vocabulary(stems.words, np.bincount(stems.tokens, vocabulary.frequencies)), stems.tokens


@kernel
def _merge_pairs(
    offsets: Array, members: Array, stems: Array, parents: Array, numbers: Array, sizes: Array, targets: Array
) -> None:
    """Number the stem pairs, visiting source words in the order of their stems.

    `parents` comes with each pair's target stem. `numbers` is each target stem's latest pair.
    """
    used = 0
    for word in members:
        first = used - sizes[stems[word]]
        for pair in range(offsets[word], offsets[word + 1]):
            target = parents[pair]
            if numbers[target] < first:
                numbers[target], targets[used] = used, target
                used += 1
            parents[pair] = numbers[target]
        sizes[stems[word]] = used - first
