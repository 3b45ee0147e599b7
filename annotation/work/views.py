"""The pages of annotators, judges and adjudicators."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation.campaigns.guidelines import guidelines_html
from annotation.campaigns.models import Campaign, Purpose
from annotation.campaigns.trail import Revision
from annotation.kinds.table import kind_of, rules_of
from annotation.work import access, saving, showing
from annotation.work.history import versions
from workbench.core.errors import InputError
from workbench.projects.access import MemberRequest, member_required, researcher_required
from workbench.projects.joining import personal_link
from workbench.projects.models import Project
from workbench.web.pagination import paginate


@never_cache
@member_required
def own_campaigns(request: MemberRequest, project: Project) -> HttpResponse:
    context = {
        "campaigns": showing.campaign_records(request.membership),
        "personal_link": personal_link(request, request.membership),
    }
    return render(request, "annotation/own_campaigns.html", context)


@member_required
def work(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return _work_page(request, _own_campaign(request, pk), adjudicating=False)


@researcher_required
def adjudicate(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign.of(project), pk=pk, imported=False)
    return _work_page(request, campaign, adjudicating=True)


@member_required
def own_tasks(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    campaign = _own_campaign(request, pk)
    tasks = access.tasks_of(request.membership).filter(participant__campaign=campaign)
    page = paginate(request, tasks.exclude(purpose=Purpose.ADJUDICATION))
    context = {"campaign_id": pk, "title": showing.title(campaign), "page": page}
    return render(request, "annotation/own_tasks.html", context)


@member_required
def history(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    task = get_object_or_404(access.readable_tasks(request.membership), pk=pk, item__campaign__imported=False)
    rules, page = rules_of(task), paginate(request, task.revisions.reverse())
    editor = "annotation:adjudicate" if task.purpose == Purpose.ADJUDICATION else "annotation:annotate"
    context = {
        "task": task,
        "content": rules.content(task),
        "page": page,
        "rows": versions(task, list(page)),
        "editor": reverse(editor, args=[project.pk, task.item.campaign_id]),
        "own": task.participant.user_id == request.user.pk,
    }
    return render(request, "annotation/history.html", context)


@member_required
@require_POST
def restore(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    revision = get_object_or_404(Revision, pk=pk, task__in=access.tasks_of(request.membership))
    if code := saving.restore(revision, request.membership):
        raise InputError(saving.REFUSALS[code])
    messages.success(request, "That version is the present one again.")
    return redirect("annotation:history", project.pk, revision.task_id)


def _own_campaign(request: MemberRequest, pk: int) -> Campaign:
    campaign = get_object_or_404(Campaign.of(request.project), pk=pk)
    if not access.may_work(campaign, request.membership):
        raise Http404
    return campaign


@never_cache
@ensure_csrf_cookie
def _work_page(request: MemberRequest, campaign: Campaign, adjudicating: bool) -> HttpResponse:
    kind = kind_of(campaign)
    rules = kind.adjudication if adjudicating else kind.rules
    if rules is None:
        raise Http404
    participant = campaign.participants.filter(user=request.user).first()
    own = (
        list(access.own_tasks(participant, adjudicating).values_list("pk", flat=True)) if participant else []
    )
    page = {
        "editor": rules.editor,
        "outbox": f"outbox:{campaign.key.hex}:{request.user.pk}:{adjudicating}",
        "drawUrl": reverse(
            "campaign-adjudicate" if adjudicating else "work-draw", args=[campaign.project_id, campaign.pk]
        ),
        "tasksUrl": reverse("task-list", args=[campaign.project_id]),
        "task": next((pk for pk in own if str(pk) == request.GET.get("task")), None),
        "last": max(own, default=None),
        **rules.editor_settings(campaign),
    }
    context = {
        "page": page,
        "title": rules.title_of(campaign),
        "campaign_id": campaign.pk,
        "adjudicating": adjudicating,
    }
    return render(
        request, "annotation/work.html", {**context, "guidelines": guidelines_html(campaign.guidelines)}
    )
