"""What researchers call."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns import managing
from annotation.campaigns.forms import CampaignForm
from annotation.campaigns.models import Campaign, Item, Task
from annotation.campaigns.progress import TASK_FILTERS, completions, find_tasks, people, tasks_with
from annotation.kinds import ADJUDICATION
from annotation.work import access, showing
from annotation.work.api import HandSerializer
from workbench.core.errors import InputError
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet


class CampaignSerializer(ResultSerializer):
    systems: Any = serializers.StringRelatedField(source="entrants", many=True)

    class Meta:
        model = Campaign
        fields = [
            *RESULT_FIELDS,
            *("kind", "state", "imported", "corpus", "systems", "gold", "alignment"),
            *("settings", "guidelines", "scheme", "everyone"),
        ]


class ItemSerializer(serializers.ModelSerializer[Item]):
    first: Any = serializers.StringRelatedField()
    second: Any = serializers.StringRelatedField()
    line = serializers.IntegerField(source="line_number")

    class Meta:
        model = Item
        exclude = ["campaign", "extra"]


class TaskSerializer(serializers.ModelSerializer[Task]):
    name = serializers.CharField(source="participant.name")
    line = serializers.IntegerField(source="item.line_number")

    class Meta:
        model = Task
        exclude = ["turn"]


class Campaigns(ResultViewSet):
    """Campaigns of links, pairwise judgments and error tags."""

    serializer_class = CampaignSerializer
    forms = {"create": CampaignForm, "partial_update": managing.EditForm, "state": managing.StateForm}

    def get_queryset(self) -> QuerySet[Campaign]:
        return super().get_queryset().prefetch_related("entrants")

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change the name, the people or the guidelines."""
        return Response(self.get_serializer(self.valid_form(campaign=self.get_object()).save()).data)

    @action(["post"], detail=True)
    def state(self, request: Request, **_: Any) -> Response:
        """Pause, close or open again."""
        return self.partial_update(request)

    def perform_destroy(self, campaign: Campaign) -> None:
        managing.delete_campaign(campaign)

    @extend_schema(responses=dict)
    @action(detail=True)
    def progress(self, request: Request, **_: Any) -> Response:
        """The answers wanted and done, and each person's counts, time per item and checks."""
        campaign = self.get_object()
        return Response({**completions([campaign])[0], "people": people(campaign)})

    @extend_schema(responses=ItemSerializer(many=True))
    @action(detail=True)
    def items(self, request: Request, **_: Any) -> Response:
        page = self.paginate_queryset(self.get_object().items.select_related("first", "second"))
        return self.get_paginated_response(ItemSerializer(page, many=True).data)

    @extend_schema(
        parameters=[
            OpenApiParameter("show", str, enum=list(TASK_FILTERS)),
            OpenApiParameter("participant", int),
            OpenApiParameter("line", int),
        ],
        responses=TaskSerializer(many=True),
    )
    @action(detail=True)
    def tasks(self, request: Request, **_: Any) -> Response:
        """Everybody's work, with answers in the order of their item's systems."""
        page = self.paginate_queryset(find_tasks(self.get_object(), request.GET)) or []
        return self.get_paginated_response(TaskSerializer(tasks_with(page), many=True).data)

    @extend_schema(responses=HandSerializer)
    @action(["post"], detail=True)
    def adjudicate(self, request: Request, **_: Any) -> Response:
        """Take disputed items as tasks of your own, which are saved like any other."""
        campaign = self.get_object()
        if campaign.imported or campaign.kind not in ADJUDICATION:
            raise InputError("Only links and error tags that were collected here can be adjudicated.")
        return Response(showing.draw(access.join(campaign, self.membership), adjudicating=True))
