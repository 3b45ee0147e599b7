"""Numbers that an output changed. Separators, and the script of the digits, are no change."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.findings.company import Company
from translation.engine.findings.linked import DIGITS, Words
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

    def stands_in(self, others: Iterable["Number"]) -> bool:
        forms = {form for other in others for form in (other.whole, *other.parts)}
        return self.whole in forms or self.parts <= forms

    def converts(self, other: "Number") -> bool:
        """Whether it may be the other in metric units, as 43 km is 27 miles. One digit proves nothing."""
        if not (1 < len(self.whole) < 10 and 0 < len(other.whole) < 10):
            return False
        return any(
            abs(int(other.whole) * factor / int(self.whole) - 1) <= ROUNDING for factor in METRIC_FACTORS
        )


Numbers = dict[int, list[Number]]  # by line


def numbers_of(words: Words) -> Numbers:
    found = defaultdict[int, list[Number]](list)
    places = np.flatnonzero(words.in_script(DIGITS))
    for place, row, word in zip(
        places.tolist(), words.rows[places].tolist(), words.spelt(places), strict=True
    ):
        groups = tuple(
            "".join(str(unicodedata.decimal(one)) for one in run) for run in DIGIT_RUN.findall(word)
        )
        line = found[row]
        if line and line[-1].stop == place and THOUSAND.match(word):
            line[-1] = Number(line[-1].start, place + 1, line[-1].groups + groups)
        else:
            line.append(Number(place, place + 1, groups))
    return dict(found)


def number_scores(company: Company, number: int, source: Numbers, translations: Sequence[Numbers]) -> Array:
    """For each token of a translation: 0, or if it seems a changed number, the share of others that lack it.

    That is a number which the source lacks, in a line that has lost one of the source's.
    """
    scores = np.zeros(len(company.translations[number].words.rows))
    for row, written in translations[number].items():
        given = source.get(row, [])
        lost = [own for own in given if not own.stands_in(written)]
        if not lost:
            continue
        others = [
            numbers.get(row, [])
            for other, numbers in enumerate(translations)
            if other != number and company.translations[other].speaks[row]
        ]
        # 2100万 is 21 million. But where the others keep the digits, more zeros or fewer are a change.
        rescaled = {own.whole.strip("0") for own in lost if _share(own, others) <= MOST_SHARED}
        for own in written:
            is_new = not own.stands_in(given) and own.whole.strip("0") not in rescaled
            if is_new and not any(map(own.converts, lost)) and (shared := _share(own, others)) <= MOST_SHARED:
                scores[own.start : own.stop] = 1 - shared
    return scores


def _share(number: Number, lines: Sequence[Sequence[Number]]) -> float:
    return sum(map(number.stands_in, lines)) / max(1, len(lines))
