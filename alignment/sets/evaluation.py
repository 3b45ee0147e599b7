"""An alignment set against gold sets. Gold pairs are found in a set by their words, whatever their case."""

from functools import lru_cache, reduce
from operator import add
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from alignment.engine.links import Gold, Links
from alignment.engine.scores import score_links
from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext


class Coverage(NamedTuple):
    """The pairs of some text that an alignment set has linked."""

    rows: Array  # of that text, ascending
    links: Links


class ScoredLinks(NamedTuple):
    """What a set's scores on a gold set rest on."""

    rows: Array  # of the gold set
    links: Links | None  # None if they were cross-validated by a version that did not keep them
    note: str


def coverage(alignment: AlignmentSet, text: Bitext) -> Coverage:
    linked = [Gold(alignment.corpus.text.bitext, alignment.links), *filter(None, [alignment.joined])]
    rows, parts = np.zeros(0, np.int64), []
    for part in linked:
        places = text.rows_in(part.text)
        found = np.setdiff1d(np.flatnonzero(places >= 0), rows)
        rows = np.append(rows, found)
        parts.append(part.links.select(places[found]))
    order = np.argsort(rows)
    return Coverage(rows[order], Links.joined(parts).select(order))


def gold_coverage(alignment: AlignmentSet, gold_set: GoldSet) -> Coverage:
    return _gold_coverage(alignment, gold_set, alignment.key, gold_set.key)


@lru_cache(maxsize=256)
def _gold_coverage(alignment: AlignmentSet, gold_set: GoldSet, *_keys: UUID) -> Coverage:
    """Rows are equal by their ids, which a restored backup may give out again. Keys are never reused."""
    return coverage(alignment, gold_set.gold.text)


def scored_links(alignment: AlignmentSet, gold_set: GoldSet) -> ScoredLinks:
    """Pairs that the aligner learned from are cross-validated, left out, or else named as such."""
    if gold_set.pk == alignment.gold_id and alignment.record.cross_validated:
        tuned = alignment.tuning and alignment.lineage.seen(alignment.tuning, gold_set)
        note = "cross-validated, but tuned on these pairs" if tuned else "cross-validated"
        return ScoredLinks(np.arange(gold_set.pairs), alignment.held_out, note)
    rows, links = gold_coverage(alignment, gold_set)
    if not (teachers := alignment.teachers):
        return ScoredLinks(rows, links, "")
    if gold_set in teachers:
        return ScoredLinks(rows, links, "learned from these pairs")
    learned = reduce(add, (teacher.gold.text for teacher in teachers))
    unseen = np.flatnonzero(gold_set.gold.text.select(rows).rows_in(learned) < 0)
    seen = len(rows) - len(unseen)
    note = f"without {seen:,} pair{'s' * (seen > 1)} that it learned from" if seen else ""
    return ScoredLinks(rows[unseen], links.select(unseen), note)


def gold_scores(alignment: AlignmentSet) -> list[dict[str, Any]]:
    """The set's scores on each gold set of the project with which it shares pairs."""
    table = []
    for gold_set in GoldSet.of(alignment.project).order_by("id"):
        rows, links, note = scored_links(alignment, gold_set)
        if not len(rows):
            continue
        if links is None:
            scores = alignment.record.cross_validated or {}
        else:
            scores = score_links(links, gold_set.gold.links.select(rows))._asdict()
        table.append({"gold": gold_set.pk, "name": gold_set.name, "note": note, "pairs": len(rows), **scores})
    return table


def linked_part(alignment: AlignmentSet, text: Bitext) -> Gold:
    """The set's corpus and those of the gold pairs after it in `text` that the set links, with its links."""
    joined = text.select(np.arange(alignment.corpus.pairs, len(text)))
    rows, links = coverage(alignment, joined)
    return Gold(alignment.corpus.text.bitext + joined.select(rows), alignment.links + links)
