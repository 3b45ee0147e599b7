"""How likely each source word is to be omitted, and each output word to be added.

A logistic model weighs a few clues, none of which knows any language. It has weights for each aligner and
each size of company. `python -m benchmarks.likely_errors --fit` finds them.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from translation.engine.findings.company import Company
from translation.engine.findings.translations import LinkedTranslation, Words
from workbench.core.compute.arrays import Array

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
COMPANIES = ("alone", "one other", "several others")  # by the number of other translations of a line
LENGTH_PADDING = 10  # bytes, so that the lengths of short lines may differ freely

Clues = dict[str, Array]  # each has a value near 1 or less for every token


def omission_clues(company: Company, number: int) -> Clues:
    """For each source token, in the translation `number`."""
    source, own = company.source, company.translations[number].of_source
    is_word, has_company = source.is_word, (company.others(number) > 0)[source.rows]
    unlinked = 1 - own.confidence
    linked_by_others = np.where(has_company, company.mean(number, _source_confidence, source.rows), 1)
    lost = unlinked * linked_by_others
    worse_match = np.maximum(company.good_likeness(number) - own.likeness, 0) * is_word * has_company
    unlike, lacking = (1 - own.likeness) * is_word, company.lacking(number)
    return _shared_clues(company, number, source) | {
        "unlinked": unlinked * is_word,
        "unlinked around": _around(source, (1 - own.posterior) * is_word),
        "lost": lost * is_word,
        "lost around": _around(source, lost * is_word),
        "lost punctuation": lost * ~is_word,
        "unlike": unlike,
        "unlike around": _around(source, unlike),
        "worse match around": np.sqrt(_around(source, (1 - own.posterior) * worse_match)),
        "others' word lacking": lacking,
        "lacking and unlinked": lacking * unlinked,
        "lacking and unlinked around": _around(source, lacking * unlinked),
    }


def addition_clues(company: Company, number: int) -> Clues:
    """For each token of the translation `number`. Many additions say a thing twice, and link well."""
    translation = company.translations[number]
    words, unlinked = translation.words, 1 - translation.of_target.confidence
    is_word, novel = words.is_word, 1 - company.shared(number)
    repeated = company.surplus(number, company.lemmas) * is_word
    repeated_pair = company.surplus(number, company.lemma_pairs) * is_word
    return _shared_clues(company, number, words) | {
        "unlinked": unlinked * is_word,
        "unlinked around": _around(words, unlinked * is_word),
        "unlinked punctuation": unlinked * ~is_word,
        "novel": novel * is_word,
        "novel punctuation": novel * ~is_word,
        "repeated": repeated,
        "repeated around": _around(words, repeated),
        "repeated and unlinked": repeated * unlinked,
        "repeated pair": repeated_pair,
        "repeated pair around": _around(words, repeated_pair),
    }


CLUES: dict[str, Callable[[Company, int], Clues]] = {"missing": omission_clues, "added": addition_clues}


def _shared_clues(company: Company, number: int, words: Words) -> Clues:
    """Of either side's tokens. With no other translation, the source tells how long a line should be."""
    own, source = _line_sizes(company.translations[number]), company.source.line_sizes
    alone = source * own.sum() / max(source.sum(), 1)
    expected = np.where(company.others(number) > 0, company.mean(number, _line_sizes), alone)
    ratio = np.log((own + LENGTH_PADDING) / (expected + LENGTH_PADDING))
    return {
        "bias": np.ones(len(words.rows)),
        "word": words.is_word,
        "size": words.per_token(np.log1p(words.sizes)),
        "line's length": np.log1p(words.tokens.lengths)[words.rows] - 3,
        "line too short": 3 * np.clip(-ratio, 0, 0.7)[words.rows],
        "line too long": 3 * np.clip(ratio, 0, 0.7)[words.rows],
    }


def _source_confidence(translation: LinkedTranslation) -> Array:
    return translation.of_source.confidence


def _line_sizes(translation: LinkedTranslation) -> Array:
    return translation.words.line_sizes * translation.speaks


def _around(words: Words, values: Array) -> Array:
    """A mean over each token and two on either side, since errors come in runs."""
    values = values.astype(np.float32)
    near, far = (words.beside(values, step) + words.beside(values, -step) for step in (1, 2))
    return (3 * values + 2 * near + far) / 9


@cache
def weights() -> dict[str, dict[str, dict[str, dict[str, float]]]]:
    """By aligner, kind, company and clue."""
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def probabilities(clues: Clues, others: Array, method: str, kind: str) -> Array:
    """For each token, the chance that a rater marks it. `others` counts its line's other translations."""
    log_odds, companies = np.zeros(len(others)), np.minimum(others, len(COMPANIES) - 1)
    table = np.array(list(clues.values()), np.float32)  # [clue, token]
    for number, name in enumerate(COMPANIES):
        if (tokens := companies == number).any():
            own = np.array([weights()[method][kind][name][clue] for clue in clues], np.float32)
            log_odds += tokens * np.einsum("c,ct->t", own, table)
    return 1 / (1 + np.exp(-log_odds))
