"""Beam search through one sentence's input graph.

There is a stack for each number of covered words. The candidates for a stack (a hypothesis, a span from its
node, one of the span's tuples) wait in a heap by an estimate, and only a fixed number of the best meet the
n-gram models. So the time is linear in the sentence's length, however dense the graph.
"""

from typing import NamedTuple

import numpy as np
from numba import int32, int64

from translation.engine.lm.automaton import NO_CONTEXT, Automaton, advance
from translation.engine.search.heap import entry, pop, push
from translation.engine.search.lattice import ARC, NONE, Paths, recombine, write_arc
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

NGRAM_FEATURES = ("tuple_model", "language_model", "tag_model", "source_tag_model")
MODELS = len(NGRAM_FEATURES)
SOURCE_TAGS = MODELS - 1  # this model reads a row for each span, and the others one for each option

# `score` is the weighted sum of the features that need no context; `estimate` adds the n-gram models' guess.
CHOICE = np.dtype([("option", np.int32), ("score", np.float32), ("estimate", np.float32)], align=True)
SPAN = np.dtype(
    [
        ("origin", np.int32),  # nodes of the input graph
        ("goal", np.int32),
        ("first", np.int32),  # its choices are first:stop, by falling estimate
        ("stop", np.int32),
        ("score", np.float32),
        ("estimate", np.float32),
    ],
    align=True,
)
# `future` estimates the best path from a node to the end, and `best` is the best arc into it so far.
_NODE = np.dtype([("future", np.float64), ("best", np.int32)], align=True)
_CANDIDATE = np.dtype([("arc", np.int32), ("span", np.int32), ("choice", np.int32)], align=True)
_MIX = 0x1E3779B97F4A7C15  # odd, with evenly spread bits


class Stream(NamedTuple):
    """An n-gram model, and the rows of ids that it reads."""

    automaton: Automaton
    offsets: Array
    ids: Array


class WeightedText(NamedTuple):
    """A text under one set of weights."""

    spans: Array  # SPAN, by goal
    stacks: Array  # the spans into the nodes that cover n words are stacks[n]:stacks[n + 1]
    choices: Array  # CHOICE
    streams: tuple[Stream, ...]  # one for each of NGRAM_FEATURES
    weights: Array  # of the streams
    beam: int  # the candidates taken for each stack


class Search(NamedTuple):
    """One sentence's lattice and scratch space. An arc's `place` is its span."""

    start: int  # the sentence's first position
    stop: int
    first_node: int
    nodes: Array  # _NODE, from `first_node` on
    arcs: Array  # ARC
    states: Array  # [arc, model]: each n-gram model's state after the arc
    log_ps: Array  # [arc, model]: what that model gave the arc
    worse: Array  # for each winning arc, the next best at its node
    winners: Array  # the current stack's winning arcs, open-addressed; those of earlier stacks count as free
    candidates: Array  # _CANDIDATE, in the order in which the current stack was offered them
    heap: Array  # of those that wait


def new_search(start: int, stop: int, nodes: range, beam: int, most_spans: int) -> Search:
    """Room for a sentence whose stacks have at most `most_spans` spans each."""
    arcs, candidates = 1 + (stop - start) * beam, most_spans + 2 * beam
    return Search(
        start=start,
        stop=stop,
        first_node=nodes.start,
        nodes=np.empty(len(nodes), _NODE),
        arcs=np.empty(arcs, ARC),
        states=np.empty((arcs, MODELS), np.int32),
        log_ps=np.empty((arcs, MODELS), np.float32),
        worse=np.empty(arcs, np.int32),
        winners=np.zeros(2 << beam.bit_length(), np.int32),  # a power of two, and never half full
        candidates=np.empty(candidates, _CANDIDATE),
        heap=np.empty(candidates, np.int64),
    )


