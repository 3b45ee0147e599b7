"""The form fields and items of a campaign of word links."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from django import forms

from alignment.engine.neural.entry import NEURAL
from alignment.gold.models import GoldSet
from alignment.sets.encoders import EncoderField
from alignment.sets.models import AlignmentSet
from annotation.campaigns import building
from annotation.campaigns.choosing import choose_rows, fitting_rows, parse_lines, share_of
from annotation.campaigns.models import Campaign, Item
from annotation.kinds.base import Setup
from annotation.kinds.links import suggestions
from annotation.kinds.links.checks import gold_items
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import ParallelCorpus, Purpose
from workbench.projects.models import Project


class LinkSetup(Setup):
    settings = ("suggestions", "test_share")

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        return {
            "corpus": CorpusField(required=False, label="Text", empty_label="The first training text"),
            "gold": forms.ModelChoiceField(
                GoldSet.objects.all(),
                required=False,
                label="Gold set",
                help_text="Gives practice and check items",
            ),
            "alignment": forms.ModelChoiceField(
                AlignmentSet.objects.select_related("job"),
                required=False,
                label="Alignment set to correct",
                help_text="Its links are the suggestions, and there is no test part",
            ),
            "aligner": forms.ChoiceField(
                choices=[
                    (method.name, f"{method.name}: {method.summary}") for method in suggestions.ALIGNERS
                ],
                initial=suggestions.ALIGNERS[0].name,
                required=False,
                label="Aligner for suggestions",
            ),
            "encoder": EncoderField("The pretrained model behind neural’s suggestions"),
        }

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> Sequence[Output]:
        campaign.gold, campaign.alignment = values["gold"], values["alignment"]
        campaign.corpus = corpus = _text_to_link(campaign.project, values["corpus"], campaign.alignment)
        campaign.rows = parse_lines(values["lines"], corpus.pairs)
        if campaign.alignment:
            campaign.settings |= {"test_share": 0, "suggestions": True}
        options = campaign.options
        if values["aligner"] == NEURAL.name:
            if not options.suggestions:
                raise InputError(
                    "The neural aligner would only make suggestions. Turn them on, or choose joint."
                )
            campaign.settings |= {"aligner": NEURAL.name, "encoder": values["encoder"]}
        if corpus.ready:
            fitting_rows(corpus.text.sides[:2], campaign.rows, options)
        if (options.practice or options.checks) and not campaign.gold:
            raise InputError("Practice and check items need known links. Choose a gold set, or ask for none.")
        return []

    def guidelines(self, campaign: Campaign) -> str:
        return files(__package__).joinpath("guidelines.md").read_text("utf-8")

    def build(self, campaign: Campaign) -> building.Built:
        assert campaign.corpus
        options, text = campaign.options, campaign.corpus.text
        choice = choose_rows(text.sides[:2], campaign.rows, options, spare=0)
        test = share_of(choice.rows, options.test_share, options.seed, "test")
        items = [
            Item(
                campaign=campaign,
                line=row,
                source=text.sentence(0, row),
                target=text.sentence(1, row),
                split=Item.Split.TEST if row in test else Item.Split.DEV,
                wanted=wanted,
                vacancies=wanted,
            )
            for row, wanted in building.people_wanted(campaign, choice.rows).items()
        ]
        items += building.practice_and_checks(campaign, gold_items(campaign, items), len(items))
        if options.suggestions:
            suggestions.suggest_at_first(campaign, items)
        return building.Built(items, choice.repeated)

    def answers_changed(self, campaign: Campaign) -> None:
        suggestions.learn_if_due(campaign)

    def renew_suggestions(self, campaign: Campaign) -> list[Item]:
        return suggestions.renewed(campaign)


def _text_to_link(
    project: Project, chosen: ParallelCorpus | None, alignment: AlignmentSet | None
) -> ParallelCorpus:
    if alignment and chosen not in (None, alignment.corpus):
        raise InputError(f"“{alignment}” aligns “{alignment.corpus}”. Choose that text, or no alignment set.")
    training = ParallelCorpus.of(project).filter(purpose=Purpose.TRAINING)
    corpus = alignment.corpus if alignment else chosen or training.last()
    if corpus is None:
        raise InputError("There is no training text to link. Upload one on the Corpora page.")
    return corpus
