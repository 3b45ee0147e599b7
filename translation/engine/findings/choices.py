"""Why a system chose a word, as far as links can tell, in the terms of Vilar et al. (2006)."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from translation.engine.findings.phrases import Span, linked_places
from translation.engine.findings.survey import Survey
from translation.engine.findings.translations import LinkedTranslation, family_of, hashes, lemma_of
from workbench.core.languages import fold_case

STEM_SHARE = 0.6  # of a word's letters, with which its other forms are expected to start
VERDICTS = {
    "too-long": "The line was too long to link",
    "extra": "Extra word",
    "missing": "Missing word",
    "agrees": "No sign of an error",
    "unknown-stem": "Unknown word: unknown stem",
    "unseen-form": "Unknown word: unseen form",
    "form": "Incorrect form",
    "disambiguation": "Incorrect disambiguation",
    "lexical-choice": "Wrong lexical choice",
    "sense": "Another choice of word",
}


class Seen(NamedTuple):
    """What a training corpus knows of a source word."""

    word: str
    occurrences: int
    other_forms: list[str]  # that it has instead, if it lacks this one
    partners: list[dict[str, Any]] | None  # the words that it is linked to, with their `links`, if aligned


def other_forms(word: str, vocabulary: Sequence[str], language: str) -> list[str]:
    """The words of a vocabulary that have this one's lemma, and start alike."""
    start, lemma = fold_case(word)[: max(2, int(STEM_SHARE * len(word)))], lemma_of(word, language)
    return [
        own for own in vocabulary if own.casefold().startswith(start) and lemma_of(own, language) == lemma
    ]


class Choice:
    """What one translation made of some source words of a line, beside what the others made of them."""

    def __init__(self, survey: Survey, number: int, row: int, places: Sequence[int]) -> None:
        """`places` are the source words, which are none for a word that is linked to nothing."""
        self.survey, self.number, self.row = survey, number, row
        first = int(survey.source.tokens.offsets[row])
        self.spans = [Span(first + place, first + place + 1) for place in places]

    def places_in(self, number: int) -> list[int]:
        translation = self.survey.translations[number]
        return sorted(
            {at for span in self.spans for at in linked_places(self.survey.source, translation, span)}
        )

    def words_in(self, number: int) -> list[str]:
        words = self.survey.translations[number].words.tokens.sentence(self.row)
        return [words[place] for place in self.places_in(number)]

    def _key(self, translation: LinkedTranslation) -> frozenset[int]:
        return frozenset(int(translation.renderings[span.start]) for span in self.spans) - {-1}

    @property
    def guides(self) -> list[int]:
        """Those that set the standard: the references, or else the others with the commonest rendering."""
        survey = self.survey
        others = [own for own in range(len(survey.members)) if own != self.number]
        keys = {own: key for own in others if (key := self._key(survey.translations[own]))}
        if references := [own for own in survey.references if own in keys]:
            return references
        commonest = [key for key, _ in Counter(keys.values()).most_common(1)]
        return [own for own, key in keys.items() if key in commonest]

    @property
    def standard(self) -> str:
        """The guides in words, or "" if there are none."""
        guides = self.guides
        if not guides or guides[0] in self.survey.references:
            return "the reference" if guides else ""
        return f"{len(guides)} other outputs" if len(guides) > 1 else "another output"

    def of_all(self) -> list[dict[str, Any]]:
        """Each rendering with the names of those who chose it, commonest first."""
        ways: dict[str, list[int]] = {}
        for number in (*self.survey.references, *self.survey.outputs):
            ways.setdefault(" ".join(self.words_in(number)), []).append(number)
        return [
            {
                "text": text,
                "names": [self.survey.members[own].name for own in numbers],
                "own": self.number in numbers,
            }
            for text, numbers in sorted(ways.items(), key=lambda way: -len(way[1]))
        ]

    def verdict(self, seen: Sequence[Seen], language: str) -> str:
        """One of VERDICTS. `seen` is for each source word, if there is a training corpus."""
        own, guides = self.survey.translations[self.number], self.guides
        if own.too_long[self.row]:
            return "too-long"
        if not self.spans:
            return "extra"
        written = list(map(fold_case, self.words_in(self.number)))
        expected = [list(map(fold_case, self.words_in(guide))) for guide in guides]
        if written in expected or (not written and not guides):
            return "agrees"
        if any(self._key(own) == self._key(self.survey.translations[guide]) for guide in guides):
            return "agrees" if self._has_same_heads(guides) else "form"
        copied = not set(written).isdisjoint(fold_case(word.word) for word in seen)
        if (guides or copied) and (unseen := [word for word in seen if not word.occurrences]):
            return "unseen-form" if all(word.other_forms for word in unseen) else "unknown-stem"
        if not written:
            return "missing"
        if not guides:
            return "agrees"
        if not seen or any(word.partners is None for word in seen):
            return "sense"
        known = hashes(family_of(one["word"], language) for word in seen for one in word.partners or ())
        return "disambiguation" if np.isin(list(self._key(own)), known).any() else "lexical-choice"

    def _has_same_heads(self, guides: Sequence[int]) -> bool:
        """Whether a guide spells the best linked words alike, so that only articles and the like differ."""

        def heads(number: int) -> set[str]:
            translation = self.survey.translations[number]
            places = (translation.partners[span.start] for span in self.spans)
            return set(map(fold_case, translation.words.spelt(place for place in places if place >= 0)))

        return heads(self.number) in map(heads, guides)
