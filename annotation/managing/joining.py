"""The page that a join link opens. Only a press of its button takes a place, so a link preview takes none."""

from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache

from annotation.campaigns.models import Campaign
from annotation.work import pool
from workbench.core.errors import InputError
from workbench.projects import joining
from workbench.projects.models import JoinLink, Membership, digest_of


@never_cache
def join(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return joining.mark_visitor(request, render(request, "annotation/join.html"))
    secret = request.POST.get("link", "").rpartition("#")[2].strip()
    try:
        member = _account_of(request, secret)
    except InputError as problem:
        page = render(request, "annotation/join.html", {"problem": problem, "secret": secret}, status=403)
        return joining.mark_visitor(request, page)
    if request.user != member.person:
        login(request, member.person)
    return redirect("annotation:work", member.project_id)


@transaction.atomic
def _account_of(request: HttpRequest, link_secret: str) -> Membership:
    """The visitor's account for the link's campaign, which is made if they have none."""
    link = JoinLink.objects.filter(digest=digest_of(link_secret)).first()
    campaign = link and Campaign.objects.filter(project=link.project_id, key=link.scope).first()
    if not (link and campaign):
        raise InputError("This link is unknown or incomplete. Open the whole link that you were given.")
    if not (secret := joining.visitor_secret(request, link.scope)):
        raise InputError(
            "This page needs cookies, to know you when you come back. Allow them, and try again."
        )
    pool.lock(campaign)  # so that the second of two presses finds the account that the first made
    if member := joining.returning(link, secret, request.user.pk):
        return member
    if campaign.state == Campaign.State.CLOSED:
        raise InputError("This work has ended.")
    if campaign.state != Campaign.State.PREPARING and not pool.has_work(campaign):
        raise InputError("All of this work is done or taken at the moment.")
    member = joining.take_place(link, secret)
    campaign.participants.create(user=member.person, name=member.person.name, hired=True)
    return member


urlpatterns = [path("", join, name="join")]
