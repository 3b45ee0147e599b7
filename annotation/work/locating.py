"""Tells a browser where the changes that it has kept belong."""

from uuid import UUID

from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.models import Campaign
from annotation.work.showing import title


@extend_schema(exclude=True)
@api_view()
def locate(request: Request) -> Response:
    """Who is signed in, and the addresses of their campaign with the key `campaign`, if there is one.

    Kept changes name their campaign by its key, since a restore may give its id to another.
    """
    try:
        key = UUID(request.query_params.get("campaign", ""))
    except ValueError:
        key = None
    person = request.user.pk
    joined = Campaign.objects.filter(
        participants__user=person, project__memberships__person=person, project__memberships__revoked=False
    )
    campaign = joined.filter(key=key).first() if key else None
    return Response({"person": person, "campaign": campaign and _addresses(campaign)})


def _addresses(campaign: Campaign) -> dict[str, str]:
    place = [campaign.project_id, campaign.pk]
    return {
        "title": title(campaign),
        "tasksUrl": reverse("task-list", args=[campaign.project_id]),
        "workUrl": reverse("annotation:annotate", args=place),
        "adjudicationUrl": reverse("annotation:adjudicate", args=place),
    }


urlpatterns = [path("", locate, name="locate-work")]
