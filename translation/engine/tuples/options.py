"""Looking up a text's spans: the tuples that can translate them, and all that scores these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from translation.engine.lm.automaton import Automaton
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.search.nbest import COPIED, Options
from translation.engine.search.trie import ABSENT
from translation.engine.tuples.graph import Spans
from translation.engine.tuples.search import Stream
from translation.engine.tuples.table import TupleTable
from workbench.core.compute.arrays import Array, offsets_of, select_rows
from workbench.core.corpus import Corpus

TUPLE_FEATURES = (
    "words",
    "tuples",
    "deletions",
    "target_frequency",
    "source_frequency",
    "target_lexicon",
    "source_lexicon",
)


@dataclass(frozen=True, eq=False)
class Scorers:
    """What scores a translation. A model that a system lacks is None, and its feature is not chosen."""

    table: TupleTable
    lexicon: Array | None = None  # two scores for each tuple
    lm: LanguageModel | None = None
    tag_lm: LanguageModel | None = None
    source_tag_lm: LanguageModel | None = None

    def tuple_features(self, rows: Array) -> Array:
        """A row of TUPLE_FEATURES for each of these tuples."""
        lengths, counts = self.table.target.lengths[rows], self.table.counts[rows]
        frequencies = np.log(counts[:, :1] / (counts[:, 1:] + 1))
        lexicon = np.zeros((len(rows), 2)) if self.lexicon is None else self.lexicon[rows]
        return np.column_stack((lengths, np.ones(len(rows)), lengths == 0, frequencies, lexicon))


class Lookup(NamedTuple):
    """A text's options, in groups: the tuples of one source side, or the copy of one word."""

    options: Options
    features: Array  # a row of TUPLE_FEATURES for each option
    groups: Array  # group g has the options groups[g]:groups[g + 1]
    span_groups: Array  # each span's group
    streams: tuple[Stream, ...]


def look_up(scorers: Scorers, source: Factored, spans: Spans) -> Lookup:
    """The options of a text's spans. A span that reads no source side of the table can only be copied."""
    table, side_count = scorers.table, len(scorers.table.trie)
    copyable = source.words.renumber(table.target.words)
    first_words = copyable.tokens[spans.positions.tokens[spans.positions.offsets[:-1]]]
    # A group's key is its source side's number. The keys of copies follow those, by the copied word's id.
    keys = np.where(spans.sides == ABSENT, np.int64(side_count) + first_words, spans.sides)
    keys, span_groups = np.unique(keys, return_inverse=True)
    rows, groups = select_rows(table.sides, keys[keys < side_count])
    copies = (keys[keys >= side_count] - side_count).astype(np.int32)
    options = _options(table, rows, copies, copyable.words)
    copy_features = np.tile([name in ("words", "tuples") for name in TUPLE_FEATURES], (len(copies), 1))
    return Lookup(
        options=options,
        features=np.concatenate((scorers.tuple_features(rows), copy_features), dtype=np.float32),
        groups=np.append(groups, len(rows) + 1 + np.arange(len(copies))),
        span_groups=span_groups,
        streams=_streams(scorers, rows, options.target, source.tags, spans.positions),
    )


def _options(table: TupleTable, rows: Array, copies: Array, words: Sequence[str]) -> Options:
    """The tuples in these rows, then the copies of these words."""
    target = table.target.select(rows)
    ones = np.ones(len(copies), np.int32)
    return Options(
        Corpus(np.append(target.tokens, copies), offsets_of(np.append(target.lengths, ones)), words),
        np.append(rows, COPIED * ones).astype(np.int32),
        np.append(table.source.lengths[rows], ones).astype(np.int32),
    )


def _streams(
    scorers: Scorers, rows: Array, target: Corpus, source_tags: Corpus | None, spans: Corpus
) -> tuple[Stream, ...]:
    """What each n-gram model reads. A copied word is an unknown tuple with an unknown tag."""
    table, copies = scorers.table, len(target) - len(rows)

    def with_copies(automaton: Automaton, ids: Array) -> Array:
        return np.append(ids, np.full(copies, automaton.unknown, np.int32))

    def silent(size: int) -> Stream:
        """Empty rows, which score 0, in place of a model that the system lacks."""
        return Stream(table.ngrams, np.zeros(size + 1, np.int64), np.empty(0, np.int32))

    tuples = Stream(table.ngrams, np.arange(len(target) + 1), with_copies(table.ngrams, table.ids[rows]))
    words, tags, reordered = silent(len(target)), silent(len(target)), silent(len(spans))
    if lm := scorers.lm:
        words = Stream(lm.automaton, target.offsets, lm.ids(target.words)[target.tokens])
    if (lm := scorers.tag_lm) and table.tags is not None:
        ids = lm.ids(table.tags.words)[table.tags.select(rows).tokens]
        tags = Stream(lm.automaton, target.offsets, with_copies(lm.automaton, ids))
    if (lm := scorers.source_tag_lm) and source_tags is not None:
        ids = lm.ids(source_tags.words)[source_tags.tokens[spans.tokens]]
        reordered = Stream(lm.automaton, spans.offsets, ids)
    return tuples, words, tags, reordered
