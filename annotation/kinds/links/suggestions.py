"""Which link items get suggestions, and what the aligner learns them from."""

import random
from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet

from alignment.engine.links import Gold, Links
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Item, Purpose, Task
from annotation.engine.pairs import merged_links
from annotation.kinds.links.report import pairs_and_items, text_of
from annotation.kinds.links.teaching import chosen_aligner, untaught_model
from workbench.core.corpus import Bitext
from workbench.core.progress import note, stage
from workbench.jobs import queue

MIN_NEW_PAIRS = 5
MIN_GROWTH = 0.1  # a long campaign learns ever less often
RENEWED_ITEMS = 1000  # the next in the pool; later rounds reach the others


def may_be_suggested(item: Item) -> bool:
    """Gold that an aligner seeded flatters it, and people who start from the same links agree too well."""
    return item.split == Item.Split.DEV and item.wanted == 1


def checks_to_disguise(items: Sequence[Item], seed: int) -> list[Item]:
    """Checks get suggestions as often as regular items do, or they would stand out."""
    regular, checks = (
        [item for item in items if item.purpose == own] for own in (Purpose.REGULAR, Purpose.CHECK)
    )
    share = sum(map(may_be_suggested, regular)) / len(regular)
    return random.Random(seed).sample(checks, round(share * len(checks)))


def waiting_items(campaign: Campaign) -> list[Item]:
    suggested = campaign.items.filter(suggestion__isnull=False)
    return [
        *suggested.filter(vacancies__gt=0)[:RENEWED_ITEMS],
        *suggested.filter(purpose=Purpose.CHECK)[:RENEWED_ITEMS],
    ]


def offer(items: Iterable[Item], links: Links) -> None:
    """Give each item its row of links, without saving it."""
    for row, item in enumerate(items):
        item.suggestion = [[link.source, link.target] for link in links.row(row)]


def suggest_at_first(campaign: Campaign, built: Sequence[Item]) -> None:
    """Give a new campaign's items the links of the set that it corrects, or else an untaught aligner's."""
    items = list(filter(may_be_suggested, built))
    checks = checks_to_disguise(built, campaign.options.seed)
    if campaign.alignment:
        offer(items, campaign.alignment.links.select([item.line for item in items]))
    if unaligned := checks if campaign.alignment else items + checks:
        offer(unaligned, _align(campaign, text_of(unaligned), finished_dev_pairs(campaign)))


def renewed(campaign: Campaign) -> list[Item]:
    """The next items of the pool, with the links of an aligner that has learned the finished dev pairs."""
    if items := waiting_items(campaign):
        gold = finished_dev_pairs(campaign)
        offer(items, _align(campaign, text_of(items), gold))
        note(f"Renewed the suggestions of {len(items):,} items from {len(gold.text):,} finished dev pairs.")
    return items


def _align(campaign: Campaign, text: Bitext, gold: Gold) -> Links:
    model = untaught_model(campaign, chosen_aligner(campaign.settings))
    with stage("Learning from the finished pairs", len(gold.text) / (len(gold.text) + len(text))):
        model = model.taught(gold)
    with stage("Making suggestions", 1):
        links: Links = model.align(text)
    return links


def finished_dev_pairs(campaign: Campaign) -> Gold:
    """The pairs that Freeze would take, by majority. Test pairs teach nothing."""
    finished, items = pairs_and_items(Work(campaign))
    pairs = [own for own in finished if own.split == Item.Split.DEV and not own.doubtful]
    return Gold(text_of([items[pair.item] for pair in pairs]), merged_links(pairs, "majority"))


def learn_if_due(campaign: Campaign) -> None:
    """Queue a job that renews the suggestions, once enough pairs are new. The campaign must be locked."""
    if not campaign.options.suggestions or campaign.alignment_id:
        return
    count = _dev_tasks(campaign).values("item").distinct().count()
    due = count - campaign.learned_from >= max(MIN_NEW_PAIRS, MIN_GROWTH * campaign.learned_from)
    if due and not (campaign.learning and campaign.learning.active):
        title = f"Learn suggestions for “{campaign}” from {count:,} pairs"
        fields = {"arguments": {"id": campaign.pk}, "result_url": campaign.get_absolute_url()}
        campaign.learning = queue.enqueue(
            campaign.project, "annotation.renew_suggestions", title, (), **fields
        )
        campaign.learned_from = count
        campaign.save(update_fields=["learning", "learned_from"])


def _dev_tasks(campaign: Campaign) -> QuerySet[Task]:
    counts = Q(purpose=Purpose.REGULAR) | Q(purpose=Purpose.ADJUDICATION)
    return Task.objects.filter(
        counts,
        item__campaign=campaign,
        item__purpose=Purpose.REGULAR,
        item__split=Item.Split.DEV,
        state=Task.State.DONE,
    )
