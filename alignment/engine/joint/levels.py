"""A text's word pairs at three levels: whole words in lower case, long stems and short stems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import CellIndex, PairTable
from alignment.engine.joint.spelling import likeness, plain, stem
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel
from workbench.core.compute.threads import run_both
from workbench.core.corpus import Bitext, Corpus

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
        lowered = Bitext(*(side.map_words(str.casefold) for side in (text.source, text.target)))
        self.text = lowered.keep(lowered.usable)  # with the ids of the first level
        self.index, spellings = run_both(
            lambda: CellIndex(self.text),
            lambda: (_Spellings.of(self.text.source), _Spellings.of(self.text.target)),
        )
        source, target = spellings
        self.likeness, self.levels = run_both(
            lambda: likeness(self.index.table, source.plain, target.plain),
            lambda: _levels(self.index.table, source, target),
        )


class _Spellings(NamedTuple):
    """One side's words at every level."""

    plain: Sequence[str]
    vocabularies: Sequence[Vocabulary]
    parents: Sequence[Array]  # each word's id at the next level

    @classmethod
    def of(cls, side: Corpus) -> "_Spellings":
        words = plain_words = list(map(plain, side.words))
        vocabularies, parents = [Vocabulary(side.words, side.counts)], []
        for letters in STEM_LETTERS:
            stems = Corpus.from_sentences([[stem(word, letters) for word in words]])
            vocabularies.append(
                Vocabulary(stems.words, np.bincount(stems.tokens, vocabularies[-1].frequencies))
            )
            parents.append(stems.tokens)
            words = list(stems.words)
        return cls(plain_words, vocabularies, parents)


def _levels(table: PairTable, source: _Spellings, target: _Spellings) -> list[Level]:
    pairs = [Pairs.of(*table)]
    for source_stems, target_stems in zip(source.parents, target.parents, strict=True):
        pairs.append(_stem_pairs(pairs[-1], source_stems, target_stems))
    return list(map(Level, source.vocabularies, target.vocabularies, pairs))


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
