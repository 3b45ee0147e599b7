"""The links between a test set's source and its translations, and the set's glossary."""

from pathlib import Path

from django.db import models
from django.db.models.signals import pre_delete
from django.urls import reverse

from translation.engine.findings.settings import AlignerChoice
from translation.outputs.models import Output
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField, ResultRecord
from workbench.storage import disk


class LinkingRecord(ResultRecord):
    settings: dict[str, str] = {}  # the AlignerChoice
    part: str = ""  # the name of its part in each output's folder. Unlike `key`, it survives an import


class Linking(Result):
    """A test set has at most one. Its parts can be read as they appear, long before its job ends."""

    uses = {"test_set": Use.READ}

    record = RecordField(LinkingRecord)
    test_set = models.OneToOneField(ParallelCorpus, models.RESTRICT, related_name="+")
    training = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")  # for joint

    class Meta(Result.Meta):
        verbose_name = "set of links"

    def get_absolute_url(self) -> str:
        return reverse("translation:findings", args=[self.project_id, self.test_set_id])

    @property
    def settings(self) -> AlignerChoice:
        return AlignerChoice.pick(self.record.settings)

    @property
    def source_folder(self) -> Path:
        return self.folder / "source"

    def reference_folders(self) -> list[Path]:
        return [self.folder / f"reference-{number + 1}" for number in range(self.test_set.references)]

    def folder_for(self, output: Output) -> Path:
        """In the output's own folder, so that its words go when it is deleted."""
        return output.folder / self.record.part


def _free_parts(instance: Linking, **_: object) -> None:
    for output in Output.objects.filter(test_set=instance.test_set_id):
        disk.free(instance.folder_for(output))


pre_delete.connect(_free_parts, Linking)


class Glossary(models.Model):
    """Source terms, with the translations that a test set's outputs should give them."""

    test_set = models.OneToOneField(ParallelCorpus, models.CASCADE, related_name="+")
    file = models.CharField(max_length=200)
    entries = models.JSONField()  # each a `glossary.GlossaryEntry`
    created = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.file

    def get_absolute_url(self) -> str:
        return reverse("translation:terms", args=[self.test_set.project_id, self.test_set_id]) + "#glossary"
