"""Factored text, in which each token is `word|POS|lemma`."""

import re

import numpy as np

from workbench.core.corpus import Corpus
from workbench.core.errors import InputError

FACTORS = re.compile(r"([^|]+|\|+)\|([^|]+)\|([^|]+|\|+)")  # a word or lemma may be made of bars


def split_factors(corpus: Corpus, name: str) -> tuple[Corpus, Corpus, Corpus]:
    """The words, tags and lemmas of a text that the user says is factored. `name` is for messages."""
    matches = {token: match for token in corpus.words if (match := FACTORS.fullmatch(token))}
    is_faulty = np.array([token not in matches for token in corpus.words], bool)  # by word id
    faults = np.flatnonzero(is_faulty[corpus.tokens])
    if len(faults):
        line = int(corpus.rows_of(faults)[0]) + 1
        cause = f"the token {corpus.words[corpus.tokens[faults[0]]]!r} is not word|POS|lemma"
        remedy = (
            "Give every token these three factors, with &#124; for a bar inside one, or read it as plain text"
        )
        raise InputError.at(name, line, cause, remedy)

    def factor(number: int) -> Corpus:
        return corpus.map_words(lambda token: matches[token][number] if token in matches else token)

    return factor(1), factor(2), factor(3)
