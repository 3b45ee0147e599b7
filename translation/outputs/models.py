"""Translations of a test set."""

from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from django.db import models
from django.urls import reverse

from translation.engine.common_form import Text, has_other_stops, looks_tokenized
from translation.engine.search.derivations import Derivations
from translation.systems.models import ProjectSystem
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import unpack_words
from workbench.core.errors import InputError
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Exposure, Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField, ResultRecord

OUTPUT_KIND = "output"
MAX_METRIC_NAME = 60


class OutputRecord(ResultRecord):
    coverage: dict[str, int] | None = None  # a system's own: its counts of words, copied and untranslated
    file: str | None = None  # an upload's
    text_form: str | None = None  # what the uploader said it was: auto, raw or tokenized


class Output(Result):
    """A translation of a test set: a system's own, or an outside system's that was uploaded."""

    uses = {"test_set": Use.READ}

    record = RecordField(OutputRecord)
    test_set = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    system = models.ForeignKey(ProjectSystem, models.RESTRICT, null=True, related_name="outputs")
    tokenized = models.BooleanField(default=True)  # or else its lines are raw; read it as `is_tokenized`
    lowercase = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("translation:output", args=[self.project_id, self.pk])

    def namesakes(self) -> models.QuerySet["Output"]:
        """The outputs whose names its own must differ from: the others of its test set."""
        return Output.objects.filter(test_set=self.test_set_id).exclude(pk=self.pk)

    def free_name(self, wanted: str, also_taken: Collection[str] = ()) -> str:
        """A default name that none of them has."""
        taken = {*self.namesakes().values_list("name", flat=True), *also_taken}
        names = (wanted[:100] if number == 1 else f"{wanted[:90]} ({number})" for number in count(1))
        return next(name for name in names if name not in taken)

    def require_free_name(self) -> None:
        """Call it in the transaction that saves the name. It makes others on the test set wait."""
        ParallelCorpus.objects.select_for_update().get(pk=self.test_set_id)
        if self.namesakes().filter(name=self.name).exists():
            raise InputError(f"“{self.test_set}” has an output named “{self.name}”. Choose another name.")

    @cached_property
    def informed(self) -> list[Exposure]:
        """How its system has seen the test set, which makes its score no fair test. Empty if it has not."""
        if not self.system_id:
            return []
        return self.lineage.seen(self, self.lineage.input(self, "test_set"))

    @property
    def shown_record(self) -> dict[str, Any]:
        return super().shown_record | ({"informed": True} if self.informed else {})

    @cached_property
    def _stored(self) -> tuple[list[str], Derivations | None]:
        return _open_output(self.folder / "text")

    @property
    def lines(self) -> list[str]:
        """As the system wrote them. `Comparison` gives them in the test set's form."""
        return self._stored[0]

    @cached_property
    def is_tokenized(self) -> bool:
        """Version 0.1 knew only two full stops, so its uploads in Hindi or Urdu are looked at again."""
        if self.system_id is None and self.record.text_form is None and has_other_stops(self.lines):
            return looks_tokenized(self.lines, otherwise=self.tokenized)
        return self.tokenized

    @cached_property
    def text(self) -> Text:
        return Text(tuple(self.lines), self.is_tokenized)

    @property
    def derivations(self) -> Derivations | None:
        """The phrases or tuples behind each line, unless the output was uploaded."""
        return self._stored[1]


class SegmentScores(models.Model):
    """The scores that another tool, such as COMET, gave to the lines of an output."""

    output = models.ForeignKey(Output, models.CASCADE, related_name="segment_scores")
    metric = models.CharField(max_length=MAX_METRIC_NAME)
    lower_is_better = models.BooleanField()
    packed = models.BinaryField()  # see `values`
    file = models.CharField(max_length=200)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["output", "metric"], name="one_upload_of_a_metric")]

    def __str__(self) -> str:
        return self.metric

    @property
    def values(self) -> Array:
        """A score for each line, or NaN where there is none."""
        return np.frombuffer(self.packed, "<f8")

    @staticmethod
    def pack(values: Array) -> bytes:
        return values.astype("<f8").tobytes()


def save_part(folder: Path, kind: str, record: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Store something computed from an output. Two requests may compute it at once, and the first stays."""
    try:
        store.save(folder, kind, record, arrays)
    except (InputError, OSError):
        if not folder.exists():
            raise


@lru_cache(maxsize=64)
def _open_output(folder: Path) -> tuple[list[str], Derivations | None]:
    arrays = store.load(folder, OUTPUT_KIND, mapped=False)[1]
    return unpack_words(arrays["lines"]), Derivations.from_arrays(arrays) if "units" in arrays else None
