"""More sentence pairs for a running campaign of word links."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from annotation.campaigns import building
from annotation.campaigns.choosing import choose_rows
from annotation.campaigns.models import Campaign, Purpose
from annotation.campaigns.settings import MAX_SENTENCES
from annotation.kinds.base import Growth
from annotation.kinds.links import suggestions
from annotation.kinds.links.checks import gold_items
from annotation.kinds.links.setup import pairs_to_link
from translation.outputs.models import Output
from workbench.core.errors import InputError


class LinkGrowth(Growth):
    def check(
        self, campaign: Campaign, sentences: int, among: Sequence[int], outputs: Sequence[Output]
    ) -> None:
        if len(_more_rows(campaign, sentences, among)) + campaign.record.regular_items > MAX_SENTENCES:
            raise InputError(f"That makes over {MAX_SENTENCES:,} sentences. Add fewer.")

    def plan(
        self, campaign: Campaign, sentences: int, among: Sequence[int], outputs: Sequence[Output]
    ) -> Callable[[], building.BuiltItems]:
        items = pairs_to_link(campaign, _more_rows(campaign, sentences, among))
        known = gold_items(campaign, [*campaign.items.all(), *items]) if campaign.options.checks else iter(())
        items += building.more_checks(campaign, known, campaign.record.regular_items + len(items))
        if campaign.options.suggestions:
            suggestions.suggest_at_first(campaign, items)
        return lambda: building.BuiltItems(items, repeated=0)


def _more_rows(campaign: Campaign, sentences: int, among: Sequence[int]) -> list[int]:
    """No pair that the campaign has comes again, since its copy could fall in the other part."""
    assert campaign.corpus
    sides = campaign.corpus.text.sides[:2]

    def wording(row: int) -> tuple[str, ...]:
        return tuple(" ".join(side.sentence(row)) for side in sides)

    taken = set(map(wording, building.chosen_items(campaign).values_list("line", flat=True)))
    # Checks have a text of their own, and a corrected pair may now read like another line.
    for known in campaign.items.exclude(purpose=Purpose.REGULAR, text_version=0):
        taken.add((" ".join(known.source.words), " ".join(known.target.words)))
    options = replace(campaign.options, size=sentences)
    choice = choose_rows(
        sides, among or campaign.rows, options, spare=len(taken), short_first=options.short_first
    )
    free = (row for row in (*choice.rows, *choice.spare) if wording(row) not in taken)
    if not (rows := list(islice(free, sentences))):
        raise InputError(building.NOTHING_TO_ADD)
    return rows
