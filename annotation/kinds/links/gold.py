"""Gold sets, frozen from the finished pairs of a campaign."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db import transaction
from django.urls import reverse

from alignment.engine.links import Gold
from alignment.gold.models import GoldSet
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Item
from annotation.engine.merging import RULES
from annotation.engine.pairs import Pair, merged_links
from annotation.kinds.links.report import finished_pairs, open_questions, text_of
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field


def gold_sets(work: Work) -> list[Any]:
    campaign = work.campaign
    frozen = GoldSet.objects.filter(project=campaign.project_id, record__campaign_key=campaign.key.hex)
    return list(frozen.values("id", "name", "pairs", "record", "created"))


def freeze(
    work: Work, name: str, rule: str, *, split: bool, complete_only: bool, doubtful: bool
) -> list[GoldSet]:
    """Store the finished pairs as gold: one set, or with `split` one for each part that has pairs.

    `doubtful` takes the pairs with an unsettled flag or a lapsed adjudication too.
    """
    pairs = [pair for pair in finished_pairs(work) if pair.complete or not complete_only]
    if not pairs:
        raise InputError("No pair is finished yet, so there is nothing to freeze.")
    parts = {"": pairs}
    if split:
        parts = {part: [pair for pair in pairs if pair.split == part] for part in Item.Split.values}
    campaign, items, made = work.campaign, work.items.in_bulk(), []
    for part, candidates in parts.items():
        if chosen := [pair for pair in candidates if doubtful or not pair.doubtful]:
            own = [items[pair.item] for pair in chosen]
            origin = {
                "campaign": campaign.name,
                "campaign_key": campaign.key.hex,
                "merge_rule": rule,
                "part": part or "whole",
                "doubtful_pairs_left_out": len(candidates) - len(chosen),
                **_provenance(chosen),
            }
            free_name = GoldSet(project=campaign.project).free_name(f"{name[:85]} {part}".strip())
            sentences = [item.source for item in own], [item.target for item in own]
            made.append((free_name, Gold(text_of(own), merged_links(chosen, rule)), origin, sentences))
    if not made:
        raise InputError(
            "Every finished pair has an unsettled flag or a lapsed adjudication. Settle or include them."
        )
    with transaction.atomic():
        return [GoldSet.freeze(campaign.project, *arguments) for arguments in made]


def _provenance(pairs: Sequence[Pair]) -> dict[str, Any]:
    return {
        "annotators": sorted({name for pair in pairs for name in pair.answers}),
        "adjudicated_pairs": sum(pair.adjudicated is not None for pair in pairs),
        "pairs_merged_by_rule": sum(pair.unsettled for pair in pairs),
        "pairs_with_suggestions": sum(len(pair.unaided) < len(pair.answers) for pair in pairs),
    }


@dataclass(frozen=True)
class Frozen:
    campaign: Campaign
    gold_sets: list[GoldSet]
    counts: dict[str, int]  # of the finished pairs that were flagged, disputed and the like

    def get_absolute_url(self) -> str:
        return reverse("annotation:results", args=[self.campaign.project_id, self.campaign.pk]) + "#gold"


class FreezeForm(ProjectForm):
    title = "Freeze a gold set"
    intro = (
        "A gold set is a copy of the finished pairs that never changes. An adjudicated pair keeps the "
        "adjudicator's links, and a rule merges the others. Everyone's own links stay in the campaign."
    )
    button = "Freeze"

    name = name_field("By default, the campaign's")
    rule = forms.ChoiceField(
        choices=[(rule, f"{rule.capitalize()}: {text}") for rule, text in RULES.items()],
        initial="strict",
        widget=forms.RadioSelect,
        label="Where annotators differ",
    )
    split = forms.BooleanField(
        required=False,
        initial=True,
        label="Make development gold and test gold",
        help_text="By the split that was fixed when the campaign opened. Tune on dev, and report on test",
    )
    complete_only = forms.BooleanField(
        required=False, initial=False, label="Leave out pairs that still wait for another annotator"
    )
    doubtful = forms.BooleanField(
        required=False,
        initial=False,
        label="Include pairs with an unsettled flag or a lapsed adjudication",
        help_text="They may be no translations, or hold links that the adjudicator rejected",
    )

    def __init__(self, *args: Any, work: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.work: Work = work
        if work:
            self.intro += f" {_standing(finished_pairs(work))}"
        if work and work.without:
            self.intro += f" Left out: {', '.join(work.people[pk] for pk in work.without)}."

    def save(self) -> Frozen:
        values, campaign = self.cleaned_data, self.work.campaign
        choices = {name: values[name] for name in ("split", "complete_only", "doubtful")}
        made = freeze(self.work, values["name"] or campaign.name, values["rule"], **choices)
        return Frozen(campaign, made, open_questions(finished_pairs(self.work)))


def _standing(pairs: Sequence[Pair]) -> str:
    counts = open_questions(pairs)
    return (
        f"Finished pairs: {len(pairs):,}. Of them, {counts['flagged']:,} flagged, "
        f"{counts['lapsed']:,} with a lapsed adjudication, {counts['disputed']:,} disputed "
        f"and {counts['incomplete']:,} short of answers."
    )
