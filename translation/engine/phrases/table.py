"""A phrase table: the counts of every phrase pair, found by its source phrase."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from translation.engine.phrases.counting import ENTRY, SINGLE_TALLIES, ScoredSides, count_pairs
from translation.engine.phrases.extraction import extract
from translation.engine.phrases.lexical import lexical_scores, link_sides
from translation.engine.phrases.trie import ABSENT, find_phrases, number_phrases
from workbench.core import store
from workbench.core.arrays import Array, offsets_of, select_rows
from workbench.core.corpus import Corpus
from workbench.core.progress import stage
from workbench.core.threads import run_together

COUNTS_KEPT = 5  # smoothing tells pairs seen 1 to 4 times from the rest


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """Entries name their phrases by position in the training text, which the table does not hold."""

    trie: Array
    offsets: Array  # source phrase p has entries[offsets[p]:offsets[p + 1]]
    entries: Array  # ENTRY
    tallies: Array
    counts_of_counts: Array  # at k, how many pairs occur k times; the last is for that many or more
    sources_by_length: Array  # how many source phrases have a translation
    link_offsets: Array  # the target's view of the links, as in `LinkedSide`
    link_sources: Array

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "PhraseTable":
        return cls(**arrays)

    def to_arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def longest(self) -> int:
        return len(self.sources_by_length)

    @property
    def pairs(self) -> int:
        """How many the training text has, with an entry or not."""
        return int(self.counts_of_counts.sum())

    def find(self, text: Corpus) -> Array:
        """`find_phrases` for a text with the training source's ids."""
        return find_phrases(self.trie, text, self.longest)

    def rows(self, phrases: Array) -> tuple[Array, Array]:
        """The entries' row numbers for these source phrases, and their offsets. ABSENT has none."""
        present = phrases != ABSENT
        rows, offsets = select_rows(self.offsets, phrases[present])
        return rows, offsets[offsets_of(present)]


class _Numbered(NamedTuple):
    trie: Array
    spans: Array


class _Shard(NamedTuple):
    """What the pairs of one source length add to a table."""

    entries: Array
    tallies: Array
    kept: Array  # which of the distinct pairs have an entry
    sources: Array  # for each distinct pair: its phrases' numbers, and its count
    targets: Array
    counts: Array


def build_table(
    source: Corpus, target: Corpus, links: Links, longest: int, only_for: Corpus | None = None
) -> PhraseTable:
    """Extract and count the pairs of up to `longest` words a side.

    With `only_for`, a text with the source's ids, only phrases of that text get entries. These are exactly
    the whole table's, since all pairs are still counted: that takes one sort, and scoring is what is slow.
    """
    with stage("Numbering phrases", 0.3):
        sources, targets = run_together(
            *(partial(_numbered, text, longest, share=only_for is not None) for text in (source, target))
        )
    with stage("Scoring words", 0.1):
        source_side, target_side = link_sides(source, target, links)
        scores = run_together(
            partial(lexical_scores, source, source_side, target, target_side),
            partial(lexical_scores, target, target_side, source, source_side),
        )
    wanted = np.full(len(sources.trie), only_for is None)
    if only_for is not None:
        found = find_phrases(sources.trie, only_for, longest)
        wanted[found[found != ABSENT]] = True
    count = partial(_count, ScoredSides(source_side, target_side, *scores), sources, targets, wanted)
    with stage("Extracting phrases", 0.6):
        shards = run_together(*(partial(count, length) for length in range(1, longest + 1)))
    return _join(shards, sources.trie, len(targets.trie), target_side.offsets, target_side.partners)


def _numbered(text: Corpus, longest: int, share: bool) -> _Numbered:
    """The numbers do not depend on the links, so the evaluations of a tuning run share them."""
    build = partial(number_phrases, text, longest)
    key = {"text": text.digest, "longest": longest, "version": 1}
    return _Numbered(**(store.shared("phrase-numbers", key, build) if share else build()))


def _count(sides: ScoredSides, sources: _Numbered, targets: _Numbered, wanted: Array, length: int) -> _Shard:
    occurrences = extract(sides.source, sides.target, length, len(targets.spans))
    source = sources.spans[length - 1][occurrences["source"]]
    target = targets.spans[occurrences["target_length"] - 1, occurrences["target"]]
    keys = source.astype(np.int64) << 32 | target
    pairs, counts = np.unique(keys, return_counts=True)
    kept = wanted[pairs >> 32]
    chosen = np.flatnonzero(wanted[source])
    grouped = occurrences.take(chosen[np.argsort(keys[chosen])])
    entries, tallies = count_pairs(grouped, offsets_of(counts[kept]), length, sides)
    return _Shard(entries, tallies, kept, *(part.astype(np.int32) for part in (pairs >> 32, pairs, counts)))


def _join(shards: list[_Shard], trie: Array, target_phrases: int, *links: Array) -> PhraseTable:
    """Empties `shards` as it goes, so that the entries are never held twice."""
    target_counts, target_kinds = np.zeros((2, target_phrases), np.int32)
    sizes, counts_of_counts = np.zeros(len(trie), np.int32), np.zeros(COUNTS_KEPT + 1, np.int64)
    for shard in shards:
        np.add.at(target_counts, shard.targets, shard.counts)
        np.add.at(target_kinds, shard.targets, np.int32(1))
        np.add.at(sizes, shard.sources[shard.kept], np.int32(1))
        counts_of_counts += np.bincount(np.minimum(shard.counts, COUNTS_KEPT), minlength=COUNTS_KEPT + 1)
    by_length = np.array([np.count_nonzero(np.diff(shard.sources, prepend=ABSENT)) for shard in shards])
    offsets = offsets_of(sizes)
    entries, tallies, start = np.empty(offsets[-1], ENTRY), SINGLE_TALLIES, 0
    while shards:
        shard = shards.pop(0)
        new, targets, shared = shard.entries, shard.targets[shard.kept], len(SINGLE_TALLIES)
        new["target_count"], new["target_kinds"] = target_counts[targets], target_kinds[targets]
        new["tally"][new["tally"] >= shared] += len(tallies) - shared
        tallies = np.vstack((tallies, shard.tallies[shared:]))
        entries[start : start + len(new)].view(np.uint8)[:] = new.view(np.uint8)  # fields would copy singly
        start += len(new)
    return PhraseTable(trie, offsets, entries, tallies, counts_of_counts, by_length, *links)
