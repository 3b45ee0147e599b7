"""Tuning runs in the API."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alignment.tuning import exports, starting
from alignment.tuning.forms import TuningForm
from alignment.tuning.models import TuningRun
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet


class TuningRunSerializer(ResultSerializer):
    class Meta:
        model = TuningRun
        fields = [*RESULT_FIELDS, "corpus", "objective", "gold", "mert", "dev", "extra", "history", "weights"]


class TuningRuns(ResultViewSet):
    """Searches for an aligner's weights."""

    serializer_class = TuningRunSerializer
    forms = {"create": TuningForm}

    @extend_schema(responses=dict)
    @action(detail=True)
    def weights(self, request: Request, **_: object) -> HttpResponse:
        """The best weights so far, as `workbench align --weights` reads them."""
        return exports.weights_file(self.get_object())

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def stop(self, request: Request, **_: object) -> Response:
        """End the run with its best weights so far. The alignments that wait for it then start."""
        starting.stop_and_use(self.get_object())
        return self.retrieve(request)
