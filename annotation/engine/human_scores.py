"""What judges' scores say about the systems: a ranking, and how far the judges can be trusted.

A score is the judge's own where the scheme has a scale. Otherwise it is the summed weight of their error
tags, as in MQM, and lower is better.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.engine.schemes import Scheme
from annotation.engine.tagging import Reading
from translation.engine.metrics.ranks import Duel, Standing, rank_by_segments
from workbench.core.compute.arrays import Array


class ScoreRow(NamedTuple):
    """One judge's score for one output."""

    system: str
    line: int
    judge: str
    score: float
    adjudicated: bool = False
    aided: bool = False  # by suggestions, which would flatter agreement


class ScoringJudge(NamedTuple):
    name: str
    scores: int
    mean: float
    deviation: float
    shared: int  # outputs that somebody else scored too
    offset: float | None  # on those, their score less the mean of the others'


class ScoreAgreement(NamedTuple):
    """On the outputs that several judges scored without suggestions."""

    outputs: int
    alpha: float | None  # Krippendorff's, for interval data. Undefined if all scores are equal
    deviation: float | None  # the root mean square difference between two judges' scores of one output


class ScoreReport(NamedTuple):
    higher_is_better: bool
    normalized: bool
    standings: list[Standing]
    head_to_head: list[Duel]
    judges: list[ScoringJudge]
    agreement: ScoreAgreement


def uses_scale(scheme: Scheme, readings: Sequence[Reading]) -> bool:
    """A file of ESA's spans may come without its scores. Then the spans' weights rank the systems."""
    return scheme.scale is not None and (not readings or any(each.score is not None for each in readings))


def score_rows(readings: Sequence[Reading], scheme: Scheme) -> list[ScoreRow]:
    on_scale = uses_scale(scheme, readings)
    scores = (each.score if on_scale else sum(map(scheme.weight, each.tags)) for each in readings)
    return [
        ScoreRow(each.system, each.line, each.tagger, score, each.adjudicated, each.aided)
        for each, score in zip(readings, scores, strict=True)
        if score is not None
    ]


def output_scores(readings: Sequence[Reading], scheme: Scheme) -> dict[tuple[str, int], float]:
    """The score of each system and line: the mean of the readings that count."""
    columns = _Columns.of(score_rows(readings, scheme))
    table = _table(columns, columns.score)
    return {
        (columns.systems[system], columns.lines[line]): float(table[system, line])
        for system, line in np.argwhere(~np.isnan(table)).tolist()
    }


@dataclass(frozen=True)
class _Columns:
    """Each array has an entry for each row. Systems, lines and judges are numbered from 0."""

    systems: list[str]
    lines: list[int]
    judges: list[str]
    output: Array  # system * len(lines) + line: a cell of the table of systems by lines
    judge: Array
    score: Array
    adjudicated: Array
    aided: Array

    @classmethod
    def of(cls, rows: Sequence[ScoreRow]) -> "_Columns":
        system, line, judge, score, adjudicated, aided = ([row[at] for row in rows] for at in range(6))
        (systems, system_of), (lines, line_of), (judges, judge_of) = map(_numbered, (system, line, judge))
        return cls(
            systems=systems,
            lines=lines,
            judges=judges,
            output=system_of * len(lines) + line_of,
            judge=judge_of,
            score=np.array(score, float),
            adjudicated=np.array(adjudicated, bool),
            aided=np.array(aided, bool),
        )

    def by_output(self, weights: Array) -> Array:
        """The sum of the rows' weights for each output."""
        return np.bincount(self.output, weights, len(self.systems) * len(self.lines))

    def by_judge(self, weights: Array) -> Array:
        return np.bincount(self.judge, weights, len(self.judges))


def _numbered(values: list) -> tuple[list, Array]:
    """The distinct values in order, and each value's place among them."""
    distinct = sorted(set(values))
    place = {value: number for number, value in enumerate(distinct)}
    return distinct, np.fromiter(map(place.__getitem__, values), np.int64, len(values))


