"""The cells of one sentence pair that may be links, and the named features that tell which of them are.

A shared feature describes the cell. A sided one describes it as its source word sees it, and again as its
target word does. The default weights take the sum of those two, so they favour neither language.
"""

from typing import NamedTuple

import numpy as np

from alignment.engine.neural.hmm import Temper, posteriors
from alignment.engine.neural.similarity import FIRST, LAST, MIDDLE, Profile, Similarities
from workbench.core.compute.arrays import Array

SHARP = Temper(sharpness=30, null_similarity=-0.5)
SOFT = Temper(sharpness=12, null_similarity=0.1)
SUPPORTED = Temper(sharpness=15, null_similarity=0.1)  # with the joint aligner's posteriors in its emissions
LEAST_POSTERIOR = 0.01
LEAST_JOINT_POSTERIOR = 0.1
ANCHOR = 0.3  # the cells within REACH of a posterior above this, in its row or column, are candidates too
REACH = 2

Features = dict[str, Array]  # each has a value for every candidate, of a size near 1


class CorpusView(NamedTuple):
    """What a corpus says of one pair."""

    posteriors: Array  # the joint aligner's, [source word, target word]
    source_frequencies: Array  # for each word, the logarithm of its share of the corpus
    target_frequencies: Array


class CandidateCells(NamedTuple):
    """Cells in ascending order."""

    source: Array
    target: Array
    forward: Array  # the posterior when each target word chooses, as a mean of the sharp and the soft HMM
    reverse: Array
    literalness: float  # the mean of the words' best similarities: about 0.65 in a plain translation
    names: tuple[str, ...]  # of the shared features, then the sided ones, then the sided ones again
    features: Array  # [cell, feature], where the source's view comes before the target's


class _View(NamedTuple):
    """The candidates from one side. Tables are [own word, other side's word]."""

    sentence: Profile
    own: Array  # each candidate's word on this side
    other: Array
    turned: bool  # whether this is the target's side

    def facing(self, table: Array) -> Array:
        """A [source word, target word] table, as this side sees it."""
        return table.T if self.turned else table

    def beside(self, padded: Array, step: int) -> Array:
        """From a padded table, the cells that pair a neighbour of the own word with the same other word."""
        return self.facing(padded)[REACH + step :, REACH:][self.own, self.other]

    def neighbour(self, values: Array, step: int) -> Array:
        """From a value for each own word, that of the word before (-1) or after (1), or 0 at the edge."""
        edge = np.zeros(1, np.float32)
        return np.concatenate((edge, values, edge))[self.own + (1 + step)]


def candidates(source: Profile, target: Profile, corpus: CorpusView | None = None) -> CandidateCells:
    """Neither sentence may be empty."""
    cosines = Similarities.between(source, target)
    sharp, soft = posteriors(cosines.overall, SHARP), posteriors(cosines.overall, SOFT)
    forward, reverse = (sharp[0] + soft[0]) / 2, (sharp[1] + soft[1]) / 2
    mean = (forward + reverse) / 2
    wanted = (mean > LEAST_POSTERIOR) | _near(mean > ANCHOR)
    if corpus:
        wanted |= corpus.posteriors > LEAST_JOINT_POSTERIOR
    cells = rows, columns = np.nonzero(wanted)
    views = _View(source, rows, columns, turned=False), _View(target, columns, rows, turned=True)
    padded = _padded(mean)

    shared = _cell_features(source, target, cosines, cells) | _surroundings(source, target, padded, cells)
    literalness = float(cosines.overall.max(axis=1).mean() + cosines.overall.max(axis=0).mean()) / 2
    shared["literalness"] = np.full(len(rows), 3 * literalness)
    shared["sharp agreement"] = sharp[0][cells] * sharp[1][cells]
    shared["soft agreement"] = soft[0][cells] * soft[1][cells]
    sided = []
    for view, direction in zip(views, (1, 0), strict=True):  # a source word chooses in the reverse direction
        choice = _choice_features(view, cosines, sharp[direction][cells], soft[direction][cells])
        sided.append(choice | _attachment_features(view, padded))
    shared["both unclaimed"] = _unclaimed(sided[0]["other links"]) * _unclaimed(sided[1]["other links"])
    shared["both claimed"] = sided[0]["other links"] * sided[1]["other links"]
    if corpus:
        shared |= _corpus_features(corpus, cosines, mean, cells)
        for view, features, frequencies in zip(views, sided, corpus[1:], strict=True):
            features |= _sided_corpus_features(
                view, corpus.posteriors, frequencies, features["next, if unclaimed"]
            )

    table = np.array([*shared.values(), *sided[0].values(), *sided[1].values()], np.float32).T
    return CandidateCells(
        rows, columns, forward[cells], reverse[cells], literalness, (*shared, *sided[0], *sided[1]), table
    )


def _cell_features(
    source: Profile, target: Profile, cosines: Similarities, cells: tuple[Array, ...]
) -> Features:
    rows, columns = cells
    features = {
        "bias": np.ones(len(rows)),
        "first cosine": 3 * cosines.layers[FIRST][cells],
        "middle cosine": 3 * cosines.layers[MIDDLE][cells],
        "last cosine": 3 * cosines.layers[LAST][cells],
        "subword cosine": 3 * cosines.closest[cells],
        "distance": np.abs((rows + 0.5) / len(source) - (columns + 0.5) / len(target)),
    }
    for trait in ("punctuation", "steadiness", "first centrality", "last centrality"):
        features[f"{trait} gap"] = np.abs(source.traits[trait][rows] - target.traits[trait][columns])
    return features


