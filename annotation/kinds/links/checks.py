"""Pairs with known links, for practice and checks."""

import random
from collections.abc import Iterator, Sequence

from annotation.campaigns.choosing import fitting_rows
from annotation.campaigns.models import Campaign, Item
from annotation.campaigns.settings import COMFORTABLE_WORDS
from annotation.engine.merging import Cell
from annotation.kinds.links.answers import strengths

TRAPS = 2  # wrong links among a check's suggestions


def gold_items(campaign: Campaign, regular: Sequence[Item]) -> Iterator[Item]:
    """Gold pairs that are not among the campaign's own, whose answers they would give away."""
    if campaign.gold is None:
        return
    text, links = campaign.gold.gold.text, campaign.gold.gold.links
    taken = {_wording(item) for item in regular}
    rows = fitting_rows((text.source, text.target), (), campaign.options)
    sources, targets = campaign.gold.sentences(0), campaign.gold.sentences(1)
    shuffled = random.Random(campaign.options.seed).sample(rows, len(rows))
    if campaign.options.short_first:  # as the other items are, or a check would stand out
        shuffled.sort(key=lambda row: max(len(sources[row]), len(targets[row]), COMFORTABLE_WORDS))
    for row in shuffled:
        source, target = sources[row], targets[row]
        expected = {"links": [[link.source, link.target, link.sure] for link in links.row(row)]}
        item = Item(campaign=campaign, line=row, source=source, target=target, expected=expected)
        if _wording(item) not in taken:
            yield item


def _wording(item: Item) -> tuple[str, str]:
    return " ".join(item.source.words).casefold(), " ".join(item.target.words).casefold()


def traps(check: Item) -> list[Cell]:
    """Plainly wrong links, always the same for one check. Whoever accepts them has not read the pair.

    Each joins the source word of one Sure link to the target word of another, as far away as can be.
    """
    known, source, target = strengths(check.expected or {}), check.source.words, check.target.words
    sure = [cell for cell, is_sure in known.items() if is_sure]
    translations = {(source[i].casefold(), target[j].casefold()) for i, j in known}
    found: dict[int, int] = {}
    for i, right in random.Random(check.line).sample(sure, len(sure)):
        wrong = [j for _, j in sure if (source[i].casefold(), target[j].casefold()) not in translations]
        if wrong and len(found) < TRAPS:
            words = [j for j in wrong if target[j].isalnum()] or wrong
            found.setdefault(i, max((abs(j - right), j) for j in words)[1])
    return sorted(found.items())


def with_traps(check: Item, suggested: Sequence[Cell]) -> list[Cell]:
    """The aligner's links, with the traps in place of those of the traps' source words."""
    planted = traps(check)
    moved = {source for source, _ in planted}
    return sorted([*planted, *(cell for cell in suggested if cell[0] not in moved)]) if planted else []