@kernel(_nrt=False)
def run_search(problem: WeightedText, search: Search) -> tuple[int, int]:
    """Write the lattice. Gives the number of arcs, and the goal."""
    _estimate_futures(problem, search)
    write_arc(search.arcs, int64(0), 0.0, int32(NONE), int32(NONE), int32(NONE))
    for model in range(MODELS):
        search.states[0, model] = problem.streams[model].automaton.start
    search.nodes[0]["best"], search.worse[0] = 0, NONE
    used = int64(1)
    for size in range(search.start + 1, search.stop + 1):
        first = used
        used = _fill_stack(problem, search, size, first)
        _rank_winners(problem, search, first)
    return used, search.nodes[-1]["best"]


@step(_nrt=False)
def _estimate_futures(problem: WeightedText, search: Search) -> None:
    """Give each node the best estimate of a path from it to the end, and no hypothesis."""
    nodes = search.nodes
    for node in range(len(nodes)):
        nodes[node]["future"], nodes[node]["best"] = -np.inf, NONE
    nodes[-1]["future"] = 0.0
    for index in range(problem.stacks[search.stop + 1] - 1, problem.stacks[search.start + 1] - 1, -1):
        span = problem.spans[index]
        origin, goal = nodes[span["origin"] - search.first_node], nodes[span["goal"] - search.first_node]
        future = goal["future"] + span["estimate"] + problem.choices[span["first"]]["estimate"]
        origin["future"] = max(origin["future"], future)


@step(_nrt=False)
def _fill_stack(problem: WeightedText, search: Search, size: int, first: int) -> int:
    """Write a stack's arcs from `first` on, and give the number of arcs after that."""
    waiting = int64(0)
    for index in range(problem.stacks[size], problem.stacks[size + 1]):
        span = problem.spans[index]
        best = search.nodes[span["origin"] - search.first_node]["best"]
        if best != NONE:
            _offer(problem, search, waiting, waiting, best, int32(index), span["first"])
            waiting += 1
    offered, arc = waiting, first
    while waiting > 0 and arc < first + problem.beam:
        candidate = search.candidates[pop(search.heap, waiting)]
        waiting -= 1
        previous, place, choice = candidate["arc"], candidate["span"], candidate["choice"]
        _extend(problem, search, arc, previous, place, choice)
        _recombine(problem, search, arc, first)
        arc += 1
        # A candidate that was taken offers its two neighbours: the next choice, and the next hypothesis.
        if choice + 1 < problem.spans[place]["stop"]:
            _offer(problem, search, offered, waiting, previous, place, int32(choice + 1))
            offered, waiting = offered + 1, waiting + 1
        if choice == problem.spans[place]["first"] and search.worse[previous] != NONE:
            _offer(problem, search, offered, waiting, search.worse[previous], place, choice)
            offered, waiting = offered + 1, waiting + 1
    return arc


@step(_nrt=False, forceinline=True)
def _offer(
    problem: WeightedText, search: Search, number: int, waiting: int, arc: int, place: int, choice: int
) -> None:
    """Write the stack's candidate `number`, and push it on the heap, which holds `waiting` others."""
    candidate, span = search.candidates[number], problem.spans[place]
    candidate["arc"], candidate["span"], candidate["choice"] = arc, place, choice
    future = search.nodes[span["goal"] - search.first_node]["future"]
    estimate = search.arcs[arc]["score"] + span["estimate"] + problem.choices[choice]["estimate"] + future
    push(search.heap, waiting, entry(estimate - search.nodes[0]["future"], number))


