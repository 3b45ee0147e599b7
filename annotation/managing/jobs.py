"""The jobs that open a campaign and renew its suggestions."""

from collections import Counter

from annotation.campaigns.building import BuiltItems
from annotation.campaigns.models import Campaign, Item, Purpose
from annotation.campaigns.records import CampaignRecord
from annotation.kinds.table import kind_of
from annotation.work import pool
from workbench.core.store import product_version
from workbench.jobs.running import Run

BATCH = 500


def open_campaign(run: Run) -> None:
    """Build the items and open the campaign, in one transaction."""
    campaign = run.result(Campaign)
    built = kind_of(campaign).setup.build(campaign)
    _count_into(campaign.record, built)
    campaign.record.version = product_version()
    campaign.state = Campaign.State.OPEN
    with run.finish():
        Item.objects.bulk_create(built.items, BATCH)
        campaign.save(update_fields=["record", "state"])


def renew_suggestions(run: Run) -> None:
    """Items that people hold keep what they were shown, since their tasks have a copy."""
    campaign = run.result(Campaign)
    items = kind_of(campaign).setup.renew_suggestions(campaign)
    with run.finish():
        pool.lock(campaign)  # or this and a draw could each wait for an item that the other has locked
        # The suggestions for an item that was corrected meanwhile would point at other words.
        versions = dict(campaign.items.filter(text_version__gt=0).values_list("pk", "text_version"))
        unchanged = [item for item in items if item.text_version == versions.get(item.pk, 0)]
        Item.objects.bulk_update(unchanged, ["suggestion"], BATCH)


def _count_into(record: CampaignRecord, built: BuiltItems) -> None:
    purposes = Counter(item.purpose for item in built.items)
    record.regular_items = purposes[Purpose.REGULAR]
    record.practice_items = purposes[Purpose.PRACTICE]
    record.check_items = purposes[Purpose.CHECK]
    record.repeated_lines = built.repeated
    record.identical = sum(item.identical for item in built.items)
