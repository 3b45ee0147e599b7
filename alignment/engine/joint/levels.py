"""A text's word pairs at three levels: whole words in lower case, long stems and short stems."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import CellIndex, PairTable
from alignment.engine.joint.spelling import Cognates, plain, stem
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel
from workbench.core.compute.threads import run_both
from workbench.core.corpus import Bitext, Corpus

STEM_LETTERS = (5, 3)
KEPT_CELLS = 16_000_000  # in memory. A text with more needs the room for its tables of word pairs


class Vocabulary(NamedTuple):
    words: Sequence[str]
    frequencies: Array


class Pairs(NamedTuple):
    """The pairs that share a sentence. Source word `s` has those numbered `offsets[s]:offsets[s + 1]`."""

    offsets: Array
    targets: Array  # int32; unlike in a `PairTable`, in any order


class Stemming(NamedTuple):
    """How a level's words go to those of the next, their stems.

    Kernels take the source words one stem at a time, with scratch space that has an item for each target
    stem. So no pair needs to store the number of its pair of stems, which would be a fifth of the memory.
    """

    words: Array  # source words, in the order of their stems
    offsets: Array  # source stem `s` has `words[offsets[s]:offsets[s + 1]]`
    target_stems: Array  # by target word

    @classmethod
    def of(cls, source_stems: Array, target_stems: Array) -> "Stemming":
        return cls(
            np.argsort(source_stems, kind="stable"), offsets_of(np.bincount(source_stems)), target_stems
        )


class Level(NamedTuple):
    source: Vocabulary
    target: Vocabulary
    pairs: Pairs
    stemming: Stemming  # at the last level, all words share one stem


class LevelledText:
    """A text in lower case, with its cells, its cognates and its levels."""

    def __init__(self, text: Bitext) -> None:
        lowered = Bitext(*(_folded(side) for side in (text.source, text.target)))
        self.text = lowered.keep(lowered.alignable)  # with the ids of the first level
        self.index, stems = run_both(
            lambda: CellIndex(self.text, KEPT_CELLS),
            lambda: (Stems.of(self.text.source.words), Stems.of(self.text.target.words)),
        )
        source, target = stems
        frequencies = self.text.source.counts, self.text.target.counts
        self.cognates, self.levels = run_both(
            lambda: Cognates.among(self.index.table, source.plain, target.plain),
            lambda: levels_of(self.index.table, (source, target), frequencies),
        )


def _folded(side: Corpus) -> Corpus:
    """In lower case. If that joins no two words, as in a text that is so already, the tokens are shared."""
    words = list(map(str.casefold, side.words))
    return replace(side, words=words) if len(set(words)) == len(words) else side.map_words(str.casefold)


class Stems(NamedTuple):
    """One side's words at every level."""

    plain: Sequence[str]  # the first level's, without accents
    words: Sequence[Sequence[str]]  # by level
    parents: Sequence[Array]  # by level: each word's id at the next, and at the last level 0

    @classmethod
    def of(cls, words: Sequence[str]) -> "Stems":
        shorter: Sequence[str] = list(map(plain, words))
        plain_words, levels, parents = shorter, [words], []
        for letters in STEM_LETTERS:
            stems = Corpus.from_sentences([[stem(word, letters) for word in shorter]])
            levels.append(shorter := stems.words)
            parents.append(stems.tokens)
        return cls(plain_words, levels, [*parents, np.zeros(len(shorter), np.int32)])

    def vocabularies(self, frequencies: Array) -> list[Vocabulary]:
        """Each level's, given the frequencies of the first level's words."""
        result = [Vocabulary(self.words[0], frequencies)]
        for words, parents in zip(self.words[1:], self.parents[:-1], strict=True):
            result.append(Vocabulary(words, np.bincount(parents, result[-1].frequencies)))
        return result


def levels_of(table: PairTable, stems: Sequence[Stems], frequencies: Sequence[Array]) -> list[Level]:
    """The levels above a table of word pairs. The other arguments have the source's, then the target's."""
    source, target = stems
    stemmings = list(map(Stemming.of, source.parents, target.parents))
    pairs = [Pairs(*table)]
    for stemming in stemmings[:-1]:
        pairs.append(_stem_pairs(pairs[-1], stemming))
    vocabularies = source.vocabularies(frequencies[0]), target.vocabularies(frequencies[1])
    return list(map(Level, *vocabularies, pairs, stemmings))


def _stem_pairs(pairs: Pairs, stemming: Stemming) -> Pairs:
    """The pairs of the next level."""
    # There are at most as many as at this level, and pages that stay untouched cost no memory.
    room = Pairs(np.zeros(len(stemming.offsets), np.int64), np.empty(len(pairs.targets) + 1, np.int32))
    _list_stem_pairs(pairs, stemming, np.full(len(stemming.target_stems), -1, np.int32), room)
    return room._replace(targets=room.targets[: room.offsets[-1]])


@kernel
def _list_stem_pairs(pairs: Pairs, stemming: Stemming, met: Array, result: Pairs) -> None:
    """`met` holds the last source stem that met each target stem. A repeat is written, then overwritten."""
    used = 0
    for source_stem in range(len(stemming.offsets) - 1):
        for place in range(stemming.offsets[source_stem], stemming.offsets[source_stem + 1]):
            word = stemming.words[place]
            for pair in range(pairs.offsets[word], pairs.offsets[word + 1]):
                target = stemming.target_stems[pairs.targets[pair]]
                result.targets[used] = target
                used += met[target] != source_stem
                met[target] = source_stem
        result.offsets[source_stem + 1] = used
