"""Gold sets, frozen from the finished pairs of a campaign."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django import forms
from django.db import transaction
from django.urls import reverse

from alignment.gold.models import GoldSet
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Item
from annotation.engine.merging import RULES
from annotation.engine.pairs import FinishedPair
from annotation.kinds.links.making import making_of
from annotation.kinds.links.report import finished_pairs, open_questions, pairs_and_items
from annotation.kinds.links.versions import (
    FrozenPair,
    excluded_pairs,
    gold_of,
    latest_version,
    predecessor,
    whole_revision,
)
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT, name_field

WHOLE = "whole"  # the part of a set that is not split


def gold_sets(work: Work) -> list[Any]:
    campaign = work.campaign
    frozen = GoldSet.objects.filter(project=campaign.project_id, record__campaign_key=campaign.key.hex)
    return list(frozen.values("id", "name", "pairs", "record", "created"))


def freeze(
    work: Work,
    name: str,
    rule: str,
    *,
    split: bool,
    complete_only: bool,
    doubtful: bool,
    new_version: bool = True,
) -> list[GoldSet]:
    """Store the finished pairs as gold: one set, or with `split` one for each part that has pairs.

    `doubtful` takes the pairs that are not settled too. With `new_version`, each set follows the latest that
    was frozen from its part. A campaign that revises a set always gives the whole of it, as one set.
    """
    campaign = work.campaign
    finished, items = pairs_and_items(work)
    pairs = [pair for pair in finished if pair.complete or not complete_only]
    if not (pairs or (campaign.revises and campaign.decisions)):
        raise InputError("No pair is finished yet, so there is nothing to freeze.")
    parts = {WHOLE: pairs}
    if split and not campaign.revises:
        parts = {part: [pair for pair in pairs if pair.split == part] for part in Item.Split.values}
    excluded, made = excluded_pairs(campaign), []
    for part, candidates in parts.items():
        chosen = [pair for pair in candidates if doubtful or not pair.doubtful]
        frozen = [FrozenPair.merged(items[pair.item], pair, rule) for pair in chosen]
        if not (frozen := whole_revision(campaign, frozen) if campaign.revises else frozen):
            continue
        corrected_lines = {item.line for item in items.values() if item.text_version}
        origin = {
            "campaign": campaign.name,
            "campaign_key": campaign.key.hex,
            "merge_rule": rule,
            "part": part,
            "doubtful_pairs_left_out": len(candidates) - len(chosen),
            "corrected_pairs": sum(pair.line in corrected_lines for pair in frozen),
            "excluded_pairs": sum(part in (WHOLE, item.split) for item in excluded),
            **_provenance(chosen),
        }
        earlier = latest_version(campaign, part) if new_version else None
        made.append(
            partial(
                GoldSet.freeze,
                campaign.project,
                GoldSet(project=campaign.project).free_name(_name(campaign, name, part, earlier)),
                gold_of(frozen),
                origin,
                sentences=([pair.source for pair in frozen], [pair.target for pair in frozen]),
                predecessor=predecessor(campaign, earlier, frozen) if earlier else None,
                making=making_of(work, chosen, [pair.line for pair in frozen], origin),
            )
        )
    if not made:
        raise InputError(
            "Every finished pair has an unsettled flag or a lapsed adjudication, or awaits a second look. "
            "Settle or include them."
        )
    with transaction.atomic():
        return [store_set() for store_set in made]


def _name(campaign: Campaign, typed: str, part: str, earlier: GoldSet | None) -> str:
    if campaign.revises and earlier and not typed:
        return f"{re.sub(r' v[0-9]+$', '', campaign.revises.name)[:85]} v{earlier.record.number + 1}"
    return f"{(typed or campaign.name)[:85]} {'' if part == WHOLE else part}".strip()


def _provenance(pairs: Sequence[FinishedPair]) -> dict[str, Any]:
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
        label="Include pairs that are not settled",
        help_text="With a flag or proposal in the queue, a lapsed adjudication, or an awaited second look. "
        "They may be no translations, or hold links that nobody meant",
    )
    new_version = forms.BooleanField(
        required=False,
        initial=True,
        label="Make it the next version of the last set",
        help_text="Its page then shows what changed. The earlier set stays as it is",
    )

    def __init__(self, *args: Any, work: Work = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.work = work
        if work:
            self.intro += f" {_standing(finished_pairs(work))}"
        if work and (revised := work.campaign.revises):
            self.intro += (
                f" The new set has every pair of “{revised}”, with its old links if it is not finished."
            )
            self.fields["split"].widget = forms.HiddenInput()
        elif work and not gold_sets(work):
            self.fields["new_version"].widget = forms.HiddenInput()
        if work and work.without:
            self.intro += f" Left out: {', '.join(work.people[pk] for pk in work.without)}."

    def save(self) -> Frozen:
        values, campaign = self.cleaned_data, self.work.campaign
        choices = {name: values[name] for name in ("split", "complete_only", "doubtful", "new_version")}
        made = freeze(self.work, values["name"], values["rule"], **choices)
        return Frozen(campaign, made, open_questions(finished_pairs(self.work)))


def _standing(pairs: Sequence[FinishedPair]) -> str:
    counts = open_questions(pairs)
    return (
        f"Finished pairs: {len(pairs):,}. Of them, {counts['flagged']:,} flagged, "
        f"{counts['lapsed']:,} with a lapsed adjudication, {counts['disputed']:,} disputed "
        f"and {counts['incomplete']:,} short of answers."
        + (f" Awaiting a second look: {counts['awaiting_look']:,}." if counts["awaiting_look"] else "")
    )
