"""Truecasing: a word that has a capital only because it starts a line is modelled without it.

Otherwise `The` and `the` are two words, and a small corpus's counts are split between them. Only a line's
first word changes: what ends a sentence within a line differs too much between languages.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus, pack_words, unpack_words
from workbench.core.languages import lowercase

NO_WORD = -1


@dataclass(frozen=True, eq=False)
class Truecaser:
    language: str
    common_words: frozenset[str]  # in lower case: those that mostly have no capital within a line
    starts_with_capitals: bool  # whether most lines of the training text do

    @classmethod
    def learn(cls, text: Corpus, language: str) -> Self:
        starts = first_words(text)
        first = np.bincount(text.tokens[starts[starts != NO_WORD]], minlength=len(text.words))
        within = dict(zip(text.words, (text.counts - first).tolist(), strict=True))
        common = (
            word
            for word, count in within.items()
            if word[0].islower() and count > within.get(_raised(word, language), 0)
        )
        capitals = sum(first[[word[0].isupper() for word in text.words]].tolist())
        return cls(language, frozenset(common), 2 * capitals > first.sum())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], language: str) -> Self:
        return cls(language, frozenset(unpack_words(arrays["common_words"])), bool(arrays["capitals"][0]))

    def to_arrays(self) -> dict[str, Array]:
        words = pack_words(sorted(self.common_words))
        return {"common_words": words, "capitals": np.array([self.starts_with_capitals])}

    def truecased(self, text: Corpus) -> Corpus:
        """The text as the models see it. Names, and words in capitals throughout, stay as they are."""

        def true_form(word: str) -> str:
            lowered = lowercase(word[0], self.language) + word[1:]
            return lowered if lowered in self.common_words else word

        return _with_words_changed(text, first_words(text), true_form)

    def restored(self, output: Corpus, source: Corpus, source_rows: Array) -> Corpus:
        """Translations with a first capital where their source has one. `source_rows` has a row for each.

        Where the source's first word has no case, they follow the training text.
        """
        starts = first_words(source).tolist()
        initials = (source.words[source.tokens[start]][0] if start != NO_WORD else "" for start in starts)
        wanted = [own.isupper() or (not own.islower() and self.starts_with_capitals) for own in initials]
        places = first_words(output)[np.array(wanted, bool)[source_rows]]
        return _with_words_changed(output, places, lambda word: _raised(word, self.language))


def first_words(text: Corpus) -> Array:
    """For each line, where in `tokens` its first word stands, or NO_WORD.

    Numbers and punctuation are passed over, and so is a list's label, as in `( a ) The`.
    """
    is_word = np.array([word[0].isalpha() for word in text.words], bool)[text.tokens]
    is_word[:-1] &= ~np.array([word == ")" for word in text.words], bool)[text.tokens[1:]]
    words = np.append(np.flatnonzero(is_word), len(text.tokens))
    starts = words[np.searchsorted(words, text.offsets[:-1])]
    return np.where(starts < text.offsets[1:], starts, NO_WORD)


def _raised(word: str, language: str) -> str:
    dotted = word[0] == "i" and lowercase("I", language) != "i"  # as in Turkish
    return ("İ" if dotted else word[0].title()) + word[1:]


def _with_words_changed(text: Corpus, places: Array, change: Callable[[str], str]) -> Corpus:
    """The text with `change` applied to the tokens at `places`, which may hold NO_WORD."""
    places = places[places != NO_WORD]
    ids, which = np.unique(text.tokens[places], return_inverse=True)
    changed = Corpus.from_sentences([[change(text.words[own]) for own in ids.tolist()]], text.words)
    tokens = text.tokens.copy()
    tokens[places] = changed.tokens[which]
    return Corpus(tokens, text.offsets, changed.words)
