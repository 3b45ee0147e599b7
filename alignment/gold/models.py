"""Gold sets, and the folders that hold linked pairs."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from django.db import models
from django.urls import reverse

from alignment.engine.links import Gold, Links
from alignment.engine.statistics import link_statistics
from workbench.core import store
from workbench.core.corpus import Bitext, Corpus
from workbench.jobs.models import Result
from workbench.projects.models import Project

PAIRS_KIND = "linked pairs"


def save_pairs(folder: Path, pairs: Gold) -> None:
    text = pairs.text.source.to_arrays("source") | pairs.text.target.to_arrays("target")
    store.save(folder, PAIRS_KIND, {}, text | store.prefixed("links", pairs.links.to_arrays()))


@lru_cache(maxsize=64)
def open_pairs(folder: Path) -> Gold:
    arrays = store.load(folder, PAIRS_KIND)[1]
    text = Bitext(Corpus.from_arrays(arrays, "source"), Corpus.from_arrays(arrays, "target"))
    return Gold(text, Links.from_arrays(store.part("links", arrays)))


class GoldSet(Result):
    """Sentence pairs with Sure and Possible links. It holds its own text, and never changes."""

    holds_text = True

    pairs = models.PositiveIntegerField()

    def get_absolute_url(self) -> str:
        return reverse("alignment:gold", args=[self.project_id, self.pk])

    @classmethod
    def freeze(cls, project: Project, name: str, gold: Gold, record: dict[str, Any]) -> "GoldSet":
        """Store a gold set. `record` says where it came from."""
        counts = {"sure": int(gold.links.sure.sum()), "possible": int((~gold.links.sure).sum())}
        record = {**record, **counts, "version": store.product_version()}
        record["statistics"] = link_statistics(gold.links, gold.text)._asdict()
        gold_set = cls(project=project, name=name[:100], pairs=len(gold.text), record=record)
        with gold_set.storing():
            save_pairs(gold_set.folder / "pairs", gold)
            gold_set.save()
        return gold_set

    @property
    def source_side(self) -> Corpus:
        return self.gold.text.source

    @property
    def gold(self) -> Gold:
        return open_pairs(self.folder / "pairs")
