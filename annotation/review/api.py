"""The queue, corrections and the consistency lists in the API."""

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import routers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Item
from annotation.kinds.table import KINDS
from annotation.review import deciding, queue
from annotation.work import showing
from annotation.work.api import OwnTaskSerializer
from workbench.projects.base import ProjectViewSet
from workbench.web.schema import ROWS


class ReviewedCampaignSerializer(serializers.ModelSerializer[Campaign]):
    lists = serializers.SerializerMethodField(help_text="How many items each list of its queue has")

    class Meta:
        model = Campaign
        fields = ["id", "name", "kind", "lists", "doubting"]

    def get_lists(self, campaign: Campaign) -> dict[str, int]:
        return {name: queue.listed(campaign, name).count() for name in queue.LISTS}


class Reviews(ProjectViewSet):
    """What a researcher should look at in a campaign. A review has its campaign's id."""

    serializer_class = ReviewedCampaignSerializer
    forms = {"find_doubts": next(kind.mending.doubts_form for kind in KINDS.values() if kind.mending)}

    def get_queryset(self) -> QuerySet[Campaign]:
        return super().get_queryset().filter(imported=False)

    @extend_schema(responses=ROWS)
    def list(self, request: Request, *_: object, **__: object) -> Response:
        return self.rows(self.get_queryset().values("id", "name", "kind"))

    def work(self) -> Work:
        return Work.asked(self.get_object(), self.request.GET)

    @extend_schema(parameters=[OpenApiParameter("show", str, enum=[*queue.LISTS])], responses=ROWS)
    @action(detail=True, url_path="queue")
    def entries(self, request: Request, **_: object) -> Response:
        """The items with a flag, a comment or a proposal to decide on, or those of another list."""
        return self.rows(queue.entries(self.get_object(), request.GET.get("show") or "open"))

    @extend_schema(parameters=[OpenApiParameter("word", str)], responses=ROWS)
    @action(detail=True)
    def consistency(self, request: Request, **_: object) -> Response:
        """The words that are linked in some finished pairs, and left apart in others."""
        work = self.work()
        return self.rows(
            deciding.mending_of(work.campaign).inconsistencies(work, request.GET.get("word", ""))
        )

    @extend_schema(responses=ROWS)
    @action(detail=True)
    def doubts(self, request: Request, **_: object) -> Response:
        """The finished links that the aligner doubted most when it was last asked, and that still stand."""
        work = self.work()
        return self.rows(deciding.mending_of(work.campaign).doubted(work))

    @extend_schema(responses={202: dict})
    @doubts.mapping.post
    def find_doubts(self, request: Request, **_: object) -> Response:
        """Queue the job that asks the aligner."""
        campaign = self.work().campaign
        self.forms = {"find_doubts": deciding.mending_of(campaign).doubts_form}  # type: ignore[misc]
        return Response({"job": self.valid_form(campaign=campaign).save().pk}, status.HTTP_202_ACCEPTED)


class ItemPlaceSerializer(serializers.ModelSerializer[Item]):
    line = serializers.IntegerField(source="line_number")

    class Meta:
        model = Item
        fields = ["id", "campaign", "line", "purpose", "text_version"]


class Items(ProjectViewSet):
    """Campaigns' items, to decide on."""

    serializer_class = ItemPlaceSerializer
    forms = {"decide": deciding.DecisionForm, "correct": deciding.CorrectionForm}

    def get_queryset(self) -> QuerySet[Item]:
        return Item.objects.filter(campaign__project=self.kwargs.get("project_id"), campaign__imported=False)

    @extend_schema(responses=dict)
    def retrieve(self, request: Request, *_: object, **__: object) -> Response:
        """Its text, its remarks and the decisions on it."""
        item = self.get_object()
        return Response(queue.records(item.campaign, [item.pk])[0])

    def submitted(self) -> Response:
        self.valid_form(item=self.get_object(), member=self.membership).save()
        return self.retrieve(self.request)

    @extend_schema(responses=dict)
    @action(["post"], detail=True)
    def decide(self, request: Request, **_: object) -> Response:
        """Dismiss its remarks, exclude it, put it back, or send it back to its people."""
        return self.submitted()

    @extend_schema(responses=dict)
    @action(["post"], detail=True)
    def correct(self, request: Request, **_: object) -> Response:
        """Correct its tokens. To accept a proposal, send its side, start, end and words."""
        return self.submitted()

    @extend_schema(request=None, responses=OwnTaskSerializer)
    @action(["post"], detail=True, url_path="take-over")
    def take_over(self, request: Request, **_: object) -> Response:
        """Get a task of your own whose links, once finished, replace everybody's."""
        return Response(showing.task_records([deciding.take_over(self.get_object(), self.membership)])[0])


router = routers.SimpleRouter()
router.register("reviews", Reviews, "campaign-review")
router.register("items", Items, "campaign-item")
urlpatterns = router.urls
