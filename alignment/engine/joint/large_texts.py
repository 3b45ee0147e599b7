"""Training on a text whose word pairs are too many for memory.

Most pairs of words that share a sentence are never linked. So the text is taken a share at a time. Each share
is trained on as any text is, and only the word pairs that it links are kept. The model is made from the sum
of all the shares' expected links.

Each share starts afresh. Starting from the earlier shares' model is less accurate: their first guesses about
a rare word would stand, whatever a later share shows.
"""

import math
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ONE, PairTable, spans_of
from alignment.engine.joint.hmm import KINDS, OTHER_WORDS, Parameters, WordOrder, null_odds
from alignment.engine.joint.levels import LevelledText, Stems, levels_of
from alignment.engine.joint.lexicon import count_levels
from alignment.engine.joint.stored import KnownWords, StoredHmms, StoredLevel
from alignment.engine.joint.training import HMM_ITERATIONS, expect, train
from alignment.engine.joint.word_kinds import frequent_marks, word_kinds
from alignment.engine.link_keys import run_starts
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.corpus import Bitext
from workbench.core.progress import stage, tracked

WHOLE_CELLS = 320_000_000  # a text with more cells is trained on in shares
SHARE_CELLS = 160_000_000  # the most cells of a share, and of a piece that is aligned at once
SHARE_RUNS = 4
LEAST_KEPT = 0.002  # expected links of a word pair in one share
WORD_BITS = 32  # a pair's key has its source word above its target word


class _Totals(NamedTuple):
    """What some shares hold, in the word ids of the whole text."""

    keys: Array  # of the word pairs that they link, ascending
    links: Array  # float32, expected for each key
    frequencies: tuple[Array, ...]  # by side, then by word
    linked: tuple[Array, ...]  # likewise, as in `WordTallies`

    def plus(self, other: "_Totals") -> "_Totals":
        keys = np.concatenate((self.keys, other.keys))
        order = np.argsort(keys, kind="stable")
        starts = run_starts(keys[order])
        return _Totals(
            keys=keys[order[starts]],
            links=np.add.reduceat(np.concatenate((self.links, other.links))[order], starts),
            frequencies=tuple(map(np.add, self.frequencies, other.frequencies)),
            linked=tuple(map(np.add, self.linked, other.linked)),
        )


def cell_offsets(text: Bitext) -> Array:
    """Where each pair's cells would start in one index. The last item is their number."""
    return offsets_of(text.source.lengths * text.target.lengths * text.alignable)


def compacted(text: Bitext, rows: Array) -> Bitext:
    """These rows with a vocabulary of their own, so that work on them does not grow with the text's."""
    return Bitext(text.source.select(rows).compact(), text.target.select(rows).compact())


def train_in_shares(text: Bitext) -> StoredHmms:
    learner, shares = _Learner(text), _shares(text)
    for number, rows in tracked(list(enumerate(shares, 1))):
        with stage(f"Training on share {number} of {len(shares)}", 1):
            learner.add(LevelledText(compacted(text, rows)))
    return learner.hmms()


def _shares(text: Bitext) -> list[Array]:
    """The rows of each share: a few long runs, from all over the text.

    A rare word mostly recurs within one document, and its occurrences must be seen together to be linked
    well. Several runs make the first share a fair sample of a text that joins different corpora.
    """
    offsets = cell_offsets(text)
    count = math.ceil(offsets[-1] / SHARE_CELLS)
    runs = [np.arange(*span) for span in spans_of(offsets, math.ceil(offsets[-1] / (count * SHARE_RUNS)))]
    return [np.concatenate(runs[share::count]) for share in range(min(count, len(runs)))]


class _Learner:
    """Sums the shares' counts. Jumps are the first share's alone, since it has ample of those."""

    def __init__(self, text: Bitext) -> None:
        sides = text.source, text.target
        self.words = [KnownWords(list(dict.fromkeys(map(str.casefold, side.words)))) for side in sides]
        self.totals: _Totals | None = None
        self.marks: list[list[str]] = []  # by side, the words and endings that have their own jumps
        self.jumps: list[Array] = []  # by side

    def add(self, share: LevelledText) -> None:
        with stage("", 0.8):
            model = train(share, HMM_ITERATIONS - 1)[1].parameters  # the last E step is that of `_expected`
        with stage("", 0.2):
            expected = self._expected(share, model)
        if self.totals is None:
            words = share.levels[0]
            self.marks = [frequent_marks(side, KINDS) for side in (words.source, words.target)]
            self.jumps = [model.source.jumps, model.target.jumps]
        del model
        self.totals = expected if self.totals is None else self.totals.plus(expected)

    def _expected(self, share: LevelledText, model: Parameters) -> _Totals:
        agreement, tallies = expect(share, model)
        words = share.levels[0]
        vocabularies = words.source, words.target
        ids = [known.ids_of(own.words) for known, own in zip(self.words, vocabularies, strict=True)]
        kept = np.flatnonzero(agreement > LEAST_KEPT * ONE)
        sources = ids[0][np.searchsorted(words.pairs.offsets, kept, side="right") - 1].astype(np.int64)
        keys = (sources << WORD_BITS) | ids[1][words.pairs.targets[kept]]
        order = np.argsort(keys)

        def by_word(side: int, values: Array) -> Array:
            return np.bincount(ids[side], values, len(self.words[side].words))

        return _Totals(
            keys=keys[order],
            links=(agreement[kept[order]] / ONE).astype(np.float32),
            frequencies=(by_word(0, words.source.frequencies), by_word(1, words.target.frequencies)),
            linked=(by_word(0, tallies.source), by_word(1, tallies.target)),
        )

    def hmms(self) -> StoredHmms:
        """There must have been a share."""
        totals = self.totals
        assert totals is not None
        sizes = np.bincount(totals.keys >> WORD_BITS, minlength=len(self.words[0].words))
        table = PairTable(offsets_of(sizes), totals.keys.astype(np.int32))  # the cast keeps the target word
        levels = levels_of(table, [Stems.of(known.words) for known in self.words], totals.frequencies)
        counts = count_levels(levels, totals.links, discount=True)
        source, target = (
            WordOrder(
                nulls=null_odds(totals.frequencies[side], totals.linked[side]),
                kinds=OTHER_WORDS + word_kinds(self.words[side].words, self.marks[side]),
                jumps=self.jumps[side],
            )
            for side in range(2)
        )
        return StoredHmms(list(map(StoredLevel.of, levels, counts)), source, target)
