"""Translation systems, and their files for other tools."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db import models, transaction
from django.urls import reverse

from alignment.sets.models import AlignmentSet
from translation.engine.settings import SYSTEMS, SystemSettings
from translation.systems.records import ExportRecord, SystemRecord
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Input, Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField


class ProjectSystem(Result):
    """A project's translation system. Its folder holds the engine's `System`, once that is built."""

    uses = {"mert": Use.TUNED}

    record = RecordField(SystemRecord)
    kind = models.CharField(max_length=20)  # a name in SYSTEMS
    alignment = models.ForeignKey(AlignmentSet, models.RESTRICT, related_name="+")
    mert = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")

    class Meta(Result.Meta):
        verbose_name = "system"

    def get_absolute_url(self) -> str:
        return reverse("translation:system", args=[self.project_id, self.pk])

    def recorded_inputs(self) -> Iterator[Input]:
        """A rebuilt system keeps the weights of the one whose output was traced, and is compared with it."""
        yield from super().recorded_inputs()
        if self.record.rebuilt:
            yield Input("traced_output", UUID(self.record.rebuilt.output), Use.TRACED)

    @property
    def inputs_folder(self) -> Path:
        """Holds the files that `record.files` names, each under its role."""
        return self.folder / "inputs"

    @property
    def model_folder(self) -> Path:
        """A folder that `workbench translate` reads."""
        return self.folder / "system"

    @property
    def description(self) -> str:
        return SYSTEMS[self.kind]

    @property
    def settings(self) -> SystemSettings:
        return SystemSettings.from_stored(self.record.settings)

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        for export in self.exports.all():
            export.delete()
        return super().delete(*args, **kwargs)


class Export(Result):
    """A system's files for other tools, which take too long to write within a request."""

    class Format(models.TextChoices):
        MOSES = "moses", "Moses's tables, language model and moses.ini"
        ARPA = "arpa", "The language model, as ARPA"
        N_BEST = "n-best", "N-best lists in Moses's format"

    uses = {"test_set": Use.READ}

    record = RecordField(ExportRecord)
    system = models.ForeignKey(ProjectSystem, models.RESTRICT, related_name="exports")
    format = models.CharField(max_length=10, choices=Format)
    test_set = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("translation:export", args=[self.project_id, self.pk])

    @property
    def file(self) -> Path:
        names = {"moses": "moses.zip", "arpa": "lm.arpa.gz", "n-best": "n-best.gz"}
        return self.folder / "file" / names[self.format]
