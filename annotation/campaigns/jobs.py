from collections import Counter
from typing import Any

from alignment.engine.links import Gold, Links
from annotation.campaigns import building, suggestions
from annotation.campaigns.models import Campaign, Item, Kind, Purpose
from annotation.work import pool
from translation.outputs.comparison import Comparison
from workbench.core.corpus import Bitext
from workbench.core.progress import note, stage
from workbench.core.store import product_version
from workbench.jobs.running import Run

BATCH = 500


def open_campaign(run: Run) -> None:
    """Build the items and open the campaign, in one transaction."""
    campaign = run.result(Campaign)
    built = _link_items(campaign) if campaign.kind == Kind.LINKS else _output_items(campaign)
    campaign.record |= _counts(built) | {"version": product_version()}
    campaign.state = Campaign.State.OPEN
    with run.finish():
        Item.objects.bulk_create(built.items, BATCH)
        campaign.save(update_fields=["record", "state"])


def renew_suggestions(run: Run) -> None:
    """Items that people hold keep what they were shown, since their tasks have a copy."""
    campaign = run.result(Campaign)
    if items := suggestions.waiting_items(campaign):
        gold = suggestions.finished_dev_pairs(campaign)
        suggestions.offer(items, _align(campaign, suggestions.text_of(items), gold))
        note(f"Renewed the suggestions of {len(items):,} items from {len(gold.text):,} finished dev pairs.")
    with run.finish():
        pool.lock(campaign)  # or this and a draw could each wait for an item that the other has locked
        Item.objects.bulk_update(items, ["suggestion"], BATCH)


def _link_items(campaign: Campaign) -> building.Built:
    assert campaign.corpus
    built = building.link_items(campaign, *campaign.corpus.text.sides[:2])
    items = list(filter(suggestions.may_be_suggested, built.items))
    checks = suggestions.checks_to_disguise(built.items, campaign.options.seed)
    if campaign.alignment:
        suggestions.offer(items, campaign.alignment.links.select([item.line for item in items]))
    items = checks if campaign.alignment else items + checks
    if campaign.options.suggestions and items:
        nothing_yet = suggestions.finished_dev_pairs(campaign)
        suggestions.offer(items, _align(campaign, suggestions.text_of(items), nothing_yet))
    return built


def _output_items(campaign: Campaign) -> building.Built:
    assert campaign.corpus
    comparison = Comparison(campaign.corpus)
    campaign.record["form"] = comparison.form._asdict()
    note(comparison.description)
    return building.output_items(campaign, building.Texts.of(campaign, comparison))


def _align(campaign: Campaign, text: Bitext, gold: Gold) -> Links:
    from alignment.engine.joint.model import JointModel  # campaigns without it open with no wait for numba

    assert campaign.corpus
    folder = campaign.folder / "aligner"
    if not folder.exists():
        with stage("Training the aligner for suggestions", 0.9):
            JointModel.train(campaign.corpus.text.bitext).save(folder)
    return JointModel.load(folder).taught(gold).align(text)


def _counts(built: building.Built) -> dict[str, Any]:
    purposes = Counter(item.purpose for item in built.items)
    return {
        "regular_items": purposes[Purpose.REGULAR],
        "practice_items": purposes[Purpose.PRACTICE],
        "check_items": purposes[Purpose.CHECK],
        "repeated_lines": built.repeated,
        "identical": sum(item.identical for item in built.items),
    }