def score_report(
    rows: Sequence[ScoreRow], higher_is_better: bool, domains: Mapping[int, str], normalize: bool = False
) -> ScoreReport:
    """Rank the systems as WMT does. Several judges' scores of an output are averaged.

    `domains` gives each line's domain, where it has one. With `normalize`, each score first becomes its
    distance from its judge's mean, in that judge's standard deviations. Adjudications are no part of a
    judge's figures: they are of the disputed outputs alone, which are worse than most.
    """
    columns = _Columns.of(rows)
    original = ~columns.adjudicated
    count = columns.by_judge(original)
    means = columns.by_judge(columns.score * original) / np.maximum(count, 1)
    squares = columns.by_judge((columns.score - means[columns.judge]) ** 2 * original)
    deviations = np.sqrt(squares / np.maximum(count, 1)).round(12)
    scores = _z_scores(columns, means, deviations) if normalize else columns.score

    line_domains = [domains.get(line, "") for line in columns.lines]
    ranking = rank_by_segments(columns.systems, _table(columns, scores), higher_is_better, line_domains)
    shared, offsets = _offsets(columns)
    judges = [
        ScoringJudge(
            name, int(count[at]), float(means[at]), float(deviations[at]), int(shared[at]), offsets[at]
        )
        for at, name in enumerate(columns.judges)
        if count[at]
    ]
    return ScoreReport(higher_is_better, normalize, *ranking, judges, _agreement(columns, scores))


def _z_scores(columns: _Columns, means: Array, deviations: Array) -> Array:
    """Each row's score on its judge's scale, given each judge's mean and standard deviation.

    An adjudication starts from the scores that it replaces, so it is the mean of what it would be on their
    judges' scales. If those judges are all left out, it is put on the scale of all the other scores.
    """
    original = ~columns.adjudicated
    z_per_point = 1 / np.where(deviations > 0, deviations, np.inf)[columns.judge]
    mean = means[columns.judge]
    replaced = columns.by_output(original)[columns.output]
    slope, offset = (
        columns.by_output(values * original)[columns.output] / np.maximum(replaced, 1)
        for values in (z_per_point, mean * z_per_point)
    )
    scores = np.where(original, (columns.score - mean) * z_per_point, columns.score * slope - offset)
    if (alone := replaced == 0).any():
        others = columns.score[original] if original.any() else columns.score
        scores[alone] = (columns.score[alone] - others.mean()) / (others.std().round(12) or np.inf)
    return scores


def _table(columns: _Columns, scores: Array) -> Array:
    """Systems by lines: each output's mean score, or NaN. An adjudication replaces the others' scores."""
    settled = columns.by_output(columns.adjudicated) > 0
    counts = columns.adjudicated == settled[columns.output]
    judges = columns.by_output(counts)
    means = columns.by_output(scores * counts) / np.where(judges > 0, judges, np.nan)
    return means.reshape(len(columns.systems), len(columns.lines))


def _compared(columns: _Columns) -> tuple[Array, Array]:
    """Which rows are independent scores of an output that has several, and how many such each output has."""
    independent = ~(columns.adjudicated | columns.aided)
    judges = columns.by_output(independent)
    return independent & (judges[columns.output] > 1), np.where(judges > 1, judges, 0)


def _offsets(columns: _Columns) -> tuple[Array, list[float | None]]:
    compared, judges = _compared(columns)
    others_sum = columns.by_output(columns.score * compared)[columns.output] - columns.score
    others_mean = others_sum / np.maximum(judges[columns.output] - 1, 1)
    shared, sums = columns.by_judge(compared), columns.by_judge((columns.score - others_mean) * compared)
    return shared, [
        float(total / count) if count else None for total, count in zip(sums, shared, strict=True)
    ]


def _agreement(columns: _Columns, scores: Array) -> ScoreAgreement:
    """Alpha is 1 less the variance within an output over the variance of all compared scores."""
    compared, judges = _compared(columns)
    if not compared.any():
        return ScoreAgreement(0, None, None)
    output, values = columns.output[compared], scores[compared]
    means = columns.by_output(scores * compared)[output] / judges[output]
    within = float(np.mean((values - means) ** 2 * judges[output] / (judges[output] - 1)))
    overall = round(float(values.var(ddof=1)), 12)
    alpha = 1 - within / overall if overall else None
    return ScoreAgreement(int(np.count_nonzero(judges)), alpha, (2 * within) ** 0.5)
