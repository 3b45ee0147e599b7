"""What a gold set keeps of its campaign when it is frozen, so that it can be published as it was then."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from django.utils import timezone

from alignment.engine.publishing.contents import AnnotatorAgreement, Making, OwnLinks
from alignment.gold.publishing import without_people
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Participant
from annotation.campaigns.settings import COMFORTABLE_WORDS, MAX_WORDS
from annotation.engine.merging import RULES, link_agreement
from annotation.engine.pairs import FinishedPair
from annotation.kinds.links.setup import LinkSetup
from annotation.kinds.links.teaching import chosen_aligner


def making_of(
    work: Work, pairs: Sequence[FinishedPair], lines: Sequence[int], origin: Mapping[str, Any]
) -> Making:
    """`lines` are the campaign's lines, from 0, of the set's pairs, and `pairs` those that people finished.

    `origin` is the set's record.
    """
    campaign, number_of = work.campaign, {line + 1: number for number, line in enumerate(lines, 1)}
    # People are numbered as they joined, so a pseudonym says nothing of a name and stays as others join.
    pseudonyms = {name: f"annotator-{number}" for number, name in enumerate(work.people.values(), 1)}
    own_links = defaultdict(list)
    for pair in pairs:
        for name, links in pair.answers.items():
            own = OwnLinks(
                pair=number_of[pair.line],
                links=sorted(tuple(link[:3]) for link in links),
                no_translation=OwnLinks.written_marks(pair.nulls[name]),
                aided=name not in pair.unaided,
            )
            own_links[name].append(own)
    unaided = ({pseudonyms[name]: links for name, links in pair.unaided.items()} for pair in pairs)
    set_aside = campaign.participants.filter(status=Participant.Status.SET_ASIDE).values_list("pk", flat=True)
    return Making(
        frozen=timezone.localdate().isoformat(),
        part=origin["part"],
        revision=campaign.revises is not None,
        selection=_selection(campaign),
        merge_rule=RULES[origin["merge_rule"]],
        aid=_aid(campaign),
        guidelines=_guidelines_without_people(campaign),
        lines=list(number_of),
        annotators={
            pseudonym: own_links[name] for name, pseudonym in pseudonyms.items() if name in own_links
        },
        agreement=[AnnotatorAgreement(**row._asdict()) for row in link_agreement(unaided)],
        adjudicated=[number_of[pair.line] for pair in pairs if pair.adjudicated is not None],
        merged_by_rule=origin["pairs_merged_by_rule"],
        doubtful_included=sum(pair.doubtful for pair in pairs),
        # A revision leaves no such pair out: it keeps the old links.
        doubtful_left_out=0 if campaign.revises else origin["doubtful_pairs_left_out"],
        corrected=origin["corrected_pairs"],
        excluded=origin["excluded_pairs"],
        annotators_left_out=len({*work.without, *set_aside}),
    )


def _guidelines_without_people(campaign: Campaign) -> str:
    """Lines of the default guidelines name nobody, so “Mark a word” stays although a Mark took part."""
    names = [person.name for person in campaign.participants.all()]
    default = set(LinkSetup().guidelines(campaign).splitlines())
    runs = groupby(campaign.guidelines.splitlines(keepends=True), lambda line: line.rstrip() in default)
    return "".join(
        "".join(lines) if is_default else without_people("".join(lines), campaign.project, names)
        for is_default, lines in runs
    )


def _selection(campaign: Campaign) -> str:
    options = campaign.options
    if campaign.revises:
        return "The campaign revised an earlier gold set."
    if campaign.rows:
        return "A researcher chose the campaign's pairs, so they are no fair sample of their text."
    drawn = "in order" if options.selection == "first" else f"at random (seed {options.seed})"
    text = f" from a text of {campaign.corpus.pairs:,}" if campaign.corpus else ""
    sentences = [f"The campaign took up to {options.size:,} pairs {drawn}{text}, without repeats."]
    if options.min_words > 1 or options.max_words < MAX_WORDS:
        sentences.append(f"Their sources have from {options.min_words} to {options.max_words:,} tokens.")
    if campaign.settings.get("short_first"):
        sentences.append(f"Pairs with over {COMFORTABLE_WORDS} tokens on a side were taken last.")
    if campaign.record.amendments:
        sentences.append("The campaign was amended after it opened, so a researcher may have chosen some.")
    return " ".join(sentences)


def _aid(campaign: Campaign) -> str:
    if campaign.revises:
        return "the links of the revised set"
    if campaign.alignment:
        return "the links of an alignment that was being corrected"
    return f"links that the {chosen_aligner(campaign.settings).method} aligner suggested"