@step(_nrt=False, forceinline=True)
def _extend(problem: WeightedText, search: Search, arc: int, previous: int, place: int, choice: int) -> None:
    """Write the arc that follows `previous` with this span and choice. At the end all states become one."""
    span, option = problem.spans[place], problem.choices[choice]["option"]
    is_last = span["goal"] == search.first_node + len(search.nodes) - 1
    score = search.arcs[previous]["score"] + span["score"] + problem.choices[choice]["score"]
    for model in range(MODELS):
        stream = problem.streams[model]
        log_p, state = _read(
            stream, place if model == SOURCE_TAGS else option, search.states[previous, model]
        )
        if is_last:
            log_p += advance(stream.automaton, state, int32(stream.automaton.end))[0]
            state = int32(NO_CONTEXT)
        search.log_ps[arc, model], search.states[arc, model] = log_p, state
        score += problem.weights[model] * log_p
    write_arc(search.arcs, arc, score, previous, option, place)


@step(_nrt=False, forceinline=True)
def _read(stream: Stream, row: int, state: int) -> tuple[float, int]:
    """The log probability of a row's ids after `state`, and the state after them."""
    total = 0.0
    for index in range(stream.offsets[row], stream.offsets[row + 1]):
        log_p, state = advance(stream.automaton, state, stream.ids[index])
        total += log_p
    return total, state


@step(_nrt=False, forceinline=True)
def _recombine(problem: WeightedText, search: Search, arc: int, first: int) -> None:
    """Enter an arc among the winners, or join it to the one with the same node and states."""
    node = problem.spans[search.arcs[arc]["place"]]["goal"]
    mixed = int64(node)
    for model in range(MODELS):
        mixed = (mixed + search.states[arc, model]) * _MIX
    last_slot = len(search.winners) - 1
    slot = (mixed >> 40) & last_slot  # the high bits are the best mixed
    while search.winners[slot] >= first:
        winner = search.winners[slot]
        same = problem.spans[search.arcs[winner]["place"]]["goal"] == node
        for model in range(MODELS):
            same &= search.states[winner, model] == search.states[arc, model]
        if same:
            search.winners[slot] = recombine(search.arcs, int64(winner), arc)
            return
        slot = (slot + 1) & last_slot
    search.winners[slot] = arc


@step(_nrt=False)
def _rank_winners(problem: WeightedText, search: Search, first: int) -> None:
    """List the stack's winners at their nodes, best first."""
    count = int64(0)
    for arc in search.winners:
        if arc >= first:
            shortfall = search.arcs[first]["score"] - search.arcs[arc]["score"]  # so the worst pops first
            push(search.heap, count, entry(shortfall, int64(arc)))
            count += 1
    for left in range(count, 0, -1):
        arc = pop(search.heap, left)
        node = search.nodes[problem.spans[search.arcs[arc]["place"]]["goal"] - search.first_node]
        search.worse[arc], node["best"] = node["best"], arc


@kernel(_nrt=False)
def score_rows(stream: Stream, scores: Array) -> None:
    """The log probability of each row with no context."""
    for row in range(len(scores)):
        scores[row] = _read(stream, int32(row), int32(NO_CONTEXT))[0]


class Details(NamedTuple):
    """What paths sum and list, beside the n-gram models' scores."""

    option_features: Array  # [option, feature]
    span_features: Array  # [span, feature]
    span_offsets: Array  # into `positions`
    positions: Array


@kernel(_nrt=False)
def trace_paths(search: Search, paths: Paths, details: Details, features: Array, order: Array) -> None:
    """Add up each path's features (the models', the options', the spans'), and list its source positions."""
    written = 0
    own, spans = details.option_features.shape[1], details.span_features.shape[1]
    for path in range(len(features)):
        for arc in paths.arcs[paths.offsets[path] : paths.offsets[path + 1]]:
            option, place = search.arcs[arc]["option"], search.arcs[arc]["place"]
            for column in range(MODELS):
                features[path, column] += search.log_ps[arc, column]
            for column in range(own):
                features[path, MODELS + column] += details.option_features[option, column]
            for column in range(spans):
                features[path, MODELS + own + column] += details.span_features[place, column]
            for index in range(details.span_offsets[place], details.span_offsets[place + 1]):
                order[written] = details.positions[index] - search.start
                written += 1
