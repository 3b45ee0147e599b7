"""A text's word pairs at three levels: whole words in lower case, long stems and short stems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import CellIndex
from alignment.engine.joint.spelling import likeness, plain, stem
from workbench.core.arrays import Array, offsets_of
from workbench.core.corpus import Bitext, Corpus
from workbench.core.kernels import kernel

STEM_LETTERS = (5, 3)


class Vocabulary(NamedTuple):
    words: Sequence[str]
    frequencies: Array


class Pairs(NamedTuple):
    """The pairs that share a sentence, grouped by source word."""

    offsets: Array
    targets: Array
    parents: Array  # each pair's number at the next level; all 0 at the last

    @classmethod
    def of(cls, offsets: Array, targets: Array) -> "Pairs":
        return cls(offsets, targets, np.zeros(len(targets), np.int32))


class Level(NamedTuple):
    source: Vocabulary
    target: Vocabulary
    pairs: Pairs


class LevelledText:
    def __init__(self, text: Bitext) -> None:
        sides = (side.map_words(str.casefold) for side in (text.source, text.target))
        self.index = CellIndex(Bitext(*sides))
        self.text = self.index.text  # in lower case, with the ids of the first level
        vocabularies = [Vocabulary(side.words, side.counts) for side in (self.text.source, self.text.target)]
        source, target = (Vocabulary(list(map(plain, words)), counts) for words, counts in vocabularies)
        self.likeness = likeness(self.index.table, source.words, target.words)
        self.levels = [Level(vocabularies[0], vocabularies[1], Pairs.of(*self.index.table))]
        for letters in STEM_LETTERS:
            (source, source_stems), (target, target_stems) = _stems(source, letters), _stems(target, letters)
            pairs = _stem_pairs(self.levels[-1].pairs, source_stems, target_stems)
            self.levels.append(Level(source, target, pairs))


def _stems(vocabulary: Vocabulary, letters: int) -> tuple[Vocabulary, Array]:
    """The stems of plain words, and each word's stem."""
    stems = Corpus.from_sentences([[stem(word, letters) for word in vocabulary.words]])
    return Vocabulary(stems.words, np.bincount(stems.tokens, vocabulary.frequencies)), stems.tokens


def _stem_pairs(pairs: Pairs, source_stems: Array, target_stems: Array) -> Pairs:
    """The pairs of the next level. Fills in `pairs.parents`."""
    sizes = np.zeros(source_stems.max(initial=-1) + 1, np.int64)
    latest = np.full(len(target_stems), -1, np.int64)
    targets = np.empty_like(pairs.targets)
    _merge_pairs(
        pairs, np.argsort(source_stems, kind="stable"), source_stems, target_stems, latest, sizes, targets
    )
    return Pairs.of(offsets_of(sizes), targets[: sizes.sum()].copy())


@kernel
def _merge_pairs(
    pairs: Pairs,
    order: Array,
    source_stems: Array,
    target_stems: Array,
    latest: Array,
    sizes: Array,
    targets: Array,
) -> None:
    """Number the stem pairs, visiting source words in the order of their stems.

    `latest` holds the last pair that each target stem was given.
    """
    used = 0
    for word in order:
        first = used - sizes[source_stems[word]]
        for pair in range(pairs.offsets[word], pairs.offsets[word + 1]):
            target = target_stems[pairs.targets[pair]]
            if latest[target] < first:
                latest[target], targets[used] = used, target
                used += 1
            pairs.parents[pair] = latest[target]
        sizes[source_stems[word]] = used - first
