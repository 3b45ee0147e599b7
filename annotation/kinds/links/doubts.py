"""The finished links that an aligner finds least likely, once the campaign's other pairs have taught it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db import transaction

from alignment.engine.links import Gold
from alignment.engine.methods import align
from annotation.campaigns.collected import Examples, Work
from annotation.campaigns.models import Campaign
from annotation.engine.pairs import merged_links
from annotation.kinds.links.report import finished_pairs, pairs_and_items, text_of
from annotation.kinds.links.teaching import aligner_fields, chosen_aligner, untaught_model
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.jobs import queue
from workbench.jobs.models import Job
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT

KEPT_DOUBTS = 500
LEAST_CONFIDENCE = 0.001  # the lowest threshold that an aligner takes; a link below it counts as 0
DOUBTED_BELOW = 0.3


class Doubt(NamedTuple):
    """A Sure link, as the campaign's `doubts` hold it."""

    confidence: float
    rival: float  # the aligner's confidence in its own best link for either word
    line: int  # from 1
    text_version: int
    source: int
    target: int


def find_doubts(campaign: Campaign, arguments: Mapping[str, Any]) -> list[Doubt]:
    """Each pair is judged by an aligner that has not learned it, or it would believe every slip.

    Many links get no confidence at all. Of those, first come the ones whose words surely belong elsewhere.
    """
    pairs, items = pairs_and_items(Work(campaign))
    own = [items[pair.item] for pair in pairs]
    gold = Gold(text_of(own), merged_links(pairs, "majority"))
    aligner = chosen_aligner(arguments, threshold=LEAST_CONFIDENCE)
    believed = align(gold.text.select([0]), aligner, gold, model=untaught_model(campaign, aligner)).held_out
    assert believed is not None and believed.confidence is not None
    doubts = []
    for row, item in enumerate(own):
        cells = [link[:2] for link in believed.row(row)]
        span = slice(believed.offsets[row], believed.offsets[row + 1])
        confidences = dict(zip(cells, believed.confidence[span].tolist(), strict=True))
        linked = {link[:2] for link in gold.links.row(row)}
        for source, target, sure in gold.links.row(row) if gold.text.alignable[row] else ():
            if sure and (confidence := confidences.get((source, target), 0.0)) < DOUBTED_BELOW:
                rivals = (
                    value
                    for (i, j), value in confidences.items()
                    if (i == source or j == target) and (i, j) not in linked
                )
                rival = max(rivals, default=0.0)
                doubts.append(Doubt(confidence, rival, item.line_number, item.text_version, source, target))
    note(f"Of the Sure links in {len(pairs):,} finished pairs, {aligner.method} doubts {len(doubts):,}.")
    return sorted(doubts, key=lambda doubt: (round(doubt.confidence, 2), -doubt.rival))[:KEPT_DOUBTS]


def doubted_links(work: Work) -> Examples:
    """Those of the stored doubts whose links are still there, on the same tokens."""
    pairs, items = pairs_and_items(work) if work.campaign.doubts else ([], {})
    pair_on, rows = {pair.line: pair for pair in pairs}, []
    for doubt in map(Doubt._make, work.campaign.doubts):
        pair = pair_on.get(doubt.line)
        if not pair or (item := items[pair.item]).text_version != doubt.text_version:
            continue
        if (doubt.source, doubt.target, True) in pair.merged("majority"):
            place = {
                "item": item.pk,
                "line": doubt.line,
                "part": pair.split,
                "cell": (doubt.source, doubt.target),
            }
            text = {"source": item.source.words, "target": item.target.words}
            words = item.source[doubt.source].text, item.target[doubt.target].text
            rows.append({**place, **text, "words": words, "confidence": doubt.confidence})
    return Examples("Links that the aligner doubts", range(len(rows)), lambda page: [rows[at] for at in page])


class DoubtsForm(ProjectForm):
    intro = "Have an aligner learn the finished pairs, and list the Sure links that it finds least likely."

    def __init__(self, *args: Any, campaign: Campaign = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.campaign = campaign
        self.fields |= aligner_fields("Aligner")
        if campaign:
            used = campaign.doubting.arguments if campaign.doubting else campaign.settings
            for name, field in self.fields.items():
                field.initial = used.get(name) or field.initial

    @transaction.atomic
    def save(self) -> Job:
        campaign = Campaign.objects.select_for_update().get(pk=self.campaign.pk)
        if campaign.doubting and campaign.doubting.active:
            return campaign.doubting
        if not finished_pairs(Work(campaign)):
            raise InputError("No pair is finished yet, so there are no links to doubt.")
        campaign.doubting = queue.enqueue(
            campaign.project,
            "annotation.find_doubts",
            f"Find doubtful links in “{campaign}”",
            arguments={"id": campaign.pk, **self.cleaned_data},
            result_url=campaign.get_absolute_url(),
        )
        campaign.save(update_fields=["doubting"])
        return campaign.doubting
