"""What training found, apart from its text, and how it is looked up for any other text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from alignment.engine.generative.cells import ABSENT, PairTable
from alignment.engine.joint.evidence import PreparedText
from alignment.engine.joint.hmm import NULL_ODDS, OTHER_WORDS, Parameters, WordOrder
from alignment.engine.joint.levels import Level, LevelledText, Pairs
from alignment.engine.joint.lexicon import LevelCounts, WordCounts, affinities
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel
from workbench.core.compute.threads import map_rows
from workbench.core.corpus import pack_words, unpack_words


@dataclass(frozen=True, eq=False)
class KnownWords:
    words: Sequence[str]

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids_of(self, words: Sequence[str]) -> Array:
        """Each word's place among the known ones, or ABSENT."""
        return np.array([self._ids.get(word, ABSENT) for word in words], np.int32)


@dataclass(frozen=True, eq=False)
class StoredLevel:
    """A level's counts, without the pairs that were never linked."""

    source_words: KnownWords
    target_words: KnownWords
    table: PairTable
    counts: LevelCounts

    @classmethod
    def of(cls, level: Level, counts: LevelCounts) -> "StoredLevel":
        kept = np.flatnonzero(counts.pairs > 0)
        sources = np.searchsorted(level.pairs.offsets, kept, side="right") - 1
        kept = kept[np.argsort((sources << 32) | level.pairs.targets[kept])]  # by source, then by target
        sizes = np.bincount(sources, minlength=len(level.source.words))
        return cls(
            source_words=KnownWords(level.source.words),
            target_words=KnownWords(level.target.words),
            table=PairTable(offsets_of(sizes), level.pairs.targets[kept]),
            counts=counts._replace(pairs=counts.pairs[kept]),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "StoredLevel":
        return cls(
            source_words=KnownWords(unpack_words(arrays["source_words"])),
            target_words=KnownWords(unpack_words(arrays["target_words"])),
            table=PairTable(arrays["offsets"], arrays["targets"]),
            counts=LevelCounts(arrays["pairs"], WordCounts(*arrays["source"]), WordCounts(*arrays["target"])),
        )

    def to_arrays(self) -> dict[str, Array]:
        return {
            "source_words": pack_words(self.source_words.words),
            "target_words": pack_words(self.target_words.words),
            **self.table._asdict(),
            **{name: np.asarray(counts) for name, counts in self.counts._asdict().items()},
        }

    def counts_for(self, level: Level) -> LevelCounts:
        """The counts for the pairs of any text. An unknown word is as rare as can be, and has no links."""
        sources = self.source_words.ids_of(level.source.words)
        targets = self.target_words.ids_of(level.target.words)
        found = np.empty(len(level.pairs.targets), np.float32)
        copy = partial(_copy_counts, self.table, self.counts.pairs, level.pairs, sources, targets, found)
        scratch = partial(np.zeros, len(self.target_words.words) + 1, np.float32)
        map_rows(lambda first, last: copy(scratch(), first, last), level.pairs.offsets, 1 << 19)
        return LevelCounts(
            found, _select_words(self.counts.source, sources), _select_words(self.counts.target, targets)
        )


@dataclass(frozen=True, eq=False)
class StoredHmms:
    """The two directions' HMMs, for the words that they know."""

    levels: Sequence[StoredLevel]
    source: WordOrder
    target: WordOrder

    def applied_to(self, text: LevelledText) -> PreparedText:
        counts = list(map(StoredLevel.counts_for, self.levels, text.levels))
        known, words, longest = self.levels[0], text.levels[0], text.index.longest
        source = _for_words(self.source, known.source_words.ids_of(words.source.words)).reaching(longest)
        target = _for_words(self.target, known.target_words.ids_of(words.target.words)).reaching(longest)
        word_counts = counts[0].source, counts[0].target
        return PreparedText(text, Parameters(affinities(text, counts), source, target), *word_counts)


def _for_words(order: WordOrder, ids: Array) -> WordOrder:
    nulls, kinds = _look_up(order.nulls, ids, NULL_ODDS), _look_up(order.kinds, ids, OTHER_WORDS)
    return WordOrder(nulls, kinds, order.jumps)


def _select_words(counts: WordCounts, ids: Array) -> WordCounts:
    rarest = counts.rarity.max(initial=1)
    return WordCounts(_look_up(counts.links, ids, 0), _look_up(counts.rarity, ids, rarest))


def _look_up(values: Array, ids: Array, otherwise: float) -> Array:
    """`values[ids]`, with `otherwise` for ABSENT."""
    found, known = np.full(len(ids), otherwise, values.dtype), ids != ABSENT
    found[known] = values[ids[known]]
    return found


@kernel
def _copy_counts(
    table: PairTable,
    counts: Array,
    pairs: Pairs,
    sources: Array,
    targets: Array,
    found: Array,
    by_target: Array,
    first: int,
    last: int,
) -> None:
    """Write to `found` the stored count of each of the `pairs` of the source words from `first` to `last`.

    `sources` and `targets` turn the text's word ids into the table's. One source word's counts at a time are
    spread out in `by_target`, which starts as zeros. Its last item stays 0, and is where ABSENT (-1) looks.
    """
    for word in range(first, last):
        known = sources[word]
        start, stop = (0, 0) if known == ABSENT else (table.offsets[known], table.offsets[known + 1])
        for stored in range(start, stop):
            by_target[table.targets[stored]] = counts[stored]
        for pair in range(pairs.offsets[word], pairs.offsets[word + 1]):
            found[pair] = by_target[targets[pairs.targets[pair]]]
        for stored in range(start, stop):
            by_target[table.targets[stored]] = 0
