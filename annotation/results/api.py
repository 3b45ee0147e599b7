from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, routers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign
from annotation.campaigns.schemes import ProjectScheme
from annotation.engine.records import to_record
from annotation.engine.schemes import BUILT_IN
from annotation.kinds.table import KINDS, kind_of
from annotation.results import reports
from annotation.results.exports import export_file, exports_of
from annotation.results.forms import ImportForm
from annotation.results.importing import delete_import
from annotation.results.schemes import SchemeForm
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.projects.base import Creates, Previews, ProjectViewSet
from workbench.web.schema import ROWS

WITHOUT = OpenApiParameter("without", int, many=True, description="Participants whose work to leave out")
NORMALIZE = OpenApiParameter("normalize", bool, description="Turn each judge's scores into z-scores")
CELL = [
    OpenApiParameter(name, str, description=text)
    for name, text in {
        "first": "Judgments: a system's name. Links: an annotator's name",
        "second": "The other of the two",
        "verdict": "Judgments: first, second, equal or identical",
        "system": "Error tags: a system's name",
        "category": "Error tags: a category's path; all by default",
        "order": "Error tags: worst, for all of the system's judged outputs with the worst score first",
        "exact": "Error tags: 1 for only the tags that stop at that category",
    }.items()
]


class CampaignFilesSerializer(ResultSerializer):
    files = serializers.SerializerMethodField()

    class Meta:
        model = Campaign
        fields = [*RESULT_FIELDS, "kind", "files"]

    def get_files(self, campaign: Campaign) -> list[str]:
        return list(exports_of(campaign))


class CampaignResults(ProjectViewSet):
    """What campaigns found. A result has its campaign's id."""

    serializer_class = CampaignFilesSerializer
    forms = {"freeze": next(kind.freeze_form for kind in KINDS.values() if kind.freeze_form)}  # as described
    related = ("job",)

    def work(self) -> Work:
        return Work.asked(self.get_object(), self.request.GET)

    @extend_schema(parameters=[WITHOUT, NORMALIZE], responses=dict)
    def retrieve(self, request: Request, *_: object, **__: object) -> Response:
        """The tables, agreement and people of the result page. Rates are percentages."""
        return Response(to_record(reports.results(self.work())))

    @extend_schema(parameters=[WITHOUT, *CELL], responses=ROWS)
    @action(detail=True)
    def sentences(self, request: Request, **_: object) -> Response:
        """A page of the sentences behind one cell of a table."""
        work = self.work()
        return self.rows(kind_of(work.campaign).report.examples(work, request.GET))

    @extend_schema(parameters=[WITHOUT, NORMALIZE], responses={(200, "application/octet-stream"): bytes})
    @action(detail=True, url_path=r"files/(?P<name>[^/]+)")
    def file(self, request: Request, name: str, **_: object) -> HttpResponse:
        """One of the `files` that the list of results names."""
        return export_file(self.work(), name)

    @extend_schema(parameters=[WITHOUT], responses={201: dict})
    @action(["post"], detail=True)
    def freeze(self, request: Request, **_: object) -> Response:
        """Store the finished pairs of a campaign of word links as gold sets."""
        work = self.work()
        self.forms = {"freeze": reports.freeze_form(work.campaign)}  # type: ignore[misc]
        frozen = self.valid_form(work=work).save()
        rows = [
            {"id": gold.pk, "name": gold.name, "pairs": gold.pairs, "record": gold.shown_record}
            for gold in frozen.gold_sets
        ]
        return Response({"gold_sets": rows, **frozen.counts}, status.HTTP_201_CREATED)


class Imports(Previews, ResultViewSet):
    """Campaigns read from other tools' files."""

    serializer_class = CampaignFilesSerializer
    forms = {"create": ImportForm, "preview": ImportForm}

    def get_queryset(self) -> QuerySet[Campaign]:
        return super().get_queryset().filter(imported=True)

    def perform_destroy(self, campaign: Campaign) -> None:
        delete_import(campaign)


class ProjectSchemeSerializer(serializers.ModelSerializer[ProjectScheme]):
    class Meta:
        model = ProjectScheme
        fields = ["id", "definition"]


class Schemes(Creates, mixins.DestroyModelMixin, ProjectViewSet):
    """The project's own error schemes."""

    serializer_class = ProjectSchemeSerializer
    forms = {"create": SchemeForm, "update": SchemeForm}

    def update(self, request: Request, **_: object) -> Response:
        return Response(self.get_serializer(self.valid_form(stored=self.get_object()).save()).data)

    @extend_schema(responses=dict)
    @action(detail=False, url_path="built-in")
    def built_in(self, request: Request, **_: object) -> Response:
        """The definitions of the schemes that every project has."""
        return Response({key: scheme.record for key, scheme in BUILT_IN.items()})


router = routers.SimpleRouter()
router.register("results", CampaignResults, "campaign-result")
router.register("imported-campaigns", Imports, "imported-campaign")
router.register("schemes", Schemes, "error-scheme")
urlpatterns = router.urls
