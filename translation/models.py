from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from django.db import models, transaction
from django.urls import reverse

from alignment.models import AlignmentSet
from translation.engine.derivations import Derivations
from translation.engine.settings import SYSTEMS, SystemSettings
from translation.studies.models import Study, StudyPart  # noqa: F401 - Django finds models here
from workbench.core import store
from workbench.core.corpus import unpack_words
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.models import Result

OUTPUT_KIND = "output"


class System(Result):
    """A translation system. Its record holds its settings and, once it is built, the engine's summary."""

    kind = models.CharField(max_length=20)  # a name in SYSTEMS
    alignment = models.ForeignKey(AlignmentSet, models.RESTRICT, related_name="+")
    mert = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("translation:system", args=[self.project_id, self.pk])

    @property
    def model_folder(self) -> Path:
        """A folder that `workbench translate` reads."""
        return self.folder / "system"

    @property
    def description(self) -> str:
        return SYSTEMS[self.kind]

    @property
    def settings(self) -> SystemSettings:
        return SystemSettings.pick(self.record["settings"])

    @property
    def informed_by(self) -> dict[str, str]:
        """The names, by key, of the test sets whose errors chose the links that were corrected for it."""
        return self.alignment.record.get("informed_by", {})

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        for export in self.exports.all():
            export.delete()
        return super().delete(*args, **kwargs)


class Output(Result):
    """A translation of a test set: a system's own, or an outside system's that was uploaded."""

    test_set = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    system = models.ForeignKey(System, models.RESTRICT, null=True, related_name="outputs")
    tokenized = models.BooleanField(default=True)  # or else its lines are running text
    lowercase = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("translation:output", args=[self.project_id, self.pk])

    @cached_property
    def _text(self) -> tuple[list[str], Derivations | None]:
        return _open_output(self.folder / "text")

    @property
    def lines(self) -> list[str]:
        """As the system wrote them. `Comparison` gives them in the form that the test set's outputs share."""
        return self._text[0]

    @property
    def derivations(self) -> Derivations | None:
        """The phrases or tuples behind each line, unless the output was uploaded."""
        return self._text[1]


@lru_cache(maxsize=64)
def _open_output(folder: Path) -> tuple[list[str], Derivations | None]:
    """Copies, because each memory map would hold a file open."""
    arrays = {name: array.copy() for name, array in store.load(folder, OUTPUT_KIND)[1].items()}
    return unpack_words(arrays["lines"]), Derivations.from_arrays(arrays) if "units" in arrays else None


class Export(Result):
    """A system's files for other tools, which take too long to write within a request."""

    class Format(models.TextChoices):
        MOSES = "moses", "Moses's tables, language model and moses.ini"
        ARPA = "arpa", "The language model, as ARPA"
        N_BEST = "n-best", "N-best lists in Moses's format"

    system = models.ForeignKey(System, models.RESTRICT, related_name="exports")
    format = models.CharField(max_length=10, choices=Format)
    test_set = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("translation:export", args=[self.project_id, self.pk])

    @property
    def file(self) -> Path:
        names = {"moses": "moses.zip", "arpa": "lm.arpa.gz", "n-best": "n-best.gz"}
        return self.folder / "file" / names[self.format]
