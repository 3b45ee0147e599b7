"""The source words on which translations disagree: with one another, or with themselves in a document."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.findings.phrases import Span
from translation.engine.findings.translations import DIGITS, HASH_BITS, NO_SCRIPT, LinkedTranslation, Words
from workbench.core.compute.arrays import Array

FEWEST_OCCURRENCES = 3
# A word that is this short and this common may be a function word, in any language.
FUNCTION_WORD_BYTES, FUNCTION_WORD_SHARE, FUNCTION_WORD_COUNT = 4, 0.0005, 10
STEADY = 0.7  # the agreement that the other translations must have for a term to count as one


class Term(NamedTuple):
    text: str  # its commonest spelling
    spans: list[Span]


class Disputed(NamedTuple):
    term: Term
    agreement: float  # the chance that two translations render one occurrence alike


class Unsteady(NamedTuple):
    term: Term  # with its occurrences in one document
    translation: int


def disputed_terms(source: Words, translations: Sequence[LinkedTranslation], most: int) -> list[Disputed]:
    """The words that each translation renders in a way of its own, and keeps to.

    A word ranks by how much more often a translation agrees with itself than with another, times the
    logarithm of its count. So a word whose rendering merely depends on its sentence ranks low.
    """
    places, terms = _repeated(source, translations, np.zeros(len(source), np.int64))
    if len(translations) < 2 or not len(places):
        return []
    count = int(terms.max()) + 1
    renderings = np.array([own.renderings[places] for own in translations])  # [translation, occurrence]
    within = _share(*(pairs.sum(axis=0) for pairs in _pairs_within(terms, renderings)))
    at_one_place = _pairs(np.broadcast_to(np.arange(len(places)), renderings.shape), renderings, len(places))
    between = _share(*(np.bincount(terms, pairs, count) for pairs in at_one_place))
    scores = np.nan_to_num(within - between) * np.log(np.bincount(terms))
    return [
        Disputed(_term(source, places[terms == term]), float(between[term])) for term in _best(scores, most)
    ]


def unsteady_terms(
    source: Words,
    translations: Sequence[LinkedTranslation],
    documents: Array,
    among: Sequence[int],
    most: int,
) -> list[Unsteady]:
    """The words that a translation renders in several ways within a document, while the others keep to one.

    `documents` numbers each line's. `among` are the translations to report on.
    """
    places, terms = _repeated(source, translations, documents)
    if not len(places):
        return []
    alike, pairs = _pairs_within(terms, np.array([own.renderings[places] for own in translations]))
    own = _share(alike, pairs)
    others = np.nan_to_num(_share(alike.sum(axis=0) - alike, pairs.sum(axis=0) - pairs), nan=1)
    scores = np.nan_to_num(others - own) * (others >= STEADY) * np.log1p(pairs)
    found = (divmod(cell, scores.shape[1]) for cell in _best(scores[list(among)].ravel(), most))
    return [Unsteady(_term(source, places[terms == term]), among[number]) for number, term in found]


def _function_words(source: Words, translations: Sequence[LinkedTranslation]) -> Array:
    """For each token, whether its word is short and common, and no steady rendering makes it a term."""
    tokens = source.tokens
    common = tokens.counts >= max(FUNCTION_WORD_COUNT, FUNCTION_WORD_SHARE * len(tokens.tokens))
    suspects = np.isin(source.spellings, source.spellings[common & (source.sizes <= FUNCTION_WORD_BYTES)])
    found = source.per_token(suspects)
    if len(places := np.flatnonzero(found)):
        words = np.unique(source.per_token(source.spellings)[places], return_inverse=True)[1]
        alike, _ = _pairs_within(words, np.array([own.renderings[places] for own in translations]))
        counts = np.bincount(words)
        found[places] = (alike.mean(axis=0) < STEADY * counts * (counts - 1))[words]
    return found


def _repeated(
    source: Words, translations: Sequence[LinkedTranslation], documents: Array
) -> tuple[Array, Array]:
    """The places of the content words that recur in their document, and a number for each such term."""
    wanted = source.per_token(source.sizes > 2) & ~source.in_script(DIGITS, NO_SCRIPT)
    places = np.flatnonzero(wanted & ~_function_words(source, translations))
    keys = (documents[source.rows[places]] << HASH_BITS) | source.per_token(source.lemmas)[places]
    _, terms, counts = np.unique(keys, return_inverse=True, return_counts=True)
    kept = counts[terms] >= FEWEST_OCCURRENCES
    return places[kept], np.unique(terms[kept], return_inverse=True)[1]


def _pairs(groups: Array, renderings: Array, count: int) -> tuple[Array, Array]:
    """For each of `count` groups: its ordered pairs of renderings that are alike, and all of them."""
    linked = renderings >= 0
    keys, sizes = np.unique((groups[linked] << HASH_BITS) | renderings[linked], return_counts=True)
    totals = np.bincount(groups[linked], minlength=count)
    return np.bincount(keys >> HASH_BITS, sizes * (sizes - 1), count), totals * (totals - 1)


def _pairs_within(terms: Array, renderings: Array) -> tuple[Array, Array]:
    """`_pairs` among the occurrences of a term in one translation, each as [translation, term]."""
    shape = len(renderings), int(terms.max()) + 1
    groups = np.arange(shape[0])[:, None] * shape[1] + terms
    alike, pairs = _pairs(groups, renderings, shape[0] * shape[1])
    return alike.reshape(shape), pairs.reshape(shape)


def _share(alike: Array, pairs: Array) -> Array:
    return np.divide(alike, pairs, out=np.full(alike.shape, np.nan), where=pairs > 0)


def _best(scores: Array, most: int) -> list[int]:
    order = np.argsort(-scores, kind="stable")[:most]
    return order[scores[order] > 0].tolist()


def _term(source: Words, places: Array) -> Term:
    spelling = Counter(source.spelt(places)).most_common(1)[0][0]
    return Term(spelling, [Span(place, place + 1) for place in places.tolist()])
