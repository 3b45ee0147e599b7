"""Adding sentences and outputs to a campaign that is running: the form, and its job."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Max

from annotation.campaigns.building import BuiltItems, chosen_items
from annotation.campaigns.choosing import parse_lines
from annotation.campaigns.models import Campaign, Item, Purpose
from annotation.campaigns.settings import MAX_SENTENCES
from annotation.kinds.base import Growth
from annotation.kinds.outputs import OutputsField
from annotation.kinds.table import kind_of
from annotation.managing.changing import CampaignChange
from annotation.work import pool
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.jobs import queue
from workbench.jobs.models import ACTIVE, Job
from workbench.jobs.running import Run

JOB = "annotation.grow_campaign"
BATCH = 500


def latest_growth(campaign: Campaign) -> Job | None:
    return Job.objects.filter(project=campaign.project_id, kind=JOB, arguments__id=campaign.pk).first()


def require_settled(campaign: Campaign) -> None:
    """Refuse to change the items of a campaign that has none of its own, or is getting some."""
    campaign.require_ready()
    if campaign.imported:
        raise InputError("An imported campaign cannot be changed.")
    if (job := latest_growth(campaign)) and job.status in ACTIVE:
        raise InputError(f"Items are being added to “{campaign}”. Try again when that job has ended.")


def _growth_of(campaign: Campaign) -> Growth:
    if growth := kind_of(campaign).growth:
        return growth
    raise InputError("A campaign of this kind cannot grow. Open another.")


class GrowForm(CampaignChange):
    title = "Add to the campaign"
    intro = "People can go on working meanwhile, and every answer is kept."
    button = "Add"

    sentences = forms.IntegerField(
        label="More sentences",
        required=False,
        min_value=0,
        max_value=MAX_SENTENCES,
        help_text="Chosen as the first ones were. The last document is added whole, so there may be more",
    )
    lines = forms.CharField(
        required=False,
        help_text="Choose only among these lines, such as 3, 17, 40-45. Alone, it adds them all",
    )
    outputs = OutputsField(
        Output.objects.select_related("job", "test_set").order_by("id"),
        label="More outputs",
        required=False,
        help_text="Of the same test set. They are judged on all of the campaign's sentences",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if campaign := self.campaign:
            outputs: Any = self.fields["outputs"]
            entered = campaign.entrants.exclude(output=None).values("output")
            outputs.queryset = outputs.queryset.filter(test_set=campaign.corpus_id).exclude(pk__in=entered)
            if not entered.exists():
                del self.fields["outputs"]
            elif not outputs.queryset.exists():
                outputs.help_text = "The test set has no other output. Add one on the Translation page"

    @transaction.atomic
    def save(self) -> Campaign:
        campaign, values = self.campaign, self.cleaned_data
        pool.lock(campaign)
        require_settled(campaign)
        if not campaign.corpus:
            raise InputError(f"“{campaign}” was not made from a corpus, so it has nothing more to take.")
        rows, outputs = parse_lines(values["lines"], campaign.corpus.pairs), list(values.get("outputs", ()))
        sentences = values["sentences"] or len(rows)
        if not (sentences or outputs):
            raise InputError("Say what to add.")
        _growth_of(campaign).check(campaign, sentences, rows, outputs)
        keys = [output.key.hex for output in outputs]
        arguments = {"id": campaign.pk, "sentences": sentences, "rows": rows, "outputs": keys}
        fields = {"arguments": arguments, "result_url": campaign.get_absolute_url()}
        queue.enqueue(campaign.project, JOB, f"Add to “{campaign}”", outputs, **fields)
        return campaign


def grow_campaign(run: Run) -> None:
    """Prepare the texts while people work, then change the pool in one transaction."""
    campaign, asked = run.result(Campaign), run.job.arguments
    outputs = list(Output.of(campaign.project).filter(key__in=asked["outputs"]).order_by("id"))
    if len(outputs) < len(asked["outputs"]):
        raise InputError("One of the outputs was deleted. Add the others again.")
    growth, amendments = _growth_of(campaign), campaign.record.amendments
    growth.check(campaign, asked["sentences"], asked["rows"], outputs)
    plan = growth.plan(campaign, asked["sentences"], asked["rows"], outputs)
    with run.finish():
        pool.lock(campaign)
        if campaign.record.amendments != amendments:
            raise InputError("The campaign was changed while this job ran. Retry it.")
        for output in outputs:
            campaign.enter(output.name, output)
        if campaign.rows:
            campaign.rows = list(dict.fromkeys([*campaign.rows, *asked["rows"]]))
        _store(campaign, plan())
    note(f"The campaign now has {campaign.record.regular_items:,} items.")


def _store(campaign: Campaign, built: BuiltItems) -> None:
    _number_new_passages(campaign, built.items)
    for start in range(0, len(built.replaced), BATCH):
        campaign.items.filter(pk__in=built.replaced[start : start + BATCH]).only("pk").delete()
    Item.objects.bulk_create(built.items, BATCH)
    record, added = campaign.record, Counter(item.purpose for item in built.items)
    record.regular_items += added[Purpose.REGULAR] - len(built.replaced)
    record.check_items += added[Purpose.CHECK]
    record.identical = campaign.items.filter(identical=True).count()
    record.amendments += 1
    campaign.settings["size"] = chosen_items(campaign).order_by().values("line").distinct().count()
    campaign.save(update_fields=["record", "settings", "rows"])


def _number_new_passages(campaign: Campaign, items: Sequence[Item]) -> None:
    """They come with numbers below zero, since checks that are dealt meanwhile take numbers too."""
    free = count(campaign.items.aggregate(last=Max("passage", default=0))["last"] + 1)
    numbers: dict[int, int] = {}
    for item in items:
        if item.passage is not None and item.passage < 0:
            if item.passage not in numbers:
                numbers[item.passage] = next(free)
            item.passage = numbers[item.passage]
