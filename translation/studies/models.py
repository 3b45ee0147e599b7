from functools import cached_property
from typing import Any

from django.db import models, transaction
from django.urls import reverse

from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from translation.engine.studies.plan import Plan, make_plan
from translation.engine.studies.settings import StudySetup
from workbench.core.errors import InputError
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Use
from workbench.jobs.models import ACTIVE, Job, Result
from workbench.jobs.records import RecordField, ResultRecord

INPUTS = ("train", "mert", "dev", "test", "gold_dev", "gold_test")
MADE = ("corpus", "tuning", "alignment", "system", "output")


class StudyRecord(ResultRecord):
    settings: dict[str, bool | int | float | str] = {}
    files: dict[str, str] = {}  # the names of its treebanks, by role


class Study(Result):
    """A paper's experiment. Its own job writes the report, after the jobs of all its steps."""

    uses = dict.fromkeys(INPUTS, Use.READ)  # its parts learn from them, and say so themselves

    record = RecordField(StudyRecord)
    train = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    mert = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    dev = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")
    test = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    gold_dev = models.ForeignKey(GoldSet, models.RESTRICT, null=True, related_name="+")
    gold_test = models.ForeignKey(GoldSet, models.RESTRICT, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("translation:study", args=[self.project_id, self.pk])

    @property
    def inputs(self) -> dict[str, Any]:
        """Those that it has, by role."""
        return {role: getattr(self, role) for role in INPUTS if getattr(self, role)}

    @cached_property
    def plan(self) -> Plan:
        return make_plan(StudySetup.pick(self.record.settings), self.inputs)

    @cached_property
    def made(self) -> dict[str, list[Any]]:
        """Each step's results, by its label: one, or a system and then its outputs."""
        found: dict[str, list[Any]] = {}
        for part in self.parts.select_related(*(f"{kind}__job" for kind in MADE)).defer("tuning__history"):
            found.setdefault(part.step, []).append(part.result)
        return found

    @property
    def jobs(self) -> models.QuerySet[Job]:
        return Job.objects.filter(models.Q(pk=self.job_id) | models.Q(needed_by=self.job_id)).distinct()

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        """Delete it with all that it made. If anything else uses one of those, nothing is deleted."""
        if self.jobs.filter(status__in=ACTIVE).exists():
            raise InputError(f"“{self}” is still running. Stop it first.")
        results = [result for own in self.made.values() for result in own]
        deleted = super().delete(*args, **kwargs)
        for result in reversed(results):
            result.delete()
        return deleted


class StudyPart(models.Model):
    """One result of a study's step, which cannot be deleted on its own. Exactly one of `MADE` is set."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="parts")
    step = models.CharField(max_length=100)  # its label in the plan
    corpus = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")
    tuning = models.ForeignKey(TuningRun, models.RESTRICT, null=True, related_name="+")
    alignment = models.ForeignKey(AlignmentSet, models.RESTRICT, null=True, related_name="+")
    system = models.ForeignKey("translation.ProjectSystem", models.RESTRICT, null=True, related_name="+")
    output = models.ForeignKey("translation.Output", models.RESTRICT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.step

    @property
    def part_of(self) -> Study:
        return self.study

    @property
    def result(self) -> Result:
        return next(getattr(self, kind) for kind in MADE if getattr(self, f"{kind}_id"))
