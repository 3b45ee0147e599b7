from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from workbench.jobs import queue
from workbench.jobs.models import Job, LogLine, Result
from workbench.projects.base import Creates, ProjectViewSet


class JobSerializer(serializers.ModelSerializer[Job]):
    seconds_left = serializers.FloatField(allow_null=True)

    class Meta:
        model = Job
        fields = [
            "id",
            "title",
            "status",
            "progress",
            "activity",
            "seconds",
            "seconds_left",
            "error",
            "created",
        ]


class LogLineSerializer(serializers.ModelSerializer[LogLine]):
    class Meta:
        model = LogLine
        fields = ["time", "text"]


class ResultSerializer(serializers.ModelSerializer[Any]):
    """The base for results. A subclass's `Meta.fields` starts with `RESULT_FIELDS`."""

    ready = serializers.BooleanField()
    job = JobSerializer(allow_null=True)
    record = serializers.JSONField(source="shown_record")

    def to_representation(self, instance: Result) -> dict[str, Any]:
        instance.lineage = self.context.setdefault("lineage", instance.lineage)  # one for a whole list
        return super().to_representation(instance)


RESULT_FIELDS = ["id", "name", "ready", "job", "record", "created"]


class ResultViewSet(Creates, mixins.DestroyModelMixin, ProjectViewSet):
    """Lists, creates, retrieves and deletes results."""

    related: tuple[str, ...] = ("job",)


class Jobs(ProjectViewSet):
    """Background jobs."""

    serializer_class = JobSerializer

    @extend_schema(responses=LogLineSerializer(many=True))
    @action(detail=True)
    def log(self, request: Request, **_: object) -> Response:
        return self.rows(self.get_object().log.values("time", "text"))

    @action(["post"], detail=True)
    def cancel(self, request: Request, **_: object) -> Response:
        """Stop the job, and every job that waits for it."""
        queue.cancel(self.get_object())
        return self.retrieve(request)

    @action(["post"], detail=True)
    def retry(self, request: Request, **_: object) -> Response:
        """Queue a failed or cancelled job again, from its checkpoint."""
        queue.retry(self.get_object())
        return self.retrieve(request)
