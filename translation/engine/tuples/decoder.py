"""The decoder of all n-gram-based systems: a text's input graph and tuples, searched under any weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from translation.engine.lattice import best_paths
from translation.engine.lm.automaton import Automaton
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored, Hypotheses
from translation.engine.nbest import COPIED, COPY_PENALTY, Options, SentenceList, decode_text
from translation.engine.phrases.trie import ABSENT
from translation.engine.tuples.graph import EDGE_FEATURES, Graph, find_spans
from translation.engine.tuples.search import (
    CHOICE,
    MODELS,
    NGRAM_FEATURES,
    SOURCE_TAGS,
    SPAN,
    Details,
    Problem,
    Stream,
    new_search,
    run_search,
    score_rows,
    trace_paths,
)
from translation.engine.tuples.table import TupleTable
from workbench.core.arrays import Array, offsets_of, row_numbers, select_rows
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
FEATURES = (*NGRAM_FEATURES, *TUPLE_FEATURES, *EDGE_FEATURES)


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


class GraphDecoder:
    """`names` are the chosen FEATURES, in the order of the weights."""

    def __init__(
        self, scorers: Scorers, source: Factored, graph: Graph, names: Sequence[str], beam: int
    ) -> None:
        self.columns, self.beam = [FEATURES.index(name) for name in names], beam
        self.bounds = source.words.offsets.tolist()
        self.bound_nodes = np.searchsorted(graph.sizes, source.words.offsets).tolist()
        table = scorers.table
        spans = find_spans(graph, source.words, table)
        self.stacks = np.searchsorted(graph.sizes[spans.goals], np.arange(self.bounds[-1] + 2))
        self.most_spans = int(np.diff(self.stacks).max())

        # A group of options is a source side's tuples, or the copy of one word.
        copyable = source.words.renumber(table.target.words)
        first_words = copyable.tokens[spans.positions.tokens[spans.positions.offsets[:-1]]]
        keys = np.where(spans.sides == ABSENT, np.int64(len(table.trie)) + first_words, spans.sides)
        keys, span_groups = np.unique(keys, return_inverse=True)
        rows, offsets = select_rows(table.sides, keys[keys < len(table.trie)])
        copies = (keys[keys >= len(table.trie)] - len(table.trie)).astype(np.int32)
        offsets = np.append(offsets, len(rows) + 1 + np.arange(len(copies)))
        self.groups = row_numbers(offsets)
        self.spans = np.empty(len(span_groups), SPAN)
        self.spans["origin"], self.spans["goal"] = spans.origins, spans.goals
        self.spans["first"], self.spans["stop"] = offsets[span_groups], offsets[span_groups + 1]

        self.options = _options(table, rows, copies, copyable.words)
        copy_features = np.tile([name in ("words", "tuples") for name in TUPLE_FEATURES], (len(copies), 1))
        features = np.concatenate((scorers.tuple_features(rows), copy_features), dtype=np.float32)
        self.details = Details(features, spans.features, spans.positions.offsets, spans.positions.tokens)
        self.streams = _streams(scorers, rows, self.options.target, source.tags, spans.positions)
        self.guesses = [np.zeros(len(stream.offsets) - 1) for stream in self.streams]
        for stream, guesses in zip(self.streams, self.guesses, strict=True):
            score_rows(stream, guesses)

    def decode(self, weights: Array, n_best: int = 1) -> Hypotheses:
        decode_sentence = partial(self._decode_sentence, self._problem(weights), n_best)
        return decode_text(decode_sentence, len(self.bounds) - 1, self.options, weights)

    def _problem(self, chosen_weights: Array) -> Problem:
        weights = np.zeros(len(FEATURES))
        weights[self.columns] = chosen_weights
        of_models, of_tuples, of_edges = np.split(weights, [MODELS, MODELS + len(TUPLE_FEATURES)])
        guesses = [weight * guess for weight, guess in zip(of_models, self.guesses, strict=True)]
        scores = (self.details.option_features * of_tuples).sum(axis=1)
        scores += COPY_PENALTY * (self.options.units == COPIED)
        estimates = scores + sum(guesses[:SOURCE_TAGS])
        ranked = np.lexsort((-estimates, self.groups))
        choices = np.empty(len(ranked), CHOICE)
        choices["option"], choices["score"], choices["estimate"] = ranked, scores[ranked], estimates[ranked]
        spans = self.spans.copy()
        spans["score"] = (self.details.span_features * of_edges).sum(axis=1)
        spans["estimate"] = spans["score"] + guesses[SOURCE_TAGS]
        return Problem(spans, self.stacks, choices, self.streams, of_models, self.beam)

    def _decode_sentence(self, problem: Problem, n_best: int, row: int) -> SentenceList:
        start, stop = self.bounds[row : row + 2]
        nodes = range(self.bound_nodes[row], self.bound_nodes[row + 1] + 1)
        search = new_search(start, stop, nodes, self.beam, self.most_spans)
        used, goal = run_search(problem, search)
        target = self.options.target
        paths = best_paths(search.arcs[:used], goal, target.offsets, target.tokens, n_best)
        features = np.zeros((len(paths.offsets) - 1, len(FEATURES)))
        order = np.empty(len(features) * (stop - start), np.int32)
        trace_paths(search, paths, self.details, features, order)
        return SentenceList(
            paths.offsets, search.arcs["option"][paths.arcs], features[:, self.columns], order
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
        return Stream(table.ngrams, np.zeros(size + 1, np.int64), np.empty(0, np.int32))

    tuples = Stream(table.ngrams, np.arange(len(target) + 1), with_copies(table.ngrams, table.ids[rows]))
    words, tags, reordered = silent(len(target)), silent(len(target)), silent(len(spans))
    if lm := scorers.lm:
        words = Stream(lm.automaton, target.offsets, lm.ids(target.words)[target.tokens])
    if (lm := scorers.tag_lm) and table.tags is not None:
        ids = lm.ids(table.tags.words)[table.tags.select(rows).tokens]
        tags = Stream(lm.automaton, target.offsets, with_copies(lm.automaton, ids))
    if (lm := scorers.source_tag_lm) and source_tags is not None:
        reordered = Stream(
            lm.automaton, spans.offsets, lm.ids(source_tags.words)[source_tags.tokens[spans.tokens]]
        )
    return tuples, words, tags, reordered
