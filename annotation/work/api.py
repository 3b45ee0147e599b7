"""What annotators and judges call, from the work page or from a program."""

from contextlib import nullcontext
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.campaigns.models import Campaign, Task
from annotation.work import access, history, saving, showing
from workbench.projects.base import ProjectViewSet
from workbench.projects.models import Role
from workbench.storage.database import taking_turns

MAX_COMMENT = 2000
LARGEST = 2**31 - 1


class OwnCampaignSerializer(serializers.ModelSerializer[Campaign]):
    title = serializers.CharField()
    done = serializers.IntegerField()
    left = serializers.IntegerField()
    ending = serializers.CharField(help_text="Why you get no more items, if your work has ended")
    completion_code = serializers.CharField(help_text="Of somebody who joined by a link, once they finish")

    class Meta:
        model = Campaign
        fields = ["id", "title", "kind", "state", "guidelines", "done", "left", "ending", "completion_code"]


class OwnTaskSerializer(serializers.ModelSerializer[Task]):
    number = serializers.IntegerField()
    previous = serializers.IntegerField(allow_null=True)
    next = serializers.IntegerField(allow_null=True)
    document = serializers.IntegerField(
        allow_null=True, help_text="The same for tasks that are shown together"
    )
    practice = serializers.BooleanField()
    feedback = serializers.JSONField(allow_null=True)
    notices = serializers.ListField(help_text="Why the task has come back, or no longer matters")
    content = serializers.JSONField()
    fingerprint = serializers.CharField(help_text="Changes if the texts or their order do")

    class Meta:
        model = Task
        fields = [
            *(
                "id",
                "number",
                "previous",
                "next",
                "document",
                "practice",
                "feedback",
                "notices",
                "content",
                "fingerprint",
            ),
            *("answer", "state", "flagged", "comment", "seconds", "revision"),
        ]


class DocumentSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    segments = serializers.JSONField(
        help_text="In order: a task's id, or the source and outputs of a line of context"
    )
    tasks = OwnTaskSerializer(many=True, help_text="In a hand, only those that the hand itself lacks")


class HandSerializer(serializers.Serializer[Any]):
    campaign_key = serializers.CharField()
    tasks = OwnTaskSerializer(many=True)
    documents = DocumentSerializer(many=True)
    done = serializers.IntegerField()
    left = serializers.IntegerField()
    message = serializers.CharField()


class ChangeSerializer(serializers.Serializer[Any]):
    writer = serializers.SlugField(max_length=64, help_text="Any name that no other tab or program uses")
    sequence = serializers.IntegerField(min_value=0, max_value=LARGEST, help_text="Higher at each change")
    revision = serializers.IntegerField(
        min_value=0, max_value=LARGEST, help_text="The task's, when it was loaded"
    )
    fingerprint = serializers.CharField(
        max_length=64, default="", help_text="The task's, when it was loaded. Binds the change to those texts"
    )
    answer = serializers.DictField(help_text="In the shape of the task's `answer`")
    state = serializers.ChoiceField(["open", "done", "skipped"])
    flagged = serializers.BooleanField(default=False)
    comment = serializers.CharField(
        max_length=MAX_COMMENT, allow_blank=True, trim_whitespace=False, default=""
    )
    seconds = serializers.FloatField(
        min_value=0, max_value=LARGEST, default=0, help_text="Spent on it in all"
    )


CHANGES = ChangeSerializer()  # shared, since each new serializer copies all its fields


class OwnCampaigns(ProjectViewSet):
    """The campaigns that you may work on."""

    roles = tuple(Role.values)
    serializer_class = OwnCampaignSerializer

    def get_object(self) -> Campaign:
        campaign = super().get_object()
        if not access.may_work(campaign, self.membership):
            raise Http404
        return campaign

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.rows(showing.campaign_records(self.membership))

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(showing.campaign_records(self.membership, pk=self.get_object().pk)[0])

    @extend_schema(responses=HandSerializer)
    @action(["post"], detail=True)
    def draw(self, request: Request, **_: object) -> Response:
        """Your open tasks, after taking up to two items or a document. A repeated call takes no more."""
        campaign = super().get_object()
        if access.may_work(campaign, self.membership):
            with taking_turns():
                return Response(showing.draw(access.join(campaign, self.membership), adjudicating=False))
        get_object_or_404(campaign.participants.all(), user=self.membership.person)
        empty = {"tasks": [], "documents": [], "done": 0, "left": 0, "message": showing.REMOVED}
        return Response({"campaign_key": campaign.key.hex, **empty})


class Tasks(ProjectViewSet):
    """Your own tasks."""

    roles = tuple(Role.values)
    serializer_class = OwnTaskSerializer

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        with taking_turns() if request.method == "PUT" else nullcontext():
            return super().dispatch(request, *args, **kwargs)

    def get_queryset(self) -> QuerySet[Task]:
        if getattr(self, "swagger_fake_view", False):
            return Task.objects.none()
        return access.tasks_of(self.membership)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.get_queryset()) or []
        return self.get_paginated_response(showing.task_records(page))

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(showing.task_records([self.get_object()])[0])

    @extend_schema(request=ChangeSerializer, responses={200: dict, 409: dict})
    def update(self, request: Request, **_: object) -> Response:
        """Save a task's whole state. A repeated request changes nothing. A 409 enters the history only.

        If its text has been corrected, the change is carried over, and the reply has the new `task`.
        """
        try:
            change = saving.Change(**CHANGES.run_validation(request.data))
        except serializers.ValidationError:
            self.get_object()  # somebody else's task is not found, whatever is sent
            raise
        task, code, revision, carried = saving.save(int(self.kwargs["pk"]), change, self.membership)
        if not code:
            corrected = {"task": showing.task_records([task])[0]} if carried else {}
            return Response({"revision": revision, "feedback": showing.feedback(task), **corrected})
        refusal = {"code": code, "detail": saving.REFUSALS[code], "task": showing.task_records([task])[0]}
        if code == "conflict":
            refusal["versions"] = showing.versions(task, change.answer)
        return Response(refusal, status.HTTP_409_CONFLICT)

    @extend_schema(responses=DocumentSerializer)
    @action(detail=True)
    def document(self, request: Request, **_: object) -> Response:
        """All that is shown together with a task. Without a document, that is the task alone."""
        task = self.get_object()
        if task.item.passage is None:
            return Response({"id": task.pk, "segments": [task.pk], "tasks": showing.task_records([task])})
        return Response(showing.document_record(task))

    @extend_schema(responses=dict)
    @action(detail=True)
    def history(self, request: Request, **_: object) -> Response:
        """Every change, oldest first. One without a number was not applied. Researchers may read anyone's.

        If the text was ever corrected, each has the `source` and `target` tokens that its answer counts.
        """
        task = get_object_or_404(access.readable_tasks(self.membership), pk=self.kwargs["pk"])
        page = self.paginate_queryset(task.revisions.all()) or []
        return self.get_paginated_response(history.records(task, page))
