"""The input graph of a text, and the paths in it that read a tuple's source side.

A node is a set of covered source positions, and an edge reads one word. Positions count from the start of
the text, so one sentence's last node is the next one's first. Nodes are numbered by how much they cover.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.search.trie import ABSENT, ROOT, extend
from translation.engine.tuples.grouping import best_of_each
from translation.engine.tuples.rules import Blocks
from translation.engine.tuples.table import TupleTable
from workbench.core.compute.arrays import Array, offsets_of, row_numbers, select_rows
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus

WINDOW = 16  # positions, from a node's first gap on, that its key has a bit for: see `_pack`
LEAST_MONOTONE_FLOW = 0.05
EDGE_FEATURES = ("rules", "distortion")


class Graph(NamedTuple):
    sizes: Array  # how many words each node covers
    edges: Array  # node n is left by the edges edges[n]:edges[n + 1]
    goals: Array  # the node that each edge leads to
    positions: Array  # the source position that each edge reads
    features: Array  # a row of EDGE_FEATURES for each edge


class Spans(NamedTuple):
    """Paths that read a source side of the table, or one word that is none. Sorted by goal."""

    origins: Array  # the node that each starts from
    goals: Array  # and the one that it reaches
    sides: Array  # the number in the table's trie, or ABSENT
    positions: Corpus  # a row for each span, in the order read
    features: Array  # summed over the edges


def chain(words: int) -> Graph:
    """The graph that reads a text in its own order."""
    nodes = np.arange(words + 1)
    edges = np.append(nodes, words)
    features = np.zeros((words, len(EDGE_FEATURES)), np.float32)
    return Graph(sizes=nodes, edges=edges, goals=nodes[1:], positions=nodes[:-1], features=features)


def input_graph(words: int, matches: Sequence[tuple[Blocks, Array]]) -> Graph:
    """The chain, with a path for each match of a rule. Paths share the nodes that cover the same words.

    A match's probability flows along its path, and what the matches leave of 1 stays on the chain.
    An edge's `rules` score is the log of its share of the flow out of its node.
    """
    straight = np.arange(words)
    parts = [(_pack(straight, 0), _pack(straight + 1, 0), straight, np.zeros(words))]
    parts += [_rule_edges(blocks, probabilities) for blocks, probabilities in matches]
    origins, goals, positions, flows = map(np.concatenate, zip(*parts, strict=True))
    nodes = np.union1d(origins, _pack(np.array([words]), 0))
    origins = np.searchsorted(nodes, origins)
    # Edges that leave one node by one word become one edge, with the sum of their flows.
    examples, numbers, _ = number_pairs(origins, positions)
    origins, goals, positions = (
        origins[examples],
        np.searchsorted(nodes, goals[examples]),
        positions[examples],
    )
    flows, on_chain = np.bincount(numbers, flows).astype(float), numbers[:words]
    flows[on_chain] = np.maximum(1 - np.bincount(origins, flows)[origins[on_chain]], LEAST_MONOTONE_FLOW)
    sizes, bits_ahead = np.divmod(nodes, 1 << WINDOW)
    first_gaps = sizes - np.bitwise_count(bits_ahead)
    rule_scores = np.log(flows / np.bincount(origins, flows)[origins])
    features = np.column_stack((rule_scores, first_gaps[origins] - positions))
    edges = offsets_of(np.bincount(origins, minlength=len(nodes)))
    return Graph(sizes, edges, goals, positions, features.astype(np.float32))


def _rule_edges(blocks: Blocks, probabilities: Array) -> tuple[Array, Array, Array, Array]:
    """For each step of each match: the keys of the nodes before and after it, its position and its flow."""
    offsets, steps = blocks.orders.offsets, blocks.orders.tokens.astype(np.int64)
    rows = row_numbers(offsets)
    starts, step_bits = blocks.starts[rows], 1 << steps
    # A match reads each position once, so a running sum of its steps' bits is the set that it has covered.
    running = offsets_of(step_bits)
    before = running[:-1] - running[offsets[rows]]
    return _key(starts, before), _key(starts, before | step_bits), starts + steps, probabilities[rows]


def _key(starts: Array, covered: Array) -> Array:
    """The node that covers everything before a start, and the positions from it whose bits are set."""
    first_gap_bit = ~covered & (covered + 1)  # the lowest bit that is not set
    words_done = starts + np.bitwise_count(covered)
    bits_ahead = covered // first_gap_bit  # shifted so that the first gap is bit 0
    return _pack(words_done, bits_ahead)


def _pack(words_done: Array, bits_ahead: Array | int) -> Array:
    """A node's key. The number of covered words is its high part, so that keys sort by it.

    The low part has bit i set if the position i after the first gap is covered.
    """
    return (words_done << WINDOW) | bits_ahead


def find_spans(graph: Graph, text: Corpus, table: TupleTable) -> Spans:
    """Walk the graph and the table's trie together, one word at a time from every node."""
    words = text.renumber(table.source.words).tokens
    is_end = np.isin(graph.sizes, text.offsets)
    has_tuples = np.append(np.diff(table.sides) > 0, False)  # the last is for ABSENT
    # `paths` has a row of edges for each walk still under way, and `sides` the trie's number for its words.
    origins, paths = row_numbers(graph.edges), np.arange(len(graph.goals))[:, None]
    sides = extend(table.trie, np.full(len(paths), ROOT), words[graph.positions])
    found = [(origins, np.where(has_tuples[sides], sides, ABSENT), paths)]
    while len(going := np.flatnonzero((sides != ABSENT) & ~is_end[graph.goals[paths[:, -1]]])):
        edges, offsets = select_rows(graph.edges, graph.goals[paths[going, -1]])
        going = going[row_numbers(offsets)]
        sides = extend(table.trie, sides[going], words[graph.positions[edges]])
        going, edges, sides = (column[sides != ABSENT] for column in (going, edges, sides))
        origins, paths = origins[going], np.column_stack((paths[going], edges))
        distinct = _likeliest_distinct(graph, origins, sides, paths)
        origins, sides, paths = origins[distinct], sides[distinct], paths[distinct]
        whole = has_tuples[sides]
        found.append((origins[whole], sides[whole], paths[whole]))
    return _as_spans(graph, *zip(*found, strict=True))


def _likeliest_distinct(graph: Graph, origins: Array, sides: Array, paths: Array) -> Array:
    """One of the paths that read the same words between the same nodes, of which repeated words make many."""
    ends = number_pairs(origins, graph.goals[paths[:, -1]])[1]
    examples, numbers, _ = number_pairs(ends, sides)
    if len(examples) == len(paths):
        return examples
    return best_of_each(numbers, graph.features[paths, 0].sum(axis=1))


def _as_spans(
    graph: Graph, origins: Sequence[Array], sides: Sequence[Array], paths: Sequence[Array]
) -> Spans:
    """Join the walks of each length, given as one array for each, and sort them by goal."""
    goals = np.concatenate([graph.goals[rows[:, -1]] for rows in paths])
    by_goal = np.argsort(goals, kind="stable")
    positions = graph.positions[np.concatenate(paths, axis=None)].astype(np.int32)
    offsets = offsets_of(np.concatenate([np.full(*rows.shape) for rows in paths]))
    return Spans(
        origins=np.concatenate(origins)[by_goal],
        goals=goals[by_goal],
        sides=np.concatenate(sides)[by_goal],
        positions=Corpus(positions, offsets, ()).select(by_goal),
        features=np.concatenate([graph.features[rows].sum(axis=1) for rows in paths])[by_goal],
    )
