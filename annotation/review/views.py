"""The pages on which a researcher works through remarks, and mends pairs."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Item, Purpose, Task
from annotation.engine.retokenising import SIDES
from annotation.kinds.table import kind_of, rules_of
from annotation.review import deciding, queue
from workbench.core.errors import InputError
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate

ENTRIES_PER_PAGE = 20
ROWS_PER_PAGE = 30


def _campaign(project: Project, pk: int) -> Campaign:
    return get_object_or_404(Campaign.of(project), pk=pk, imported=False)


def _item(project: Project, pk: int) -> Item:
    items = Item.objects.filter(campaign__project=project, campaign__imported=False)
    return get_object_or_404(items.select_related("campaign"), pk=pk)


@researcher_required
def queue_page(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign, shown = _campaign(project, pk), request.GET.get("show") or "open"
    context = {
        "campaign": campaign,
        "page": paginate(request, queue.entries(campaign, shown), ENTRIES_PER_PAGE),
        "lists": [(name, label, queue.listed(campaign, name).count()) for name, label in queue.LISTS.items()],
        "shown": shown,
        "mends": bool(kind_of(campaign).mending),
    }
    return render(request, "annotation/review/queue.html", context)


@researcher_required
def item_page(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    item = _item(project, pk)
    campaign, mending = item.campaign, kind_of(item.campaign).mending
    tasks = list(item.tasks.filter(revision__gt=0).select_related("participant"))
    context = {
        "campaign": campaign,
        "entry": queue.records(campaign, [item.pk])[0],
        "work": [(task, rules_of(task).describe(task, task.answer)) for task in tasks],
        "mends": bool(mending),
    }
    if mending:
        asked = [word.casefold() for word in request.GET.getlist("word")]  # a source word, and a target word
        standing = (
            own for own in tasks if own.purpose == Purpose.ADJUDICATION and own.state == Task.State.DONE
        )
        context |= {
            "figure": mending.figure(item, mending.merged_answer(item), next(iter(asked), "")),
            "adjudication": next(standing, None),
            "sides": [
                (
                    side,
                    [(word, word.casefold() == sought) for word in getattr(item, side).words],
                    getattr(project, f"{side}_direction"),
                )
                for side, sought in zip(SIDES, [*asked, "", ""], strict=False)
            ],
            "chosen": _chosen_words(item, request.GET),
        }
    return render(request, "annotation/review/item.html", context)


def _chosen_words(item: Item, query: QueryDict) -> dict[str, Any] | None:
    """The words to correct, as `?side=source&start=3&end=5` names them."""
    side, start, end = (query.get(name, "")[:9] for name in ("side", "start", "end"))
    if not (side in SIDES and start.isdecimal() and end.isdecimal()):
        return None
    words, first, last = getattr(item, side).words, int(start), int(end)
    if not first < last <= len(words):
        return None
    return {
        "side": side,
        "start": first,
        "end": last,
        "words": "".join(words[first:last]),
        "more": last < len(words),
    }


def _submitted(request: MemberRequest, pk: int, form: type[deciding.ItemForm]) -> HttpResponse:
    """Go back to the page that sent the form: the list that `?from=` names, or else the item's."""
    item = _item(request.project, pk)
    try:
        form(request.POST, project=request.project, item=item, member=request.membership).submit()
        messages.success(request, f"{item}: {item.decisions.last()}.")
    except InputError as error:
        messages.error(request, f"{item}: {error}")
    if (shown := request.GET.get("from")) in queue.LISTS:
        return redirect(
            reverse("annotation:queue", args=[request.project.pk, item.campaign_id], query={"show": shown})
        )
    return redirect("annotation:item", request.project.pk, pk)


@researcher_required
@require_POST
def decide(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return _submitted(request, pk, deciding.DecisionForm)


@researcher_required
@require_POST
def correct(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return _submitted(request, pk, deciding.CorrectionForm)


@researcher_required
@require_POST
def take_over(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    item = _item(project, pk)
    task = deciding.take_over(item, request.membership)
    return redirect(
        reverse("annotation:adjudicate", args=[project.pk, item.campaign_id], query={"task": task.pk})
    )


@researcher_required
def consistency(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    work = Work.asked(_campaign(project, pk), request.GET)
    found = deciding.mending_of(work.campaign).inconsistencies(work, request.GET.get("word", "").strip())
    context = {"campaign": work.campaign, "page": paginate(request, found, ROWS_PER_PAGE)}
    return render(request, "annotation/review/consistency.html", context)


@researcher_required
def doubts(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    work = Work.asked(_campaign(project, pk), request.GET)
    campaign, mending = work.campaign, deciding.mending_of(work.campaign)
    if request.method == "POST":
        mending.doubts_form.filled(request.POST, project=project, campaign=campaign).submit()
        return redirect("annotation:doubts", project.pk, pk)
    context = {
        "campaign": campaign,
        "page": paginate(request, mending.doubted(work), ROWS_PER_PAGE),
        "form": mending.doubts_form(project=project, campaign=campaign),
    }
    return render(request, "annotation/review/doubts.html", context)
