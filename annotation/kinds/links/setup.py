"""The form fields and items of a campaign of word links."""

from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any

from django import forms

from alignment.engine.table import DEFAULT_METHOD
from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from annotation.campaigns import building
from annotation.campaigns.choosing import ChosenRows, choose_rows, fitting_rows, parse_lines, share_of
from annotation.campaigns.models import Campaign, Item
from annotation.campaigns.settings import MAX_SENTENCES, MAX_WORDS
from annotation.kinds.base import Setup
from annotation.kinds.links import suggestions
from annotation.kinds.links.checks import gold_items
from annotation.kinds.links.revising import give_drafts
from annotation.kinds.links.teaching import aligner_fields, chosen_aligner
from translation.outputs.models import Output
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose, ParallelCorpus
from workbench.projects.models import Project


class LinkSetup(Setup):
    settings = ("suggestions", "test_share", "short_first")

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
            "revises": forms.ModelChoiceField(
                GoldSet.objects.all(),
                required=False,
                label="Gold set to revise",
                help_text="In place of a text. People start from its links. Freeze makes its next version",
            ),
            **aligner_fields("Aligner for suggestions"),
        }

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> Sequence[Output]:
        campaign.gold, campaign.alignment = values["gold"], values["alignment"]
        if values["revises"]:
            _configure_revision(campaign, values)
        else:
            _configure_text(campaign, values)
        options, aligner = campaign.options, chosen_aligner(values)
        if campaign.rows or campaign.revises or options.max_words < MAX_WORDS:
            campaign.settings["short_first"] = False  # the researcher has said which pairs they want
        if aligner.method != DEFAULT_METHOD:
            if not options.suggestions:
                raise InputError(
                    f"The {aligner.method} aligner would only make suggestions. "
                    f"Turn them on, or choose {DEFAULT_METHOD}."
                )
            campaign.settings |= {"aligner": aligner.method, **aligner.chosen}
        if campaign.corpus is None or campaign.corpus.ready:
            fitting_rows(_text_of(campaign)[0], campaign.rows, options)
        if (options.practice or options.checks) and not campaign.gold:
            raise InputError("Practice and check items need known links. Choose a gold set, or ask for none.")
        return []

    def guidelines(self, campaign: Campaign) -> str:
        return files(__package__).joinpath("guidelines.md").read_text("utf-8")

    def build(self, campaign: Campaign) -> building.BuiltItems:
        options, (sides, _) = campaign.options, _text_of(campaign)
        if campaign.revises:  # also its repeated pairs, each of which has links of its own
            choice = ChosenRows(
                fitting_rows(sides, campaign.rows, options)[: options.size], spare=[], repeated=0
            )
        else:
            choice = choose_rows(sides, campaign.rows, options, spare=0, short_first=options.short_first)
        items = pairs_to_link(campaign, choice.rows)
        items += building.practice_and_checks(campaign, gold_items(campaign, items), len(items))
        if campaign.revises:
            give_drafts(campaign.revises, items)
        elif options.suggestions:
            suggestions.suggest_at_first(campaign, items)
        return building.BuiltItems(items, choice.repeated)

    def answers_changed(self, campaign: Campaign) -> None:
        suggestions.learn_if_due(campaign)

    def renew_suggestions(self, campaign: Campaign) -> list[Item]:
        return suggestions.renewed(campaign)


def pairs_to_link(campaign: Campaign, rows: Sequence[int]) -> list[Item]:
    """Regular items, split into dev and test, and shared, in the campaign's proportions."""
    options, (_, sentence) = campaign.options, _text_of(campaign)
    test = share_of(rows, options.test_share, options.seed, "test")
    return [
        Item(
            campaign=campaign,
            line=row,
            source=sentence(0, row),
            target=sentence(1, row),
            split=Item.Split.TEST if row in test else Item.Split.DEV,
            wanted=wanted,
            vacancies=wanted,
        )
        for row, wanted in building.people_wanted(campaign, rows).items()
    ]


def _configure_text(campaign: Campaign, values: Mapping[str, Any]) -> None:
    campaign.corpus = _text_to_link(campaign.project, values["corpus"], campaign.alignment)
    campaign.rows = parse_lines(values["lines"], campaign.corpus.pairs)
    if campaign.alignment:
        campaign.settings |= {"test_share": 0, "suggestions": True}


def _configure_revision(campaign: Campaign, values: Mapping[str, Any]) -> None:
    """All the set's pairs are items, unless `lines` names some."""
    if values["corpus"] or campaign.alignment:
        raise InputError("A gold set brings its own text and links. Choose no text and no alignment set.")
    if campaign.gold == values["revises"]:
        raise InputError("The links that are being revised cannot serve as checks. Choose another gold set.")
    campaign.revises = revised = values["revises"]
    campaign.rows = parse_lines(values["lines"], revised.pairs)
    if len(campaign.rows or range(revised.pairs)) > MAX_SENTENCES:
        raise InputError(f"A campaign has at most {MAX_SENTENCES:,} pairs. Name the lines to revise.")
    size = len(campaign.rows) or revised.pairs
    campaign.settings |= {"size": size, "selection": "first", "test_share": 0, "suggestions": False}


def _text_of(campaign: Campaign) -> tuple[Sequence[Corpus], Callable[[int, int], Sentence]]:
    """The two sides that items come from, and a function that gives the sentence of a side and a row."""
    if campaign.corpus:
        return campaign.corpus.text.sides[:2], campaign.corpus.text.sentence
    assert campaign.revises
    text, sentences = campaign.revises.gold.text, [campaign.revises.sentences(side) for side in (0, 1)]
    return (text.source, text.target), lambda side, row: sentences[side][row]


def _text_to_link(
    project: Project, chosen: ParallelCorpus | None, alignment: AlignmentSet | None
) -> ParallelCorpus:
    if alignment and chosen not in (None, alignment.corpus):
        raise InputError(f"“{alignment}” aligns “{alignment.corpus}”. Choose that text, or no alignment set.")
    training = ParallelCorpus.of(project).filter(purpose=CorpusPurpose.TRAINING)
    corpus = alignment.corpus if alignment else chosen or training.last()
    if corpus is None:
        raise InputError("There is no training text to link. Upload one on the Corpora page.")
    return corpus
