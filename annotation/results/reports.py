"""One way in to the results of any kind of campaign, for pages and the API."""

from typing import Any

from annotation.campaigns.collected import Work, kept
from annotation.campaigns.models import Campaign
from annotation.kinds.table import KINDS, kind_of
from annotation.results.people import people
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm


def results(work: Work) -> dict[str, Any]:
    return _figures(work) | kind_of(work.campaign).report.products(work)


@kept
def _figures(work: Work) -> dict[str, Any]:
    kind = kind_of(work.campaign)
    return {"kind": kind.name, **kind.report.summary(work), "people": people(work)}


def freeze_form(campaign: Campaign) -> type[ProjectForm]:
    if form := kind_of(campaign).freeze_form:
        return form
    able = " or ".join(kind.label.lower() for kind in KINDS.values() if kind.freeze_form)
    raise InputError(f"Only a campaign of {able} makes a gold set.")
