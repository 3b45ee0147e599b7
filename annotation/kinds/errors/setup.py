"""The items of a campaign of error tags."""

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

from django import forms

from annotation.campaigns.building import Built
from annotation.campaigns.models import Campaign, Item, Purpose
from annotation.campaigns.planting import words_of
from annotation.campaigns.schemes import project_schemes, scheme_field
from annotation.engine.schemes import VILAR, Scheme
from annotation.engine.suggested_tags import suggest_tags
from annotation.kinds.content import shown_reference
from annotation.kinds.errors.answers import Mark, Sheet, TagAnswer
from annotation.kinds.errors.checks import claimed_faults, with_fault
from annotation.kinds.outputs import OutputSetup, Texts
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.core.tagging.lemmas import dictionary_lemma
from workbench.projects.models import Project

SIDE_BY_SIDE = 2  # outputs in an item


class ErrorSetup(OutputSetup):
    settings = ("suggestions", "show_reference")

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        return super().fields(project) | {"scheme": scheme_field(project, initial="vilar")}

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> Sequence[Output]:
        outputs, options = super().configure(campaign, values), campaign.options
        scheme = project_schemes(campaign.project)[values["scheme"]]
        if (options.practice or options.checks) and "extra" not in claimed_faults(scheme):
            raise InputError(
                'Practice and check items need a category with "automatic": "extra". Add one to the scheme.'
            )
        campaign.scheme = scheme.record
        return outputs

    def guidelines(self, campaign: Campaign) -> str:
        """Examples of error categories come only with the scheme that they are about."""
        names = (
            ["guidelines.md", "vilar_examples.md"] if campaign.scheme == VILAR.record else ["guidelines.md"]
        )
        return "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)

    def items_per_line(self, outputs: int) -> int:
        return outputs

    def items(self, texts: Texts, row: int, wanted: int, chance: random.Random) -> Iterator[Item]:
        """Systems are grouped anew on each line, so that the one left over is not always the same."""
        systems = chance.sample(texts.systems, len(texts.systems))
        for start in range(0, len(systems), SIDE_BY_SIDE):
            yield texts.item(row, sorted(systems[start : start + SIDE_BY_SIDE]), wanted)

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

    def build(self, campaign: Campaign) -> Built:
        """A check gets suggestions too, or it would stand out."""
        built = super().build(campaign)
        if campaign.options.suggestions:
            scheme = Scheme.from_record(campaign.scheme)
            for item in built.items:
                if item.wanted == 1 or item.purpose == Purpose.CHECK:
                    item.suggestion = [_suggested(item, place, scheme) for place in range(len(item.outputs))]
        return built


def _suggested(item: Item, output: int, scheme: Scheme) -> list[dict[str, Any]]:
    """None points to a planted fault, or stands on a reference that is hidden."""
    lemma = partial(dictionary_lemma, language=item.campaign.target_language)
    planted = TagAnswer.model_validate(item.expected).outputs[output].tags if item.expected else []
    found = suggest_tags(item.outputs[output].words, item.target.words, scheme, lemma)
    marks = [Mark(**tag._asdict()) for tag in found if tag.side == "output" or shown_reference(item)]
    return [mark.record() for mark in marks if not any(map(mark.touches, planted))]
