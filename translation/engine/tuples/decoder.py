"""The decoder of all n-gram-based systems: a text's input graph and tuples, searched under any weights."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from translation.engine.model import Factored, Hypotheses
from translation.engine.search.lattice import best_paths
from translation.engine.search.nbest import COPIED, COPY_PENALTY, SentenceList, decode_text
from translation.engine.tuples.graph import EDGE_FEATURES, Graph, find_spans
from translation.engine.tuples.options import TUPLE_FEATURES, Scorers, look_up
from translation.engine.tuples.search import (
    CHOICE,
    MODELS,
    NGRAM_FEATURES,
    SOURCE_TAGS,
    SPAN,
    Details,
    WeightedText,
    new_search,
    run_search,
    score_rows,
    trace_paths,
)
from workbench.core.compute.arrays import Array, row_numbers

FEATURES = (*NGRAM_FEATURES, *TUPLE_FEATURES, *EDGE_FEATURES)


class GraphDecoder:
    """`names` are the chosen FEATURES, in the order of the weights."""

    def __init__(
        self, scorers: Scorers, source: Factored, graph: Graph, names: Sequence[str], beam: int
    ) -> None:
        self.columns, self.beam = [FEATURES.index(name) for name in names], beam
        # Where each sentence starts: as a position in the text, and as a node of the graph.
        self.bounds = source.words.offsets.tolist()
        self.bound_nodes = np.searchsorted(graph.sizes, source.words.offsets).tolist()
        spans = find_spans(graph, source.words, scorers.table)
        self.stacks = np.searchsorted(graph.sizes[spans.goals], np.arange(self.bounds[-1] + 2))
        self.most_spans = int(np.diff(self.stacks).max())
        self.options, features, groups, span_groups, self.streams = look_up(scorers, source, spans)
        self.groups = row_numbers(groups)
        self.spans = np.empty(len(span_groups), SPAN)
        self.spans["origin"], self.spans["goal"] = spans.origins, spans.goals
        self.spans["first"], self.spans["stop"] = groups[span_groups], groups[span_groups + 1]
        self.details = Details(features, spans.features, spans.positions.offsets, spans.positions.tokens)
        # What each n-gram model gives each of its rows without a context, which ranks the candidates.
        self.guesses = [np.zeros(len(stream.offsets) - 1) for stream in self.streams]
        for stream, guesses in zip(self.streams, self.guesses, strict=True):
            score_rows(stream, guesses)

    def decode(self, weights: Array, n_best: int = 1) -> Hypotheses:
        decode_sentence = partial(self._decode_sentence, self._problem(weights), n_best)
        return decode_text(decode_sentence, len(self.bounds) - 1, self.options, weights)

    def _problem(self, chosen_weights: Array) -> WeightedText:
        """Weigh what needs no context, and rank each group's options by their estimates."""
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
        return WeightedText(spans, self.stacks, choices, self.streams, weights=of_models, beam=self.beam)

    def _decode_sentence(self, problem: WeightedText, n_best: int, row: int) -> SentenceList:
        start, stop = self.bounds[row : row + 2]
        nodes = range(self.bound_nodes[row], self.bound_nodes[row + 1] + 1)
        search = new_search(start, stop, nodes, self.beam, self.most_spans)
        used, goal = run_search(problem, search)
        target = self.options.target
        paths = best_paths(search.arcs[:used], goal, target.offsets, target.tokens, n_best)
        features = np.zeros((len(paths.offsets) - 1, len(FEATURES)))
        order = np.empty(len(features) * (stop - start), np.int32)
        trace_paths(search, paths, self.details, features, order)
        options = search.arcs["option"][paths.arcs]
        return SentenceList(paths.offsets, options, features[:, self.columns], order)
