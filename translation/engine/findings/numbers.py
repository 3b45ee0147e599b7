"""Numbers that an output changed. Separators, and the script of the digits, are no change."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.findings.company import Company
from translation.engine.findings.translations import DIGITS, Words
from workbench.core.compute.arrays import Array

DIGIT_RUN = re.compile(r"\d+")
THOUSAND = re.compile(r"\d{3}(?!\d)")  # goes on with the number before it, as in 12 500
MOST_SHARED = 1 / 3  # if more of the other translations have a number, it is a conversion
METRIC_FACTORS = (1.609, 0.9144, 0.3048, 2.54, 0.4536)  # from miles, yards, feet, inches and pounds
ROUNDING = 0.02


class Number(NamedTuple):
    start: int  # tokens, by their places in the whole text
    stop: int
    groups: tuple[str, ...]  # its runs of digits, in ASCII

    @property
    def whole(self) -> str:
        return "".join(self.groups).lstrip("0")

    @property
    def parts(self) -> set[str]:
        """Such as a date's, which another language gives in another order."""
        return {group.lstrip("0") for group in self.groups} - {""}

    def stands_in(self, forms: set[str]) -> bool:
        """`forms` are the `forms_of` a line."""
        return self.whole in forms or self.parts <= forms

    def converts(self, other: "Number") -> bool:
        """Whether it may be the other in metric units, as 43 km is 27 miles. One digit proves nothing."""
        if not (1 < len(self.whole) < 10 and 0 < len(other.whole) < 10):
            return False
        return any(
            abs(int(other.whole) * factor / int(self.whole) - 1) <= ROUNDING for factor in METRIC_FACTORS
        )


def forms_of(numbers: Iterable[Number]) -> set[str]:
    return {form for number in numbers for form in (number.whole, *number.parts)}


Numbers = dict[int, list[Number]]  # by line


def numbers_of(words: Words) -> Numbers:
    found = defaultdict[int, list[Number]](list)
    places = np.flatnonzero(words.in_script(DIGITS))
    for place, row, word in zip(
        places.tolist(), words.rows[places].tolist(), words.spelt(places), strict=True
    ):
        groups = tuple(map(_in_ascii, DIGIT_RUN.findall(word)))
        line = found[row]
        gap = place - line[-1].stop if line else None
        is_time = gap == 1 and words.spelt([place - 1]) == [":"]  # which tokenisers cut in three
        if is_time or (gap == 0 and THOUSAND.match(word)):
            line[-1] = Number(line[-1].start, place + 1, line[-1].groups + groups)
        else:
            line.append(Number(place, place + 1, groups))
    return dict(found)


def _in_ascii(digits: str) -> str:
    return digits if digits.isascii() else "".join(str(unicodedata.decimal(digit)) for digit in digits)


def number_scores(company: Company, number: int, source: Numbers, translations: Sequence[Numbers]) -> Array:
    """For each token of a translation: 0, or if it seems a changed number, the share of others that lack it.

    That is a number which the source lacks, in a line that has lost one of the source's. It takes another
    translation to tell a change from a conversion: with none, raters confirmed no more than by chance.
    """
    scores = np.zeros(len(company.translations[number].words.rows))
    for row, written in translations[number].items():
        given = source.get(row, [])
        if [own.groups for own in given] == [own.groups for own in written]:
            continue  # as in most lines
        new, lost = _lacking(written, forms_of(given)), _lacking(given, forms_of(written))
        if not new or not lost:
            continue
        others = [
            forms_of(numbers.get(row, []))
            for other, numbers in enumerate(translations)
            if other != number and company.translations[other].speaks[row]
        ]
        if not others:
            continue
        # 2100万 is 21 million. But where the others keep the digits, more zeros or fewer are a change.
        rescaled = {own.whole.strip("0") for own in lost if _share(own, others) <= MOST_SHARED}
        for own in new:
            is_same = own.whole.strip("0") in rescaled or any(map(own.converts, lost))
            if not is_same and (shared := _share(own, others)) <= MOST_SHARED:
                scores[own.start : own.stop] = 1 - shared
    return scores


def _lacking(numbers: Iterable[Number], forms: set[str]) -> list[Number]:
    return [number for number in numbers if not number.stands_in(forms)]


def _share(number: Number, lines: Sequence[set[str]]) -> float:
    return sum(map(number.stands_in, lines)) / max(1, len(lines))
