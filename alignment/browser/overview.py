from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project


@researcher_required
def index(request: MemberRequest, project: Project) -> HttpResponse:
    return render(request, "alignment/index.html", {**_results(project), "gold_sets": GoldSet.of(project)})


@researcher_required
def summary(request: MemberRequest, project: Project) -> HttpResponse:
    return render(
        request, "alignment/summary.html", {name: rows[:3] for name, rows in _results(project).items()}
    )


def _results(project: Project) -> dict[str, Any]:
    return {
        "alignments": AlignmentSet.of(project).select_related("corpus"),
        "runs": TuningRun.of(project).select_related("corpus").defer("history"),
    }
