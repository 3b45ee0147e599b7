"""The items of a campaign of error tags."""

import math
import random
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from django import forms

from annotation.campaigns.models import Campaign, Item, Purpose
from annotation.campaigns.planting import words_of
from annotation.campaigns.schemes import project_schemes, scheme_field
from annotation.engine.schemes import Scheme
from annotation.engine.suggested_tags import finding_tag, suggest_tags
from annotation.kinds.errors.answers import Mark, Sheet, TagAnswer
from annotation.kinds.errors.checks import claimed_faults, with_fault
from annotation.kinds.errors.guidelines import default_guidelines
from annotation.kinds.item_text import shown_reference
from annotation.kinds.outputs import OutputSetup, Texts
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.core.tagging.lemmas import dictionary_lemma
from workbench.projects.models import Project


class ErrorSetup(OutputSetup):
    settings = ("suggestions", "likely_errors", "word_links", "show_reference", "side_by_side", "documents")

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        explained = (
            "Under Vilar's and MQM, judges give each error a category. Under ESA they mark errors and score "
            "from 0 to 100. Under direct assessment they only score"
        )
        return super().fields(project) | {"scheme": scheme_field(project, "vilar", explained)}

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> Sequence[Output]:
        outputs, options = super().configure(campaign, values), campaign.options
        scheme = project_schemes(campaign.project)[values["scheme"]]
        planted = options.practice or (options.checks and not scheme.scale)
        if planted and not scheme.has_spans:
            raise InputError("Practice shows where the errors are, which a scale alone cannot. Ask for none.")
        if planted and "extra" not in claimed_faults(scheme):
            raise InputError(
                'Practice and check items need a category with "automatic": "extra". Add one to the scheme.'
            )
        if options.likely_errors:
            if not scheme.has_spans:
                raise InputError("Likely errors are suggested as tags, and a scale alone has none.")
            campaign.settings["suggestions"] = True
        campaign.scheme = scheme.record
        if values["show_reference"] is None:
            campaign.settings["show_reference"] = scheme.show_reference
        return outputs

    def guidelines(self, campaign: Campaign) -> str:
        return default_guidelines(Scheme.from_record(campaign.scheme), campaign.options.show_reference)

    def items_per_line(self, outputs: int) -> int:
        return outputs

    def groups(self, texts: Texts, chance: random.Random) -> list[Sequence[int]]:
        """As even in size as can be, and drawn anew for each passage, so that no system has fixed company."""
        systems = chance.sample(texts.systems, len(texts.systems))
        count = math.ceil(len(systems) / self.group_size(texts))
        return [sorted(systems[start::count]) for start in range(count)]

    def joining_groups(
        self, texts: Texts, joining: Sequence[int], size: int, chance: random.Random
    ) -> list[Sequence[int]]:
        """Older systems fill each group up to the size that judges are used to."""
        later, older = chance.sample(joining, len(joining)), sorted(set(texts.systems) - set(joining))
        count = math.ceil(len(later) / max(1, size - 1))
        groups = (later[start::count] for start in range(count))
        return [sorted(group + chance.sample(older, size - len(group))) for group in groups]

    def plants_checks(self, campaign: Campaign) -> bool:
        return Scheme.from_record(campaign.scheme).scale is None

    def plant(self, item: Item, texts: Texts, practice: bool, chance: random.Random) -> None:
        """Practice starts from the reference, so it has no other fault. A check hides in real output."""
        categories, sheets = claimed_faults(Scheme.from_record(item.campaign.scheme)), []
        rows = chance.choices(texts.rows, k=2)
        others = [texts.reference(row) or texts.output(texts.systems[0], row) for row in rows]
        strangers = [word for other in others for word in words_of(other)] or words_of(item.outputs[0])
        from_reference = practice and len(item.target) > 0
        for place, output in enumerate(item.outputs):
            fault = chance.choice(sorted(categories)) if from_reference else "extra"
            intact = item.target if from_reference else output
            item.outputs[place], mark = with_fault(intact, fault, categories[fault], strangers, chance)
            sheets.append(Sheet(tags=[mark]).record())
        item.expected = {"outputs": sheets}

    def suggest(self, texts: Texts, items: Sequence[Item]) -> None:
        """A check gets suggestions too, or it would stand out."""
        super().suggest(texts, items)
        if texts.campaign.options.suggestions:
            scheme = Scheme.from_record(texts.campaign.scheme)
            for item in items:
                if item.wanted == 1 or item.purpose == Purpose.CHECK:
                    places = range(len(item.outputs))
                    item.suggestion = [_suggested(texts, item, place, scheme) for place in places]


def _suggested(texts: Texts, item: Item, output: int, scheme: Scheme) -> list[dict[str, Any]]:
    """None points to a planted fault, or stands on a reference that is hidden."""
    planted = TagAnswer.model_validate(item.expected).outputs[output].tags if item.expected else []
    origin = {}
    if texts.campaign.options.likely_errors:
        found = list(dict.fromkeys(finding_tag(*own, scheme) for own in texts.aids.findings(item, output)))
        origin = {"by": texts.aids.method}
    else:
        lemma = partial(dictionary_lemma, language=item.campaign.target_language)
        found = suggest_tags(item.outputs[output].words, item.target.words, scheme, lemma)
    marks = [Mark(**tag._asdict()) for tag in found if tag.side != "reference" or shown_reference(item)]
    return [mark.record(**origin) for mark in marks if not any(map(mark.touches, planted))]
