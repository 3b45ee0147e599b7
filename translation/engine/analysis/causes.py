"""Why a phrase or tuple came out as it did."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from translation.engine.analysis.differences import Tokens, edited, places_of
from translation.engine.search.derivations import Unit


class Cause(StrEnum):
    UNKNOWN = "unknown"  # the training text lacks the word
    NEVER_EXTRACTED = "never-extracted"  # it has the word, but the links gave it no translation of its own
    LOST = "lost"  # the model has a better option
    NO_BETTER = "no-better"


class UnitOption(NamedTuple):
    """A translation that the model has for a unit's source words, or for a part of them."""

    number: int  # in the model
    source: list[str]
    target: list[str]
    features: dict[str, float]
    score: float  # the weighted features
    whole: bool  # it covers all of the unit's source words


class Goal:
    """What a better translation of a unit would be: one with the `expected` words, or else a reference's."""

    def __init__(
        self, units: Sequence[Unit], at: int, references: Sequence[Tokens], expected: Tokens = ()
    ) -> None:
        unit, output = units[at], [word for own in units for word in own.target]
        self.unit, self.references, self.expected = unit, references, expected
        wanted: Counter[str] = Counter()
        for reference in references:
            wanted |= _bag(reference)
        self.lacking = set(wanted - _bag(output))
        if any(map(_is_word, unit.source)):
            self.lacking = set(filter(_is_word, self.lacking))  # a comma mends no word
        astray, start = _astray(output, references), sum(len(own.target) for own in units[:at])
        suspects = (word for place, word in enumerate(unit.target, start) if place in astray)
        self.wrong = _bag(suspects) & (_bag(output) - wanted)
        self.right = _bag(unit.target) - self.wrong
        self.is_met = self._holds(unit.target)

    def _holds(self, target: Tokens) -> bool:
        if self.expected:
            return bool(places_of(self.expected, target))
        return bool(target) and any(places_of(target, reference) for reference in self.references)

    def prefers(self, option: UnitOption) -> bool:
        """By a reference, a better option stands in it, loses no right word, and mends something."""
        if not self._holds(option.target):
            return False
        if self.expected:
            return not self.is_met
        words = _bag(option.target)
        brings = not self.lacking.isdisjoint(words - _bag(self.unit.target))
        if not option.whole:
            return brings and not self.is_met and bool(self.wrong or not self.unit.target)
        keeps_most = any(map(_is_word, self.right)) and len(option.target) >= len(self.unit.target) - 1
        return words >= self.right and (brings or (keeps_most and not self.is_met))


def cause_of(unit: Unit, seen: bool, better: Sequence[UnitOption]) -> Cause:
    """`seen` says whether the training text has the unit's source words."""
    if unit.copied:
        return Cause.NEVER_EXTRACTED if seen else Cause.UNKNOWN
    return Cause.LOST if better else Cause.NO_BETTER


def _astray(output: Tokens, references: Sequence[Tokens]) -> set[int]:
    """The places that every reference would edit. Of a word that stands twice, they tell the wrong one."""
    ours, *theirs = ([word.casefold() for word in side] for side in (output, *references))
    return set(range(len(ours))).intersection(*(edited(ours, reference) for reference in theirs))


def _bag(words: Iterable[str]) -> Counter[str]:
    return Counter(map(str.casefold, words))


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))
