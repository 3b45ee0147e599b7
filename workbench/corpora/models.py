from typing import Any

import numpy as np
from django.db import models
from django.urls import reverse

from workbench.core.corpus import Corpus
from workbench.corpora.storage import StoredText, open_text
from workbench.jobs.models import Result


class Purpose(models.TextChoices):
    TRAINING = "training", "Training text"
    EVALUATION = "evaluation", "Development or test set"


class TextForm(models.TextChoices):
    RAW = "raw", "Raw: tokenise it"
    TOKENIZED = "tokenized", "Tokenised: spaces part the tokens"
    FACTORED = "factored", "Tokenised with factors: word|POS|lemma"


class ParallelCorpus(Result):
    holds_text = True

    purpose = models.CharField(max_length=10, choices=Purpose)
    text_form = models.CharField(max_length=10, choices=TextForm)
    lowercased = models.BooleanField(default=False)  # on request, or because it came without capitals
    pairs = models.PositiveIntegerField()
    references = models.PositiveIntegerField(default=1)

    class Meta(Result.Meta):
        verbose_name = "corpus"

    def get_absolute_url(self) -> str:
        return reverse("corpora:detail", args=[self.project_id, self.pk])

    @property
    def text(self) -> StoredText:
        self.require_ready()
        return open_text(self.folder / "text")

    @property
    def source_side(self) -> Corpus:
        return self.text.sides[0]

    def seen_in_training(self) -> list[dict[str, Any]]:
        """For an evaluation set: the lines whose source also stands in each training corpus."""
        if self.purpose != Purpose.EVALUATION:
            return []
        others = [other for other in self.of(self.project).filter(purpose=Purpose.TRAINING) if other.ready]
        filled = self.text.sides[0].lengths > 0
        lines = (
            (other, np.flatnonzero(np.isin(self.text.sources, other.text.sources) & filled) + 1)
            for other in others
        )
        return [
            {"corpus": other.pk, "name": other.name, "lines": found.tolist()}
            for other, found in lines
            if len(found)
        ]

    def pair(self, row: int) -> dict[str, Any]:
        """A row's tokens, for pages and the API."""
        source, *targets = (side.sentence(row) for side in self.text.sides)
        return {"line": row + 1, "source": source, "targets": targets}
