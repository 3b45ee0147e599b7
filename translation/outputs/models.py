"""Translations of a test set."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from django.db import models
from django.urls import reverse

from translation.engine.common_form import Text, has_other_stops, looks_tokenized
from translation.engine.search.derivations import Derivations
from translation.systems.models import System
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import unpack_words
from workbench.core.errors import InputError
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Exposure, Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField, ResultRecord

OUTPUT_KIND = "output"


class OutputRecord(ResultRecord):
    coverage: dict[str, int] | None = None  # a system's own: its counts of words, copied and untranslated
    file: str | None = None  # an upload's
    text_form: str | None = None  # what the uploader said it was: auto, raw or tokenized


class Output(Result):
    """A translation of a test set: a system's own, or an outside system's that was uploaded."""

    uses = {"test_set": Use.READ}

    record = RecordField(OutputRecord)
    test_set = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    system = models.ForeignKey(System, models.RESTRICT, null=True, related_name="outputs")
    tokenized = models.BooleanField(default=True)  # or else its lines are raw; read it as `is_tokenized`
    lowercase = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("translation:output", args=[self.project_id, self.pk])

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


def save_part(folder: Path, kind: str, record: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Store something computed from an output. Two requests may compute it at once, and the first stays."""
    try:
        store.save(folder, kind, record, arrays)
    except (InputError, OSError):
        if not folder.exists():
            raise


@lru_cache(maxsize=64)
def _open_output(folder: Path) -> tuple[list[str], Derivations | None]:
    """Copies, because each memory map would hold a file open."""
    arrays = {name: array.copy() for name, array in store.load(folder, OUTPUT_KIND)[1].items()}
    return unpack_words(arrays["lines"]), Derivations.from_arrays(arrays) if "units" in arrays else None
