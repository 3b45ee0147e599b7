"""Translations of a test set."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from django.db import models
from django.urls import reverse

from translation.engine.search.derivations import Derivations
from translation.systems.models import System
from workbench.core import store
from workbench.core.corpus import unpack_words
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Exposure, Use
from workbench.jobs.models import Result

OUTPUT_KIND = "output"


class Output(Result):
    """A translation of a test set: a system's own, or an outside system's that was uploaded."""

    uses = {"test_set": Use.READ}

    test_set = models.ForeignKey(ParallelCorpus, models.RESTRICT, related_name="+")
    system = models.ForeignKey(System, models.RESTRICT, null=True, related_name="outputs")
    tokenized = models.BooleanField(default=True)  # or else its lines are running text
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