def _surroundings(source: Profile, target: Profile, padded: Array, cells: tuple[Array, ...]) -> Features:
    def at(down: int, right: int) -> Array:
        return padded[REACH + down :, REACH + right :][cells]

    return {
        "diagonal": at(1, 1) + at(-1, -1),
        "antidiagonal": at(1, -1) + at(-1, 1),
        "partners linked": (source.partners @ _inner(padded) @ target.partners.T)[cells],
    }


def _choice_features(view: _View, cosines: Similarities, sharp: Array, soft: Array) -> Features:
    """What the own word is like, and how this cell compares with its others."""
    overall = view.facing(cosines.overall)
    return {
        "sharp posterior": sharp,
        "sharp odds": _odds(sharp, 0.01),
        "soft odds": _odds(soft, 0.001),
        "margin": 3 * (overall[view.own, view.other] - overall.max(axis=1)[view.own]),
        **{name: values[view.own] for name, values in view.sentence.traits.items()},
    }


def _attachment_features(view: _View, padded: Array) -> Features:
    """Whether the own word joins a link of its neighbour's, as an article joins its noun's."""
    mean, sentence = view.facing(_inner(padded)), view.sentence
    here, links = mean[view.own, view.other], mean.sum(axis=1)
    other_links = links[view.own] - here
    unclaimed = _unclaimed(other_links)
    following, previous = view.beside(padded, 1), view.beside(padded, -1)
    joins_next, joins_previous = following * unclaimed, previous * unclaimed
    steadiness, punctuation = sentence.traits["steadiness"], sentence.traits["punctuation"]
    kinship_with_previous = np.append(np.float32(0), sentence.kinship.diagonal(1))
    return {
        "other links": other_links,
        "better link": mean.max(axis=1)[view.own] - here,
        "next": following,
        "previous": previous,
        "second next": view.beside(padded, 2),
        "next, if unclaimed": joins_next,
        "previous, if unclaimed": joins_previous,
        "second next, if unclaimed": view.beside(padded, 2) * unclaimed,
        "second previous, if unclaimed": view.beside(padded, -2) * unclaimed,
        "previous, if akin": 3 * previous * kinship_with_previous[view.own],
        "previous, if punctuation": joins_previous * punctuation[view.own],
        "next, by steadiness": joins_next * steadiness[view.own],
        "previous, by steadiness": joins_previous * steadiness[view.own],
        "next, by its steadiness": joins_next * view.neighbour(steadiness, 1),
        "links of next": view.neighbour(links, 1),
        "links of previous": view.neighbour(links, -1),
        "kin linked": 2 * (sentence.kinship @ mean)[view.own, view.other],
    }


def _corpus_features(
    corpus: CorpusView, cosines: Similarities, mean: Array, cells: tuple[Array, ...]
) -> Features:
    joint = corpus.posteriors[cells]
    forward, reverse = posteriors(cosines.overall, SUPPORTED, support=(corpus.posteriors + 0.03) ** 0.7)
    return {
        "joint odds": _odds(joint, 0.01),
        "joint agreement": joint * mean[cells],
        "supported odds": _odds(forward[cells], 0.001) + _odds(reverse[cells], 0.001),
    }


def _sided_corpus_features(view: _View, joint: Array, frequencies: Array, joins_next: Array) -> Features:
    padded, facing = _padded(joint), view.facing(joint)
    unclaimed = _unclaimed(facing.sum(axis=1)[view.own] - facing[view.own, view.other])
    frequency = frequencies[view.own] / 3 + 2
    return {
        "frequency": frequency,
        "next, by frequency": joins_next * frequency,
        "joint previous": view.beside(padded, -1),
        "joint next, if unclaimed": view.beside(padded, 1) * unclaimed,
        "joint second next, if unclaimed": view.beside(padded, 2) * unclaimed,
        "joint kin linked": 2 * (view.sentence.kinship @ facing)[view.own, view.other],
    }


def _near(anchors: Array) -> Array:
    near = anchors.copy()
    for step in range(1, REACH + 1):
        near[step:] |= anchors[:-step]
        near[:-step] |= anchors[step:]
        near[:, step:] |= anchors[:, :-step]
        near[:, :-step] |= anchors[:, step:]
    return near


def _padded(table: Array) -> Array:
    """With REACH zeros on every side. `np.pad` takes ten times as long on tables this small."""
    padded = np.zeros((table.shape[0] + 2 * REACH, table.shape[1] + 2 * REACH), np.float32)
    _inner(padded)[:] = table
    return padded


def _inner(padded: Array) -> Array:
    return padded[REACH:-REACH, REACH:-REACH]


def _unclaimed(other_links: Array) -> Array:
    """About the probability that a word has no other link."""
    return np.maximum(1 - other_links, 0)


def _odds(probabilities: Array, least: float) -> Array:
    return log_odds_of(probabilities, least) / 4


def log_odds_of(probabilities: Array, least: float) -> Array:
    """With the probabilities kept `least` away from 0 and 1."""
    clipped = np.minimum(np.maximum(probabilities, least), 1 - least)
    return np.log(clipped / (1 - clipped))
