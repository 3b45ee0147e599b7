"""What researchers call."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.models import Campaign, Item, Task
from annotation.campaigns.progress import TASK_FILTERS, completions, find_tasks, people, tasks_with
from annotation.kinds.table import kind_of
from annotation.managing import changing, hiring
from annotation.managing.forms import CampaignForm
from annotation.managing.growing import GrowForm, latest_growth
from annotation.managing.leaving import StatusForm
from annotation.managing.workload import WorkloadForm
from annotation.work import access, showing
from annotation.work.api import HandSerializer
from workbench.core.errors import InputError
from workbench.jobs.api import RESULT_FIELDS, JobSerializer, ResultSerializer, ResultViewSet
from workbench.projects.base import ProjectViewSet
from workbench.projects.models import JoinLink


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


class JoinLinkSerializer(serializers.ModelSerializer[JoinLink]):
    campaign = serializers.IntegerField()
    state = serializers.CharField(help_text="open, full, expired or revoked")
    link = serializers.CharField(help_text="Given once, when the link is made")

    class Meta:
        model = JoinLink
        fields = ["id", "campaign", "places", "joined", "created", "expires", "state", "link"]


class JoinLinks(ProjectViewSet):
    """The links by which hired people join campaigns. A campaign's `join-links` makes one."""

    serializer_class = JoinLinkSerializer

    def get_queryset(self) -> QuerySet[JoinLink]:
        campaigns = Campaign.objects.filter(project=OuterRef("project"), key=OuterRef("scope"))
        return super().get_queryset().annotate(campaign=Subquery(campaigns.values("pk")))

    @action(["post"], detail=True)
    def revoke(self, request: Request, **_: object) -> Response:
        """Admit nobody new. Those who have joined go on."""
        (link := self.get_object()).revoke()
        return Response(JoinLinkSerializer(link).data)


def _progress(campaign: Campaign) -> Response:
    return Response({**completions([campaign])[0], "people": people(campaign)})


class Campaigns(ResultViewSet):
    """Campaigns of every kind."""

    serializer_class = CampaignSerializer
    forms = {
        "create": CampaignForm,
        "partial_update": changing.EditForm,
        "state": changing.StateForm,
        "grow": GrowForm,
        "workload": WorkloadForm,
        "person_status": StatusForm,
        "join_links": hiring.JoinLinkForm,
        "codes": hiring.CodesForm,
    }

    def get_queryset(self) -> QuerySet[Campaign]:
        return super().get_queryset().prefetch_related("entrants")

    def partial_update(self, request: Request, **_: object) -> Response:
        """Change the name, the people or the guidelines."""
        return Response(self.get_serializer(self.valid_form(campaign=self.get_object()).save()).data)

    @action(["post"], detail=True)
    def state(self, request: Request, **_: object) -> Response:
        """Pause, close or open again."""
        return self.partial_update(request)

    @extend_schema(responses={202: JobSerializer})
    @action(["post"], detail=True)
    def grow(self, request: Request, **_: object) -> Response:
        """Queue the job that adds sentences or outputs."""
        campaign = self.valid_form(campaign=self.get_object()).save()
        return Response(JobSerializer(latest_growth(campaign)).data, status.HTTP_202_ACCEPTED)

    @action(["post"], detail=True)
    def workload(self, request: Request, **_: object) -> Response:
        """Change the people per item, the quota or the stop. What is left out stays as it is."""
        return self.partial_update(request)

    @extend_schema(responses=dict)
    @action(["post"], detail=True, url_path="person-status")
    def person_status(self, request: Request, **_: object) -> Response:
        """Give a person's items to others, or let the person go on. Gives the new `progress`."""
        return _progress(self.valid_form(campaign=self.get_object()).save())

    @extend_schema(responses={201: JoinLinkSerializer})
    @action(["post"], detail=True, url_path="join-links")
    def join_links(self, request: Request, **_: object) -> Response:
        """Make a link that gives each visitor an account for this campaign."""
        campaign = self.get_object()
        link = self.valid_form(campaign=campaign, issuer=request.user).save()
        link.campaign = campaign.pk
        return Response(JoinLinkSerializer(link).data, status.HTTP_201_CREATED)

    @extend_schema(responses=dict)
    @action(["post"], detail=True)
    def codes(self, request: Request, **_: object) -> Response:
        """Check completion codes. A code's `person` is a row of `progress`, or null if it is nobody's."""
        return Response({"codes": self.valid_form(campaign=self.get_object()).save()})

    def perform_destroy(self, campaign: Campaign) -> None:
        changing.delete_campaign(campaign)

    @extend_schema(responses=dict)
    @action(detail=True)
    def progress(self, request: Request, **_: object) -> Response:
        """The answers wanted and done, and each person's counts, time per item and checks."""
        return _progress(self.get_object())

    @extend_schema(responses=ItemSerializer(many=True))
    @action(detail=True)
    def items(self, request: Request, **_: object) -> Response:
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
    def tasks(self, request: Request, **_: object) -> Response:
        """Everybody's work, with answers in the order of their item's systems."""
        page = self.paginate_queryset(find_tasks(self.get_object(), request.GET)) or []
        return self.get_paginated_response(TaskSerializer(tasks_with(page), many=True).data)

    @extend_schema(responses=HandSerializer)
    @action(["post"], detail=True)
    def adjudicate(self, request: Request, **_: object) -> Response:
        """Take disputed items as tasks of your own, which are saved like any other."""
        campaign = self.get_object()
        if campaign.imported or not kind_of(campaign).adjudication:
            raise InputError(
                f"“{campaign}” cannot be adjudicated: it is imported, or of a kind without disputes."
            )
        return Response(showing.draw(access.join(campaign, self.membership), adjudicating=True))
