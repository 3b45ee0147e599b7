"""Training on a text whose word pairs are too many for memory.

Most pairs of words that share a sentence are never linked. So the text is taken a share at a time, and only
the pairs that a share links are kept from it. The first share is trained on as any text is. Each later one is
aligned by the HMMs of those before it, and its expected links are added to theirs: this is incremental EM,
after Neal and Hinton (1998).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ONE, PairTable
from alignment.engine.joint.evidence import Prepared
from alignment.engine.joint.hmm import KINDS, OTHER_WORDS, WordOrder, null_odds
from alignment.engine.joint.kinds import frequent_marks, word_kinds
from alignment.engine.joint.levels import LevelledText, Stems, levels_of
from alignment.engine.joint.lexicon import count_levels
from alignment.engine.joint.stored import KnownWords, StoredHmms, StoredLevel
from alignment.engine.joint.training import expect, train
from alignment.engine.link_keys import run_starts
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.corpus import Bitext
from workbench.core.progress import stage, steps

WHOLE_CELLS = 320_000_000  # a text with more cells is trained on in shares
SHARE_CELLS = 160_000_000  # the most cells of a share, and of a piece that is aligned at once
LEAST_KEPT = 0.005  # expected links of a word pair in one share
ROUNDS = 2  # for each later share: in the second, its new words profit from their own links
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
    """A share takes every n-th pair, so that each is a fair sample of a text that is sorted or mixed."""
    rows = np.flatnonzero(text.alignable)
    count = min(len(rows), -(-int(cell_offsets(text)[-1]) // SHARE_CELLS))
    with stage("Training on the first share", 3 / (count + 2)):
        _, prepared = train(LevelledText(compacted(text, rows[::count])))
        learner = _Learner(text, prepared)
        del prepared
    for share in steps(range(1, count)):
        with stage(f"Training on share {share + 1} of {count}", 1):
            learner.add(LevelledText(compacted(text, rows[share::count])))
    return learner.hmms


class _Learner:
    """The HMMs of the shares so far. Jumps stay as the first share left them, since it has ample of those."""

    def __init__(self, text: Bitext, first: Prepared) -> None:
        sides = text.source, text.target
        self.stems = [Stems.of(list(dict.fromkeys(map(str.casefold, side.words)))) for side in sides]
        self.known = [list(map(KnownWords, stems.words)) for stems in self.stems]  # by side, then by level
        words = first.text.levels[0]
        self.kinds = [
            OTHER_WORDS + word_kinds(stems.words[0], frequent_marks(vocabulary, KINDS))
            for stems, vocabulary in zip(self.stems, (words.source, words.target), strict=True)
        ]
        self.jumps = first.parameters.source.jumps, first.parameters.target.jumps
        self.totals = self._expected(first)
        self.hmms = self._hmms_of(self.totals)

    def add(self, share: LevelledText) -> None:
        earlier = self.totals
        for _ in steps(range(ROUNDS)):
            self.totals = earlier.plus(self._expected(self.hmms.applied_to(share)))
            self.hmms = self._hmms_of(self.totals)

    def _expected(self, share: Prepared) -> _Totals:
        agreement, tallies = expect(share.text, share.parameters)
        words = share.text.levels[0]
        vocabularies = words.source, words.target
        ids = [known[0].ids_of(own.words) for known, own in zip(self.known, vocabularies, strict=True)]
        kept = np.flatnonzero(agreement > LEAST_KEPT * ONE)
        sources = ids[0][np.searchsorted(words.pairs.offsets, kept, side="right") - 1].astype(np.int64)
        keys = (sources << WORD_BITS) | ids[1][words.pairs.targets[kept]]
        order = np.argsort(keys)

        def by_word(side: int, values: Array) -> Array:
            return np.bincount(ids[side], values, len(self.kinds[side]))

        return _Totals(
            keys=keys[order],
            links=(agreement[kept[order]] / ONE).astype(np.float32),
            frequencies=(by_word(0, words.source.frequencies), by_word(1, words.target.frequencies)),
            linked=(by_word(0, tallies.source), by_word(1, tallies.target)),
        )

    def _hmms_of(self, totals: _Totals) -> StoredHmms:
        sizes = np.bincount(totals.keys >> WORD_BITS, minlength=len(self.kinds[0]))
        table = PairTable(offsets_of(sizes), totals.keys.astype(np.int32))  # the cast keeps the target word
        levels = levels_of(table, self.stems, totals.frequencies)
        counts = count_levels(levels, totals.links, discount=True)
        stored = [
            replace(StoredLevel.of(level, own), source_words=source, target_words=target)
            for level, own, source, target in zip(levels, counts, *self.known, strict=True)
        ]
        nulls = map(null_odds, totals.frequencies, totals.linked)
        return StoredHmms(stored, *map(WordOrder, nulls, self.kinds, self.jumps))
