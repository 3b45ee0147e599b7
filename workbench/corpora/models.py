from collections.abc import Iterator
from typing import Any
from uuid import UUID

import numpy as np
from django.db import models
from django.urls import reverse

from workbench.core.corpus import Corpus
from workbench.corpora.storage import Pair, StoredText, open_text, pair_of
from workbench.jobs.lineage import Input, Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField, ResultRecord


class CorpusPurpose(models.TextChoices):
    TRAINING = "training", "Training text"
    EVALUATION = "evaluation", "Development or test set"


class TextForm(models.TextChoices):
    RAW = "raw", "Raw: tokenise it"
    TOKENIZED = "tokenized", "Tokenised: spaces part the tokens"
    FACTORED = "factored", "Tokenised with factors: word|POS|lemma"


class CorpusRecord(ResultRecord):
    files: list[str] = []  # what each side was read from
    read_as: str = ""
    preparation: dict[str, bool | int | float] = {}  # the PreparationSettings
    tokeniser: int = 1  # its version; corpora that name none were made by the first
    part: str = ""  # "mert", "dev" or "test", for a set that was split off
    dropped: dict[str, int] = {}  # pairs, by cause
    left_out: int = 0  # pairs that are stored, but too long or empty for training
    words: list[int] = []  # tokens of each side
    vocabulary: list[int] = []
    documents: int = 0
    domains: int = 0
    # For a corpus that was saved without another's worst linked pairs:
    cleaned_from: str | None = None  # that corpus's key
    cleaned_by: str | None = None  # the key of the alignment set that scored the pairs
    lowest_score: float | None = None  # of the pairs that stayed


class ParallelCorpus(Result):
    holds_text = True

    purpose = models.CharField(max_length=10, choices=CorpusPurpose)
    text_form = models.CharField(max_length=10, choices=TextForm)
    lowercased = models.BooleanField(default=False)  # on request, or because it came without capitals
    pairs = models.PositiveIntegerField()
    references = models.PositiveIntegerField(default=1)  # a test set may have none
    record = RecordField(CorpusRecord)

    class Meta(Result.Meta):
        verbose_name = "corpus"

    def get_absolute_url(self) -> str:
        return reverse("corpora:detail", args=[self.project_id, self.pk])

    def recorded_inputs(self) -> Iterator[Input]:
        yield from super().recorded_inputs()
        for role in ("cleaned_from", "cleaned_by"):
            if key := getattr(self.record, role):
                yield Input(role, UUID(key), Use.LEARNED)

    @property
    def shown_record(self) -> dict[str, Any]:
        """With its inputs' names in place of their keys."""
        found = {used.role: self.lineage.find(used.key) for used in self.recorded_inputs()}
        names = {role: result.name for role, result in found.items() if result}
        return super().shown_record | names

    @property
    def text(self) -> StoredText:
        self.require_ready()
        return open_text(self.folder / "text")

    @property
    def source_side(self) -> Corpus:
        return self.text.sides[0]

    @property
    def tokeniser(self) -> int:
        """The `version` for tokenising or lower-casing any text that is to match this corpus."""
        return self.record.tokeniser

    def language(self, side: int) -> str:
        return self.project.target_language if side else self.project.source_language

    def seen_in_training(self) -> list[dict[str, Any]]:
        """For an evaluation set: the lines whose source also stands in each training corpus."""
        if self.purpose != CorpusPurpose.EVALUATION:
            return []
        others = [
            other for other in self.of(self.project).filter(purpose=CorpusPurpose.TRAINING) if other.ready
        ]
        source = self.source_side
        lines = (
            (other, np.flatnonzero((source.rows_in(other.source_side) >= 0) & (source.lengths > 0)) + 1)
            for other in others
        )
        return [
            {"corpus": other.pk, "name": other.name, "lines": found.tolist()}
            for other, found in lines
            if len(found)
        ]

    def pair(self, row: int) -> Pair:
        """A row's tokens and raw text, for pages and the API."""
        text = self.text
        return pair_of(row, [text.sentence(side, row) for side in range(len(text.sides))])
