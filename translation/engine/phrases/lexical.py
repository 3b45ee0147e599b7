"""Links by token, and the word translation probabilities behind the lexical scores."""

from functools import partial
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.compute.sorting import number_pairs
from workbench.core.compute.threads import run_together
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError


class LinkedSide(NamedTuple):
    """One side of a linked text. Positions count the tokens of the whole text."""

    sentences: Array  # the text's offsets
    offsets: Array  # int64: token i is linked to partners[offsets[i]:offsets[i + 1]]
    partners: Array  # int32 positions on the other side, ascending for each token


class ScoredSides(NamedTuple):
    source: LinkedSide
    target: LinkedSide
    source_scores: Array  # each token's part in the lexical score of a phrase that holds it
    target_scores: Array


def score_sides(source: Corpus, target: Corpus, links: Links) -> ScoredSides:
    """The source's and the target's view of the links, which must have a row for each pair."""
    rows = links.rows
    outside = (links.source >= source.lengths[rows]) | (links.target >= target.lengths[rows])
    if outside.any():
        raise InputError(
            f"Pair {rows[outside][0] + 1:,} has a link past its last word. Give the links of this text."
        )
    sources = (source.offsets[rows] + links.source).astype(np.int32)
    targets = (target.offsets[rows] + links.target).astype(np.int32)
    source_side = _side(source, sources, targets)
    target_side = _side(target, targets, sources[np.argsort(targets, kind="stable")])
    scores = run_together(
        partial(_lexical_scores, source, source_side, target, target_side),
        partial(_lexical_scores, target, target_side, source, source_side),
    )
    return ScoredSides(source_side, target_side, *scores)


def _side(text: Corpus, linked: Array, partners: Array) -> LinkedSide:
    return LinkedSide(text.offsets, offsets_of(np.bincount(linked, minlength=len(text.tokens))), partners)


def _lexical_scores(text: Corpus, side: LinkedSide, other: Corpus, other_side: LinkedSide) -> Array:
    """For each token of `text`, ln of the mean w(word | linked word), or ln w(word | NULL) if it is unlinked.

    w is the relative frequency of links, with unlinked words counted as linked to NULL. A phrase pair holds
    all links of its words, so its lexical score is the sum of these over its tokens.
    """
    linked, fertility = row_numbers(side.offsets), np.diff(side.offsets)
    given = other.tokens[side.partners]
    _, pair, counts = number_pairs(given, text.tokens[linked])
    totals = np.bincount(other.tokens, np.maximum(np.diff(other_side.offsets), 1))
    sums = np.bincount(linked, counts[pair] / totals[given], minlength=len(fertility))
    means = sums / np.maximum(fertility, 1)
    unlinked = text.tokens[fertility == 0]
    means[fertility == 0] = np.bincount(unlinked)[unlinked] / len(unlinked)
    return np.log(means).astype(np.float32)
