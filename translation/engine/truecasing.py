"""Truecasing: a word that has a capital only because it starts a line is modelled without it.

Otherwise `The` and `the` are two words, and a small corpus's counts are split between them. Only a line's
first word changes: what ends a sentence within a line differs too much between languages.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus, pack_words, unpack_words
from workbench.core.languages import lowercase

NO_WORD = -1
CLEARLY = 10  # times as often
WORD_LISTS = ("common_words", "always_raised", "never_raised")


@dataclass(frozen=True, eq=False)
class Truecaser:
    language: str
    common_words: frozenset[str]  # in lower case: those that mostly have no capital within a line
    starts_with_capitals: bool  # whether most lines of the training text do
    # In lower case: words that begin lines with a capital nearly always, or nearly never, whatever the
    # source does. The Latvian for `Article 1` is `1. pants`.
    always_raised: frozenset[str]
    never_raised: frozenset[str]

    @classmethod
    def learn(cls, text: Corpus, language: str) -> Self:
        starts = first_words(text)
        at_start = np.bincount(text.tokens[starts[starts != NO_WORD]], minlength=len(text.words))
        first, within = (
            Counter(dict(zip(text.words, counts.tolist(), strict=True)))
            for counts in (at_start, text.counts - at_start)
        )
        capitals = {word: _raised(word, language) for word in text.words if word[0].islower()}
        common = [word for word, raised in capitals.items() if within[word] > within[raised]]
        always = [word for word, raised in capitals.items() if first[raised] >= CLEARLY * (first[word] + 1)]
        never = [word for word, raised in capitals.items() if first[word] >= CLEARLY * (first[raised] + 1)]
        raised_starts = sum(count for word, count in first.items() if word[0].isupper())
        return cls(
            language,
            frozenset(common),
            2 * raised_starts > first.total(),
            frozenset(always),
            frozenset(never),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], language: str) -> Self:
        common, always, never = (frozenset(unpack_words(arrays[name])) for name in WORD_LISTS)
        return cls(language, common, bool(arrays["capitals"][0]), always, never)

    def to_arrays(self) -> dict[str, Array]:
        words = {name: pack_words(sorted(getattr(self, name))) for name in WORD_LISTS}
        return {**words, "capitals": np.array([self.starts_with_capitals])}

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
        places, follows_capital = first_words(output), np.array(wanted, bool)[source_rows]

        def after_capital(word: str) -> str:
            has_own_spelling = word[1:2].isupper()  # as pH and iPhone have
            return word if has_own_spelling or word in self.never_raised else _raised(word, self.language)

        def after_small_letter(word: str) -> str:
            return _raised(word, self.language) if word in self.always_raised else word

        output = _with_words_changed(output, places[follows_capital], after_capital)
        return _with_words_changed(output, places[~follows_capital], after_small_letter)


def first_words(text: Corpus) -> Array:
    """For each line, where in `tokens` its first word stands, or NO_WORD.

    Numbers and punctuation are passed over, and so is a list's label, as in `( a ) The`.
    """
    is_word = np.array([any(map(str.isalpha, word)) for word in text.words], bool)[text.tokens]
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
