"""Kinds of word, which stand in for parts of speech: a frequent word is its own, and others go by ending."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from alignment.engine.joint.levels import Vocabulary
from workbench.core.compute.arrays import Array

ENDING = 2
WORD_SHARE = 0.75


def frequent_marks(vocabulary: Vocabulary, count: int) -> list[str]:
    """At most `count` marks: the most frequent words, then the most frequent endings of the rest."""
    order = np.argsort(-vocabulary.frequencies, kind="stable").tolist()
    own = int(count * WORD_SHARE)
    endings, frequencies = Counter[str](), vocabulary.frequencies.tolist()
    for word in order[own:]:
        endings[_ending(vocabulary.words[word])] += frequencies[word]
    return [vocabulary.words[word] for word in order[:own]] + [
        mark for mark, _ in endings.most_common(count - own)
    ]


def word_kinds(words: Sequence[str], marks: Sequence[str]) -> Array:
    """Each word's place among the marks, counted from 1, or 0 if it has none."""
    places = {mark: place for place, mark in enumerate(marks, 1)}
    return np.array([places.get(word) or places.get(_ending(word), 0) for word in words], np.int32)


def _ending(word: str) -> str:
    """It begins with a space, which no word does."""
    return " 0" if word[-1].isdigit() else " " + word[-ENDING:]
