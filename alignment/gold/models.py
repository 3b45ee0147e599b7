"""Gold sets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from django.db import models
from django.urls import reverse

from alignment.engine.gold_changes import PairChange, totals
from alignment.engine.links import Gold
from alignment.engine.publishing.contents import Making
from alignment.engine.statistics import link_statistics
from alignment.gold.records import GoldRecord
from alignment.gold.storage import open_pairs, open_sentences, save_pairs, save_sentences
from workbench.core import store
from workbench.core.corpus import Corpus
from workbench.core.sentences import Sentence
from workbench.jobs.lineage import Input, Use
from workbench.jobs.models import Result
from workbench.jobs.records import RecordField
from workbench.projects.models import Project

CHANGES_KIND, MAKING_KIND = "changes to a gold set", "making of a gold set"


class Predecessor(NamedTuple):
    """The set that a new one is the next version of, and how the two differ."""

    gold_set: "GoldSet"
    changes: list[PairChange]

    def record(self) -> dict[str, Any]:
        earlier = self.gold_set
        names = {"previous": earlier.key.hex, "previous_name": earlier.name}
        return {"number": earlier.record.number + 1, **names, "changes": totals(self.changes)}


class GoldSet(Result):
    """Sentence pairs with Sure and Possible links. It holds its own text, and never changes."""

    holds_text = True

    record = RecordField(GoldRecord)
    pairs = models.PositiveIntegerField()

    def get_absolute_url(self) -> str:
        return reverse("alignment:gold", args=[self.project_id, self.pk])

    @classmethod
    def freeze(
        cls,
        project: Project,
        name: str,
        gold: Gold,
        origin: Mapping[str, Any],
        sentences: Sequence[Sequence[Sentence]] = (),
        predecessor: Predecessor | None = None,
        making: Making | None = None,
    ) -> "GoldSet":
        """Store a gold set.

        `origin` holds the fields of `GoldRecord` that say where it came from. `sentences` are the source's
        and then the target's, if they have a raw string, a document or a domain to keep. `making` is what
        its publication will say of the campaign.
        """
        record = GoldRecord(
            **origin,
            **(predecessor.record() if predecessor else {}),
            sure=int(gold.links.sure.sum()),
            possible=int((~gold.links.sure).sum()),
            no_translation=len(gold.links.nulls.source) if gold.links.nulls else 0,
            version=store.product_version(),
            statistics=link_statistics(gold.links, gold.text)._asdict(),
        )
        gold_set = cls(project=project, name=name[:100], pairs=len(gold.text), record=record)
        with gold_set.storing():
            save_pairs(gold_set.folder / "pairs", gold)
            for side, own in enumerate(sentences):
                save_sentences(gold_set.folder / f"sentences-{side}", own, gold_set._tokens(side))
            if predecessor:
                store.save(gold_set.folder / "changes", CHANGES_KIND, {"pairs": predecessor.changes}, {})
            if making:
                content = np.frombuffer(making.model_dump_json().encode(), np.uint8)
                store.save(gold_set.folder / "making", MAKING_KIND, {}, {"json": content})
            gold_set.save()
        return gold_set

    def recorded_inputs(self) -> Iterator[Input]:
        yield from super().recorded_inputs()
        if self.record.campaign_key:
            yield Input("campaign", UUID(self.record.campaign_key), Use.LEARNED)

    @property
    def source_side(self) -> Corpus:
        return self.gold.text.source

    @property
    def gold(self) -> Gold:
        return open_pairs(self.folder / "pairs")

    def changes(self) -> list[PairChange]:
        """Since the previous version. They are stored with this one, so they outlast that."""
        return store.load(self.folder / "changes", CHANGES_KIND)[0]["pairs"] if self.record.previous else []

    def making(self) -> Making | None:
        """How a campaign made it. Uploaded links, and sets that version 0.1 froze, have no such account."""
        if not (folder := self.folder / "making").exists():
            return None
        return Making.model_validate_json(store.load(folder, MAKING_KIND)[1]["json"].tobytes())

    def previous_version(self) -> "GoldSet | None":
        return (
            self.of(self.project).filter(key=self.record.previous).first() if self.record.previous else None
        )

    def next_versions(self) -> models.QuerySet["GoldSet"]:
        return self.of(self.project).filter(record__previous=self.key.hex)

    def sentences(self, side: int) -> list[Sentence]:
        """The source's (0) or the target's (1) sentences, with their raw strings."""
        return open_sentences(self.folder / f"sentences-{side}", self._tokens(side))

    def _tokens(self, side: int) -> Corpus:
        return self.gold.text.target if side else self.gold.text.source
