import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.urls import reverse

from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.jobs import shared_work
from workbench.jobs.lineage import Input, Lineage, Use
from workbench.jobs.records import RecordField, ResultRecord
from workbench.projects.models import Project
from workbench.storage import disk


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)
STOPPED = (Status.FAILED, Status.CANCELLED)


class Job(models.Model):
    """The row is the job. A message to a worker carries only its id, so it may be lost or doubled."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=100)  # "app.function", one of the app's `job_modules`
    title = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    result_url = models.CharField(max_length=200, blank=True)
    needs = models.ManyToManyField("self", symmetrical=False, related_name="needed_by")

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    error = models.TextField(blank=True)
    blocked = models.BooleanField(default=False)  # it stopped because a job that it needs did
    checkpoint = models.JSONField(default=dict)
    progress = models.FloatField(default=0)
    activity = models.CharField(max_length=200, blank=True)
    seconds = models.FloatField(default=0)  # spent running

    attempt = models.PositiveIntegerField(default=0)  # raised by each claim; guards every later write
    losses = models.PositiveIntegerField(default=0)  # workers lost since the last checkpoint
    worker = models.CharField(max_length=200, blank=True)
    lease = models.DateTimeField(null=True)
    published = models.DateTimeField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.project_id, self.pk])

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def stopped(self) -> bool:
        return self.status in STOPPED

    @property
    def seconds_left(self) -> float | None:
        known = self.active and self.progress > 0.02 and self.seconds > 1
        return self.seconds * (1 - self.progress) / self.progress if known else None


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    time = models.DateTimeField(auto_now_add=True)
    text = models.TextField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class Result(models.Model):
    """Something of a project whose bulk lives in a folder of its own, made by a job or stored at once.

    A kind of result declares `record = RecordField(ItsRecord)`. Its inputs are its relations to other
    results, which count as learned from unless `uses` says otherwise, and its `recorded_inputs`.
    """

    uses: ClassVar[dict[str, Use]] = {}  # by field, or by a path such as "entrants__output"
    holds_text: ClassVar[bool] = False  # if so, it has a `source_side`
    bulky_fields: ClassVar[tuple[str, ...]] = ()  # which walks over a project's results do not load

    project = models.ForeignKey(Project, models.CASCADE)
    name = models.CharField(max_length=100)
    job = models.ForeignKey(Job, models.RESTRICT, null=True, related_name="+")
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    record = RecordField(ResultRecord)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-id"]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        post_delete.connect(_free_folder, cls)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    @classmethod
    def of(cls, project: Project) -> models.QuerySet[Self]:
        return cls._default_manager.filter(project=project).select_related("job")

    def free_name(self, wanted: str) -> str:
        """A default name that no other result of this kind in the project has."""
        taken = set(self.of(self.project).values_list("name", flat=True))
        names = (wanted[:100] if number == 1 else f"{wanted[:90]} ({number})" for number in count(1))
        return next(name for name in names if name not in taken)

    @property
    def ready(self) -> bool:
        return self.job is None or self.job.status == Status.DONE

    @property
    def folder(self) -> Path:
        """Holds stored folders, each written whole, so one that exists is a step that need not run again."""
        return settings.DATA_DIR / "results" / self.key.hex

    @cached_property
    def lineage(self) -> Lineage:
        """For a list of results, see `with_shared_lineage`."""
        return Lineage(self.project_id)

    def input_uses(self) -> dict[str, Use]:
        """How it used the input in each of its relations."""
        relations = (field for field in (*self._meta.fields, *self._meta.many_to_many) if field.is_relation)
        roles = (field.name for field in relations if issubclass(field.related_model, Result))  # type: ignore[arg-type]
        return dict.fromkeys(roles, Use.LEARNED) | self.uses

    def recorded_inputs(self) -> Iterator[Input]:
        """The inputs that its record names by key, since no relation can point to a higher app."""
        for key, name in self.record.informed_by.items():
            yield Input("informed_by", uuid.UUID(key), Use.TRACED, name)

    @property
    def source_side(self) -> Corpus:
        """The source sentences of a result that `holds_text`."""
        raise NotImplementedError

    def is_same_text_as(self, other: "Result") -> bool:
        """For two that hold text: whether they are one, or two uploads of the same source sentences."""
        if self == other or not (self.ready and other.ready):
            return self == other
        return set(self.source_side.wordings.tolist()) == set(other.source_side.wordings.tolist())

    @property
    def informed_by(self) -> dict[str, str]:
        """The names, by key, of the test sets whose errors chose links that were corrected for it."""
        return self.lineage.traced_test_sets(self)

    @property
    def shown_record(self) -> dict[str, Any]:
        """The record as pages and the API show it: what is stored, and what follows from its inputs."""
        shown = self.record.to_json()
        roles = {field.name for field in self._meta.fields}
        inputs = (used for used in self.lineage.inputs(self) if used.role in roles and not used.name)
        if names := {used.role: found.name for used in inputs if (found := self.lineage.find(used.key))}:
            shown["inputs"] = names | shown.get("inputs", {})
        if informed_by := self.informed_by:
            shown["informed_by"] = informed_by
        return shown

    def storing(self) -> AbstractContextManager[None]:
        """For a request that writes a new result's files and then its row: a failure leaves no files."""
        return disk.storing(self.folder)

    def job_fields(self) -> dict[str, Any]:
        """How the job that makes this result finds it."""
        return {"arguments": {"id": self.pk}, "result_url": self.get_absolute_url()}

    def require_ready(self) -> None:
        if not self.ready:
            raise InputError(f"“{self}” is not ready. Its page shows the job that makes it.")

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        if self.job and self.job.active:
            raise InputError(f"“{self}” is still being made. Cancel its job first.")
        if dependents := Lineage(self.project_id).dependents(self):
            raise models.RestrictedError(f"Other results depend on “{self}”.", set(dependents[:1]))
        deleted = super().delete(*args, **kwargs)
        if self.job and not _has_results(self.job):
            self.job.delete()
        return deleted


def _free_folder(instance: Result, **_: object) -> None:
    """A signal, so that it also follows the deletion of a whole project. Shared work may hold its text."""
    disk.free(instance.folder)
    transaction.on_commit(partial(shared_work.free, instance.project_id))


def _has_results(job: Job) -> bool:
    kinds = (link.related_model for link in Job._meta.get_fields(include_hidden=True) if link.one_to_many)
    results = (kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Result))
    return any(kind._default_manager.filter(job=job).exists() for kind in results)
