"""One way in to the results of any kind of campaign, for pages and the API."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from django.http import QueryDict

from annotation.campaigns.models import Kind
from annotation.kinds.errors import report as errors
from annotation.kinds.judgments import report as judgments
from annotation.kinds.links import report as links
from annotation.results.people import people
from annotation.results.work import Sentences, Work, kept


class Report(Protocol):
    """What the module of each kind offers."""

    def summary(self, work: Work) -> dict[str, Any]: ...

    def table(self, work: Work) -> Iterator[Sequence[object]]: ...

    def sentences(self, work: Work, query: QueryDict) -> Sentences: ...


REPORTS: dict[str, Report] = {Kind.LINKS: links, Kind.JUDGMENTS: judgments, Kind.ERRORS: errors}


def results(work: Work) -> dict[str, Any]:
    frozen = {"gold_sets": links.gold_sets(work)} if work.campaign.kind == Kind.LINKS else {}
    return _figures(work) | frozen


@kept
def _figures(work: Work) -> dict[str, Any]:
    return {"kind": work.campaign.kind, **REPORTS[work.campaign.kind].summary(work), "people": people(work)}
