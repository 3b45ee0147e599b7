"""An alignment set against gold sets. Gold pairs are found in a set by their words."""

from functools import lru_cache, reduce
from operator import add
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from alignment.engine.gold import join_gold
from alignment.engine.links import Gold, Links
from alignment.engine.scores import score_links
from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext


class Coverage(NamedTuple):
    """The pairs of some text that an alignment set has linked."""

    rows: Array
    links: Links


def coverage(alignment: AlignmentSet, text: Bitext) -> Coverage:
    linked = [Gold(alignment.corpus.text.bitext, alignment.links), *filter(None, [alignment.joined])]
    rows, links = np.zeros(0, np.int64), Links.from_rows([])
    for part in linked:
        places = _places(text, part.text)
        found = np.setdiff1d(np.flatnonzero(places >= 0), rows)
        part_links = part.links.select(places[found])
        rows, links = np.append(rows, found), links + part_links if len(links) else part_links
    order = np.argsort(rows)
    return Coverage(rows[order], links.select(order))


def gold_coverage(alignment: AlignmentSet, gold_set: GoldSet) -> Coverage:
    return _gold_coverage(alignment, gold_set, alignment.key, gold_set.key)


@lru_cache(maxsize=256)
def _gold_coverage(alignment: AlignmentSet, gold_set: GoldSet, *_keys: UUID) -> Coverage:
    """Rows are equal by their ids, which a restored backup may give out again. Keys are never reused."""
    return coverage(alignment, gold_set.gold.text)


def _places(pairs: Bitext, text: Bitext) -> Array:
    """The row of each pair in the text, or -1."""
    rows = join_gold(text, Gold(pairs, Links.from_rows([()] * len(pairs)))).rows
    return np.where(rows < len(text), rows, -1)


def gold_scores(alignment: AlignmentSet) -> list[dict[str, Any]]:
    """The set's scores on each gold set of the project with which it shares pairs."""
    rows = (_score(alignment, gold_set) for gold_set in GoldSet.of(alignment.project).order_by("id"))
    return [row for row in rows if row["pairs"]]


def _score(alignment: AlignmentSet, gold_set: GoldSet) -> dict[str, Any]:
    """Pairs that the aligner learned from are left out, cross-validated, or else named as such."""
    about = {"gold": gold_set.pk, "name": gold_set.name, "note": ""}
    if gold_set == alignment.gold and "cross_validated" in alignment.record:
        return {
            **about,
            "pairs": gold_set.pairs,
            **alignment.record["cross_validated"],
            "note": "cross-validated",
        }
    rows, links = gold_coverage(alignment, gold_set)
    if gold_set in (teachers := alignment.teachers):
        about["note"] = "learned from these pairs"
    elif teachers:
        learned = reduce(add, (teacher.gold.text for teacher in teachers))
        unseen = np.flatnonzero(_places(gold_set.gold.text.select(rows), learned) < 0)
        if len(unseen) < len(rows):
            about["note"] = f"without {len(rows) - len(unseen):,} pairs that it learned from"
            rows, links = rows[unseen], links.select(unseen)
    return {**about, "pairs": len(rows), **score_links(links, gold_set.gold.links.select(rows))._asdict()}


def linked_part(alignment: AlignmentSet, text: Bitext) -> Gold:
    """The set's corpus and those of the gold pairs after it in `text` that the set links, with its links."""
    joined = text.select(np.arange(alignment.corpus.pairs, len(text)))
    rows, links = coverage(alignment, joined)
    return Gold(alignment.corpus.text.bitext + joined.select(rows), alignment.links + links)
