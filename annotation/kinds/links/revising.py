"""A campaign that revises a gold set. Its people start from the set's links."""

from collections.abc import Sequence

from alignment.gold.models import GoldSet
from annotation.campaigns.models import Item, Purpose
from annotation.kinds.answers import Answer
from annotation.kinds.links.answers import answer_of, stored_answer, strengths
from annotation.kinds.links.checks import with_traps


def gold_answer(gold_set: GoldSet, row: int) -> Answer:
    links = gold_set.gold.links
    return answer_of(links.row(row), links.nulls.row(row) if links.nulls else [], "suggested")


def give_drafts(gold_set: GoldSet, items: Sequence[Item]) -> None:
    """Give the items the links to start from, without saving them. A check's are its own, with its traps.

    They are also the suggestions, so that such work counts as aided, and a kept link shows its origin.
    """
    for item in items:
        if item.purpose == Purpose.REGULAR:
            item.draft = gold_answer(gold_set, item.line)
        elif item.purpose == Purpose.CHECK:
            known = strengths(item.expected or {})
            cells = with_traps(item, list(known))
            item.draft = stored_answer((*cell, known.get(cell, True), "suggested") for cell in cells)
        if item.draft:
            item.suggestion = [link[:2] for link in item.draft["links"]]
