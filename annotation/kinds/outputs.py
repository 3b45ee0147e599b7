"""What the kinds that judge systems' outputs share: their form field, and the text of their items."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from django import forms

from annotation.campaigns import building, planting
from annotation.campaigns.choosing import choose_rows, fitting_rows, parse_lines
from annotation.campaigns.fields import NO_TEXT
from annotation.campaigns.models import Campaign, Item
from annotation.kinds.base import Setup
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.core.sentences import Sentence
from workbench.projects.models import Project

MAX_OUTPUTS = 20
MAX_ITEMS = 100_000
SPARE_FACTOR = 3  # not every spare sentence is long enough to take a planted fault


class OutputsField(forms.ModelMultipleChoiceField[Output]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, output: Output) -> str:
        return f"{output}, on {output.test_set}"


class Texts:
    """Some rows of a campaign's test set and outputs, in the one form that its judges see."""

    def __init__(self, campaign: Campaign, rows: Sequence[int]) -> None:
        assert campaign.corpus
        outputs = {own.number: own.output for own in campaign.entrants.select_related("output") if own.output}
        self.campaign, self.rows, self.systems = campaign, rows, list(outputs)
        self._outputs = outputs
        self._blind = Comparison(campaign.corpus).for_judges(outputs.values())
        self.form = self._blind.form
        self.source, self.reference, self.output = (
            cache(self._source),
            cache(self._reference),
            cache(self._output),
        )

    def _source(self, row: int) -> Sentence:
        return self._blind.source_sentence(row)

    def _reference(self, row: int) -> Sentence:
        """The first that is not empty."""
        return next(filter(None, self._blind.reference_sentences(row)), NO_TEXT)

    def _output(self, system: int, row: int) -> Sentence:
        return self._blind.sentence(self._outputs[system], row)

    def item(self, row: int, systems: Sequence[int], wanted: int = 0) -> Item:
        return Item(
            campaign=self.campaign,
            line=row,
            source=self.source(row),
            target=self.reference(row),
            systems=list(systems),
            outputs=[self.output(system, row) for system in systems],
            wanted=wanted,
            vacancies=wanted,
        )


class OutputSetup(Setup):
    """A campaign on several outputs of one test set."""

    fewest_outputs = 1

    @abstractmethod
    def items_per_line(self, outputs: int) -> int:
        """At most, with this many outputs."""

    @abstractmethod
    def items(self, texts: Texts, row: int, wanted: int, chance: random.Random) -> Iterator[Item]:
        """The regular items of a line that `wanted` people should see."""

    @abstractmethod
    def plant(self, item: Item, texts: Texts, practice: bool, chance: random.Random) -> None:
        """Put a fault in the outputs of a practice or check item, and set its `expected` answer."""

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        outputs = OutputsField(
            Output.objects.select_related("job", "test_set").order_by("test_set", "id"),
            required=False,
            help_text="Translations of one test set. Make or upload them on the Translation page",
        )
        return {"outputs": outputs}

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> Sequence[Output]:
        outputs = list(values["outputs"])
        if not self.fewest_outputs <= len(outputs) <= MAX_OUTPUTS:
            raise InputError(f"Choose from {self.fewest_outputs} to {MAX_OUTPUTS} outputs.")
        if len({output.test_set_id for output in outputs}) > 1:
            raise InputError("The outputs translate different test sets. Choose those of one.")
        if len({output.name for output in outputs}) < len(outputs):
            raise InputError("Two of the outputs have one name, so results could not tell them apart.")
        campaign.corpus = test_set = outputs[0].test_set
        if self.items_per_line(len(outputs)) * min(campaign.options.size, test_set.pairs) > MAX_ITEMS:
            raise InputError(f"That makes over {MAX_ITEMS:,} items. Choose fewer outputs or sentences.")
        campaign.rows = parse_lines(values["lines"], test_set.pairs)
        if test_set.ready:
            fitting_rows(test_set.text.sides[:1], campaign.rows, campaign.options)
        return outputs

    def build(self, campaign: Campaign) -> building.Built:
        assert campaign.corpus
        options = campaign.options
        spare = SPARE_FACTOR * (options.practice + building.checks_needed(campaign, options.size))
        choice = choose_rows(campaign.corpus.text.sides[:1], campaign.rows, options, spare)
        texts, chance = Texts(campaign, [*choice.rows, *choice.spare]), random.Random(options.seed)
        campaign.record.form = texts.form._asdict()
        note(texts.form.description)
        wanted = building.people_wanted(campaign, choice.rows)
        items = [item for row in choice.rows for item in self.items(texts, row, wanted[row], chance)]
        known = self._planted(texts, [*choice.spare, *reversed(choice.rows)], chance)
        items += building.practice_and_checks(campaign, known, len(items))
        return building.Built(items, choice.repeated)

    def _planted(self, texts: Texts, rows: Sequence[int], chance: random.Random) -> Iterator[Item]:
        """Items whose outputs belong to no system, since they are changed."""
        practice_left = texts.campaign.options.practice
        for row in rows:
            item = texts.item(row, chance.sample(texts.systems, min(2, len(texts.systems))))
            item.systems = []
            if all(map(planting.can_spoil, [*item.outputs, item.target] if item.target else item.outputs)):
                self.plant(item, texts, practice_left > 0, chance)
                practice_left -= 1
                yield item
