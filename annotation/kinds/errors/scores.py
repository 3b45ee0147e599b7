"""The ranking of a campaign whose scheme has a scale or weights, and the tables that follow from it."""

from collections.abc import Iterator
from typing import Any

from annotation.campaigns.collected import Work, kept
from annotation.campaigns.models import Campaign
from annotation.engine.human_scores import ScoreReport, output_scores, score_report, score_rows, uses_scale
from annotation.engine.schemes import Scheme
from annotation.kinds.base import Row
from annotation.kinds.errors.readings import domains, readings
from translation.engine.rank_tables import RankTables


def has_scores(campaign: Campaign) -> bool:
    scheme = Scheme.from_record(campaign.scheme)
    return scheme.weighted or scheme.scale is not None


def report(work: Work) -> ScoreReport:
    return _normalized_report(work) if work.normalized else _plain_report(work)


@kept
def _plain_report(work: Work) -> ScoreReport:
    return _report(work, normalize=False)


@kept
def _normalized_report(work: Work) -> ScoreReport:
    return _report(work, normalize=True)


def _report(work: Work, normalize: bool) -> ScoreReport:
    found = readings(work)
    return score_report(
        score_rows(found, work.scheme), uses_scale(work.scheme, found), domains(work), normalize
    )


def products(work: Work) -> dict[str, Any]:
    """The results' `scores`, which depend on whether judges are normalised."""
    return {"scores": report(work) if has_scores(work.campaign) else None}


def rank_tables(found: ScoreReport) -> RankTables:
    measure = "Score" if found.higher_is_better else "Error score"
    return RankTables(
        standings=found.standings,
        head_to_head=found.head_to_head,
        measure=f"{measure} (z)" if found.normalized else measure,
        higher_is_better=found.higher_is_better,
        test="Wilcoxon’s signed-rank test",
        digits=3 if found.normalized else 1 if found.higher_is_better else 2,
    )


def sentence_rows(work: Work) -> Iterator[Row]:
    yield ("system", "line", "score")
    for output, score in sorted(output_scores(readings(work), work.scheme).items()):
        yield (*output, round(score, 6))


def judge_rows(work: Work) -> Iterator[Row]:
    yield ("judge", "scores", "mean", "standard deviation", "shared outputs", "less the others on those")
    yield from report(work).judges
