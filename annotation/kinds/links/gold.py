"""Gold sets, frozen from the finished pairs of a campaign."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db import transaction
from django.urls import reverse

from alignment.engine.links import Gold, Links
from alignment.gold.models import GoldSet
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Item
from annotation.engine.merging import RULES
from annotation.engine.pairs import Pair
from annotation.kinds.links.report import finished_pairs
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field


def gold_sets(work: Work) -> list[Any]:
    campaign = work.campaign
    frozen = GoldSet.objects.filter(project=campaign.project_id, record__campaign_key=campaign.key.hex)
    return list(frozen.values("id", "name", "pairs", "record", "created"))


def texts(work: Work) -> dict[int, tuple[list[str], list[str]]]:
    rows = work.items.values_list("pk", "source", "target")
    return {pk: (source.words, target.words) for pk, source, target in rows}


def as_gold(tokens: Sequence[tuple[list[str], list[str]]], links: Iterable[Iterable[Sequence[int]]]) -> Gold:
    source, target = (Corpus.from_sentences(pair[side] for pair in tokens) for side in range(2))
    return Gold(Bitext(source, target), Links.from_rows(links))


def freeze(work: Work, name: str, rule: str, split: bool, complete_only: bool) -> list[GoldSet]:
    """Store the finished pairs as gold: one set, or one for each part of the split that has pairs."""
    pairs = [pair for pair in finished_pairs(work) if pair.complete or not complete_only]
    if not pairs:
        raise InputError("No pair is finished yet, so there is nothing to freeze.")
    parts = (
        {part: [p for p in pairs if p.split == part] for part in Item.Split.values} if split else {"": pairs}
    )
    tokens, campaign = texts(work), work.campaign
    origin = {"campaign": campaign.name, "campaign_key": campaign.key.hex, "merge_rule": rule}
    made = [
        (
            GoldSet(project=campaign.project).free_name(f"{name[:85]} {part}".strip()),
            as_gold([tokens[pair.item] for pair in chosen], (pair.merged(rule) for pair in chosen)),
            {**origin, "part": part or "whole", **_provenance(chosen)},
        )
        for part, chosen in parts.items()
        if chosen
    ]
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

    def __init__(self, *args: Any, work: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.work: Work = work
        if work and work.without:
            self.intro += f" Left out: {', '.join(work.people[pk] for pk in work.without)}."

    def save(self) -> Frozen:
        data, campaign = self.cleaned_data, self.work.campaign
        name = data["name"] or campaign.name
        return Frozen(campaign, freeze(self.work, name, data["rule"], data["split"], data["complete_only"]))
