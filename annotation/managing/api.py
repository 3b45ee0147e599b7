"""What researchers call."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.models import Campaign, Item, Task
from annotation.campaigns.progress import TASK_FILTERS, completions, find_tasks, people, tasks_with
from annotation.kinds.table import kind_of
from annotation.managing import changing
from annotation.managing.forms import CampaignForm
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
    """`source`, `target` and `outputs` are tokens, and `raw` has the same sentences as they were written."""

    line = serializers.IntegerField(source="line_number")
    source: Any = serializers.ListField(source="source.words")
    target = serializers.ListField(source="target.words")
    outputs = serializers.SerializerMethodField()
    raw = serializers.SerializerMethodField()
    document = serializers.CharField()
    domain = serializers.CharField()
    systems = serializers.SerializerMethodField(help_text="The name of each output's system")
    first = serializers.SerializerMethodField()
    second = serializers.SerializerMethodField()

    class Meta:
        model = Item
        exclude = ["campaign", "extra"]

    def get_outputs(self, item: Item) -> list[list[str]]:
        return [output.words for output in item.outputs]

    def get_raw(self, item: Item) -> dict[str, Any]:
        return item.raw_texts()

    def get_systems(self, item: Item) -> list[str]:
        return [self.context["names"][number] for number in item.systems]

    def get_first(self, item: Item) -> str | None:
        return next(iter(self.get_systems(item)), None)

    def get_second(self, item: Item) -> str | None:
        return next(iter(self.get_systems(item)[1:]), None)


class TaskSerializer(serializers.ModelSerializer[Task]):
    name = serializers.CharField(source="participant.name")
    line = serializers.IntegerField(source="item.line_number")
    flipped = serializers.BooleanField(source="rearranged", allow_null=True)

    class Meta:
        model = Task
        exclude = ["turn"]


class Campaigns(ResultViewSet):
    """Campaigns of every kind."""

    serializer_class = CampaignSerializer
    forms = {"create": CampaignForm, "partial_update": changing.EditForm, "state": changing.StateForm}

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
        changing.delete_campaign(campaign)

    @extend_schema(responses=dict)
    @action(detail=True)
    def progress(self, request: Request, **_: Any) -> Response:
        """The answers wanted and done, and each person's counts, time per item and checks."""
        campaign = self.get_object()
        return Response({**completions([campaign])[0], "people": people(campaign)})

    @extend_schema(responses=ItemSerializer(many=True))
    @action(detail=True)
    def items(self, request: Request, **_: Any) -> Response:
        campaign = self.get_object()
        page, names = (
            self.paginate_queryset(campaign.items.all()),
            campaign.entrants.values_list("number", "name"),
        )
        return self.get_paginated_response(
            ItemSerializer(page, many=True, context={"names": dict(names)}).data
        )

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
        if campaign.imported or not kind_of(campaign).adjudication:
            raise InputError(
                f"“{campaign}” cannot be adjudicated: it is imported, or of a kind without disputes."
            )
        return Response(showing.draw(access.join(campaign, self.membership), adjudicating=True))
