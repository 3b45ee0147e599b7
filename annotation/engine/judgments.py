"""Pairwise judgments as columns, and how far their judges agree."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from annotation.engine.statistics import Agreement
from workbench.core.compute.arrays import Array

FIRST, EQUAL, SECOND = 1, 0, -1
VERDICTS = {"first": FIRST, "equal": EQUAL, "second": SECOND}
NO_JUDGE = ""  # the judge of a tie between identical outputs, which nobody is shown

Name = TypeVar("Name", bound=Hashable)


class Judgment(NamedTuple):
    sentence: int
    judge: str
    first: str
    second: str
    verdict: int
    flipped: bool | None = None  # `second` was on the left; None if the sides are unknown
    repeat: bool = False  # asked again to test the judge, and of no other use


@dataclass(frozen=True, eq=False)
class Judgments:
    """A row for each judgment, turned so that `first < second`: (A, B) and (B, A) are one item."""

    systems: Sequence[str]
    judges: Sequence[str]
    sentence: Array
    judge: Array
    first: Array
    second: Array
    verdict: Array
    left: Array  # FIRST or SECOND for the system that was shown on the left, 0 if unknown
    repeat: Array
    identical: Array

    @classmethod
    def from_rows(cls, rows: Iterable[Judgment], systems: Sequence[str] = ()) -> "Judgments":
        """`systems` come first and in their order, and any others follow by name."""
        columns = list(zip(*rows, strict=True)) or [()] * len(Judgment._fields)
        sentence, judge, first, second, verdict, flipped, repeat = columns
        names = [*systems, *sorted({*first, *second}.difference(systems))]
        judges = sorted({NO_JUDGE, *judge})
        who = _numbers(judge, judges)
        return cls(
            systems=names,
            judges=judges,
            sentence=np.array(sentence, np.int64),
            judge=who,
            first=_numbers(first, names),
            second=_numbers(second, names),
            verdict=np.array(verdict, np.int64),
            left=_numbers(flipped, (True, None, False)) - 1,
            repeat=np.array(repeat, bool),
            identical=who == judges.index(NO_JUDGE),
        ).turned()

    def turned(self) -> "Judgments":
        """From rows that name their two systems in either order."""
        turn = np.where(self.first < self.second, 1, -1)
        first, second = np.minimum(self.first, self.second), np.maximum(self.first, self.second)
        return replace(self, first=first, second=second, verdict=turn * self.verdict, left=turn * self.left)

    def __len__(self) -> int:
        return len(self.verdict)

    def take(self, rows: Array) -> "Judgments":
        """The rows in a mask or a list of indices."""
        columns = ("sentence", "judge", "first", "second", "verdict", "left", "repeat", "identical")
        return replace(self, **{column: getattr(self, column)[rows] for column in columns})

    @cached_property
    def counted(self) -> "Judgments":
        """What people judged, without repeats."""
        return self.take(~self.repeat & ~self.identical)

    @cached_property
    def pair(self) -> Array:
        return self.first * len(self.systems) + self.second

    @cached_property
    def item(self) -> Array:
        """A dense number for each sentence and pair of systems."""
        pairs, pair = np.unique(self.pair, return_inverse=True)
        return np.unique(self.sentence * len(pairs) + pair, return_inverse=True)[1]


def _numbers(values: Sequence[Name], names: Iterable[Name]) -> Array:
    numbers = {name: number for number, name in enumerate(names)}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def tally(groups: Array, verdicts: Array, size: int = 0) -> Array:
    """For each group, how many verdicts are FIRST, EQUAL and SECOND."""
    size = max(size, groups.max(initial=-1) + 1)
    return np.bincount(3 * groups + FIRST - verdicts, minlength=3 * size).reshape(-1, 3)


def majority(votes: Array) -> Array:
    """The verdict that more than half of each row of a tally gives, and otherwise EQUAL."""
    half = votes.sum(axis=1) / 2
    return np.select([votes[:, 0] > half, votes[:, 2] > half], [FIRST, SECOND], EQUAL)


def between_judges(judgments: Judgments) -> Agreement:
    """WMT's kappa, over every two judgments of one sentence and pair of systems."""
    counted = judgments.counted
    agreeing, pairs = _agreeing_pairs(tally(counted.item, counted.verdict)).sum(axis=1)
    return _agreement(agreeing, pairs, counted)


def within_judges(judgments: Judgments) -> tuple[Agreement, dict[str, Agreement]]:
    """Kappa over every two judgments that one judge gave to the same item: for all, and for each judge."""
    asked, size = judgments.take(~judgments.identical), len(judgments.judges)
    groups, rows = np.unique(asked.item * size + asked.judge, return_inverse=True)
    counts = _agreeing_pairs(tally(rows, asked.verdict))
    agreeing, pairs = (np.bincount(groups % size, column, size) for column in counts)
    each = {
        judgments.judges[judge]: _agreement(agreeing[judge], pairs[judge], judgments.counted)
        for judge in np.flatnonzero(pairs).tolist()
    }
    return _agreement(agreeing.sum(), pairs.sum(), judgments.counted), each


def _agreeing_pairs(votes: Array) -> Array:
    """For each row of a tally, the pairs of verdicts that agree, and all pairs."""
    total = votes.sum(axis=1)
    return np.stack([(votes * (votes - 1)).sum(axis=1), total * (total - 1)]) // 2


def _agreement(agreeing: int, pairs: int, counted: Judgments) -> Agreement:
    ties = int(np.count_nonzero(counted.verdict == EQUAL)) / max(len(counted), 1)
    return Agreement.of(int(agreeing), int(pairs), ties**2 + 2 * ((1 - ties) / 2) ** 2)
