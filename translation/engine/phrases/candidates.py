"""Every translation that a model offers for the phrases of one text, with features but no weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from translation.engine.search.nbest import COPIED
from translation.engine.search.trie import ABSENT, number_phrases
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.corpus import Corpus


@dataclass(frozen=True, eq=False)
class TextPhrases:
    """The distinct phrases of a text, which are looked up once however often they occur."""

    sentences: Array  # the text's offsets
    spans: Array  # as `find_phrases` gives them
    starts: Array  # an occurrence of each
    lengths: Array

    @classmethod
    def of(cls, text: Corpus, longest: int) -> "TextPhrases":
        numbered = number_phrases(text, longest)
        spans = numbered["spans"]
        starts, lengths = np.zeros((2, len(numbered["trie"])), np.int32)
        rows, columns = np.nonzero(spans != ABSENT)
        starts[spans[rows, columns]], lengths[spans[rows, columns]] = columns, rows + 1
        return cls(text.offsets, spans, starts, lengths)

    def holding(self, tokens: Array) -> Array:
        """Which phrases hold a token of this mask."""
        before = offsets_of(tokens)
        return before[self.starts + self.lengths] > before[self.starts]

    def words_without(self, parts: Sequence["PhraseCandidates"]) -> Array:
        """The one-word phrases that none of these candidates translates."""
        lacking = self.lengths == 1
        for part in parts:
            lacking[part.phrases] = False
        return np.flatnonzero(lacking)


@dataclass(frozen=True, eq=False)
class PhraseCandidates:
    """Translations of phrases. All but `reordering` have a row for each."""

    phrases: Array  # which of the `TextPhrases` it translates
    units: Array  # its number in the model
    lengths: Array
    words: Array  # flat, `lengths` to a row
    tags: Array  # likewise; empty in a system without them
    tallies: Array  # its row of `reordering`
    scores: dict[str, Array]  # by feature; one that is left out is 0
    reordering: Array  # the six MSD scores, which many candidates share

    @classmethod
    def copies(cls, phrases: Array, words: Array, tag: int | None) -> "PhraseCandidates":
        """Pass one-word phrases through as these target words."""
        ones = np.ones(len(phrases), np.int32)
        tags = ones[:0] if tag is None else ones * tag
        return cls(
            phrases=phrases,
            units=ones * COPIED,
            lengths=ones,
            words=words,
            tags=tags,
            tallies=np.zeros_like(ones),
            scores={},
            reordering=np.zeros((1, 6), np.float32),
        )

    @classmethod
    def join(cls, parts: Sequence["PhraseCandidates"]) -> "PhraseCandidates":
        """All in one, whose numbers are int32 and whose scores are float32."""
        shifts = offsets_of([len(part.reordering) for part in parts]).tolist()
        tallies = [part.tallies + shift for part, shift in zip(parts, shifts, strict=False)]
        names = dict.fromkeys(name for part in parts for name in part.scores)
        return cls(
            **{
                column: np.concatenate([getattr(part, column) for part in parts], dtype=np.int32)
                for column in ("phrases", "units", "lengths", "words", "tags")
            },
            tallies=np.concatenate(tallies, dtype=np.int32),
            scores={name: np.concatenate([part.score(name) for part in parts]) for name in names},
            reordering=np.vstack([part.reordering for part in parts]),
        )

    def score(self, feature: str) -> Array:
        """A float32 column."""
        if feature == "word_penalty":
            return -self.lengths.astype(np.float32)
        if feature in self.scores:
            return np.asarray(self.scores[feature], np.float32)
        return np.full(len(self.units), feature == "phrase_penalty", np.float32)
