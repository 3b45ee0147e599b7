"""A phrase table: the counts of every phrase pair, found by its source phrase."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from translation.engine.phrases.counting import ENTRY, count_pairs, join_tallies
from translation.engine.phrases.extraction import extract
from translation.engine.phrases.lexical import ScoredSides, score_sides
from translation.engine.search.trie import ABSENT, find_phrases, number_phrases
from workbench.core import store
from workbench.core.compute.arrays import Array, offsets_of, select_rows
from workbench.core.compute.sorting import pair_keys, stable_order
from workbench.core.compute.threads import run_together
from workbench.core.corpus import Corpus
from workbench.core.progress import stage

COUNTS_KEPT = 5  # smoothing tells pairs seen 1 to 4 times from the rest
TOKENS_PER_PART = 1 << 18
MOST_PARTS = 5  # of one length, since each part ranges over the whole text


@dataclass(frozen=True, eq=False)
class PhraseTable:
    """Entries name their phrases by position in the training text, which the table does not hold."""

    trie: Array  # of the source phrases, as `number_phrases` gives it
    offsets: Array  # source phrase p has entries[offsets[p]:offsets[p + 1]]
    entries: Array  # ENTRY
    tallies: Array  # [tally, 6]: orientation counts, which entries share
    counts_of_counts: Array  # at k, how many pairs occur k times; the last is for that many or more
    sources_by_length: Array  # how many source phrases have a translation
    link_offsets: Array  # the target's view of the links, as in `LinkedSide`
    link_sources: Array
    source_scores: Array  # as in `ScoredSides`
    target_scores: Array
    target_spans: Array  # the target phrases' numbers, as `find_phrases` gives them
    target_counts: Array  # by that number: its occurrences with any source,
    target_kinds: Array  # and how many sources those are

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

    def target_numbers(self, entries: Array) -> Array:
        return self.target_spans[entries["target_length"] - 1, entries["target"]]


class _Part(NamedTuple):
    """A range of source phrases of one length. Parts are worked on apart, which bounds the memory used."""

    length: int
    first: int
    stop: int


class _Text(NamedTuple):
    sides: ScoredSides
    source_spans: Array
    target_spans: Array

    def extract(self, part: _Part, wanted: Array | None = None) -> tuple[Array, Array, Array]:
        """A part's occurrences, with the number of each one's source phrase and of its target phrase."""
        phrases = self.source_spans[part.length - 1]
        starts = np.flatnonzero((phrases >= part.first) & (phrases < part.stop))
        if wanted is not None:
            starts = starts[wanted[phrases[starts]]]
        found = extract(self.sides.source, self.sides.target, starts, part.length, len(self.target_spans))
        targets = self.target_spans[found["target_length"] - 1, found["target"]]
        return found, phrases[found["source"]], targets


class _Census:
    """Integer sums over all pairs, so the order in which threads add their parts changes nothing."""

    def __init__(self, text: _Text) -> None:
        self.text, self.lock = text, threading.Lock()
        self.source_kinds = np.zeros(text.source_spans.max(initial=ABSENT) + 1, np.int32)
        self.target_counts, self.target_kinds = np.zeros((2, text.target_spans.max(initial=0) + 1), np.int32)
        self.counts_of_counts = np.zeros(COUNTS_KEPT + 1, np.int64)
        self.sources_by_length = np.zeros(len(text.source_spans), np.int64)

    def add(self, part: _Part) -> None:
        # One key for each occurrence, with the source above the target, lets a plain sort find the pairs.
        sources, targets = self.text.extract(part)[1:]
        pairs, counts = np.unique((sources.astype(np.int64) << 32) | targets, return_counts=True)
        sources, targets = pairs >> 32, pairs & 0xFFFFFFFF
        kinds = np.bincount(sources - part.first, minlength=part.stop - part.first)
        self.source_kinds[part.first : part.stop] = kinds
        seen = np.minimum(counts, COUNTS_KEPT)
        with self.lock:
            np.add.at(self.target_counts, targets, counts.astype(np.int32))
            np.add.at(self.target_kinds, targets, np.int32(1))
            self.counts_of_counts += np.bincount(seen, minlength=COUNTS_KEPT + 1)
            self.sources_by_length[part.length - 1] += np.count_nonzero(kinds)


def build_table(
    source: Corpus, target: Corpus, links: Links, longest: int, only_for: Corpus | None = None
) -> PhraseTable:
    """Extract and count the pairs of up to `longest` words a side.

    A first, quick pass counts all pairs, and a second makes the entries. With `only_for`, a text with the
    source's ids, the second takes only that text's phrases, whose entries are exactly the whole table's.
    """
    with stage("Numbering phrases", 0.3):
        number = partial(_numbered, longest=longest, share=only_for is not None)
        sources, targets = run_together(partial(number, source), partial(number, target))
        target_spans = targets["spans"]
        del targets  # its trie is large, and not needed
    with stage("Scoring words", 0.1):
        text = _Text(score_sides(source, target, links), sources["spans"], target_spans)
    parts, census = _parts(text.source_spans), _Census(text)
    with stage("Counting phrases", 0.25):
        run_together(*(partial(census.add, part) for part in parts))
    wanted = np.full(len(sources["trie"]), only_for is None)
    if only_for is not None:
        found = find_phrases(sources["trie"], only_for, longest)
        wanted[found[found != ABSENT]] = True
    offsets = np.zeros(len(wanted) + 1, np.int32)
    np.cumsum(census.source_kinds * wanted, out=offsets[1:])
    del census.source_kinds  # memory peaks when the entries are full
    entries = np.zeros(offsets[-1], ENTRY)
    rows = [entries[offsets[part.first] : offsets[part.stop]] for part in parts]
    with stage("Scoring phrases", 0.35):
        tallies = run_together(
            *(partial(_fill_entries, text, wanted, *job) for job in zip(parts, rows, strict=True))
        )
    return PhraseTable(
        trie=sources["trie"],
        offsets=offsets,
        entries=entries,
        tallies=join_tallies(rows, tallies),
        counts_of_counts=census.counts_of_counts,
        sources_by_length=census.sources_by_length,
        link_offsets=text.sides.target.offsets,
        link_sources=text.sides.target.partners,
        source_scores=text.sides.source_scores,
        target_scores=text.sides.target_scores,
        target_spans=target_spans,
        target_counts=census.target_counts,
        target_kinds=census.target_kinds,
    )


def _numbered(text: Corpus, longest: int, share: bool) -> Mapping[str, Array]:
    """The numbers do not depend on the links, so the evaluations of a tuning run share them."""
    build = partial(number_phrases, text, longest)
    key = {"text": text.digest, "longest": longest, "version": 1}
    return store.shared("phrase-numbers", key, build) if share else build()


def _parts(spans: Array) -> list[_Part]:
    """Parts whose phrases stand at about equally many places in the text."""
    parts = []
    for length, row in enumerate(spans, 1):
        phrases = np.sort(row[row != ABSENT])
        size = max(TOKENS_PER_PART, len(phrases) // MOST_PARTS)
        bounds = np.unique(np.append(phrases[::size], phrases[-1:] + 1)).tolist()
        parts += [_Part(length, first, stop) for first, stop in pairwise(bounds)]
    return parts


def _fill_entries(text: _Text, wanted: Array, part: _Part, entries: Array) -> Array:
    """Write a part's entries, and return its tallies."""
    found, sources, targets = text.extract(part, wanted)
    keys = pair_keys(sources, targets)
    del sources, targets  # memory peaks here
    order = stable_order(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=ABSENT))
    entries["source_length"] = part.length
    return count_pairs(found.take(order), np.append(firsts, len(keys)), text.sides, entries)
