"""What the kinds that judge systems' outputs share: their form field, and the text of their items."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import count, dropwhile
from typing import Any

from django import forms

from annotation.campaigns import building, planting
from annotation.campaigns.choosing import fitting_rows, parse_lines
from annotation.campaigns.fields import NO_TEXT, to_stored
from annotation.campaigns.models import Campaign, Item
from annotation.campaigns.passages import Passage, choose_passages
from annotation.kinds.aids import Aids
from annotation.kinds.base import Setup
from translation.engine.common_form import BlindForm
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.core.sentences import Sentence
from workbench.projects.models import Project

MAX_OUTPUTS = 20
MAX_ITEMS = 100_000
SPARE_FACTOR = 3  # not every spare sentence is long enough to take a planted fault
CHECK_LINES = 5  # a check looks like a document of at most this many lines


class OutputsField(forms.ModelMultipleChoiceField[Output]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, output: Output) -> str:
        return f"{output}, on {output.test_set}"


def opened_on_tokens(campaign: Campaign) -> bool:
    """Whether version 0.1.0 opened it. That showed only tokens, and stored the form in which it scored."""
    return campaign.record.form is not None and "respaced" not in campaign.record.form


class Texts:
    """Some rows of a campaign's test set and outputs, in the one form that its judges see."""

    def __init__(
        self,
        campaign: Campaign,
        rows: Sequence[int],
        form: BlindForm | None = None,
        joining: Sequence[Output] = (),
    ) -> None:
        """A campaign that grows gives its `form`, and the outputs that are `joining` it.

        Its new passages then get numbers below zero, which are settled when they are stored.
        """
        assert campaign.corpus
        outputs = {own.number: own.output for own in campaign.entrants.select_related("output") if own.output}
        outputs |= enumerate(joining, len(outputs))
        self.campaign, self.rows, self.systems = campaign, rows, list(outputs)
        self._outputs = outputs
        self._blind = Comparison(campaign.corpus).for_judges(outputs.values(), form)
        self.form = self._blind.form
        self._passage_numbers = count(-1, -1) if form else count()
        self.source, self.reference, self.output = (
            cache(self._source),
            cache(self._reference),
            cache(self._output),
        )

    @cached_property
    def aids(self) -> Aids:
        return Aids([self._outputs[system] for system in sorted(self._outputs)])

    def _source(self, row: int) -> Sentence:
        source = self._blind.source_sentence(row)
        return Sentence.from_tokens(source.words) if opened_on_tokens(self.campaign) else source

    def _reference(self, row: int) -> Sentence:
        """The first that is not empty."""
        return next(filter(None, self._blind.reference_sentences(row)), NO_TEXT)

    def _output(self, system: int, row: int) -> Sentence:
        return self._blind.sentence(self._outputs[system], row)

    def items(
        self, passage: Passage, rows: Sequence[int], systems: Sequence[int], wanted: int = 0
    ) -> list[Item]:
        """An item for each of these rows of a passage. They are dealt together."""
        number = next(self._passage_numbers) if passage.document else None
        return [
            Item(
                campaign=self.campaign,
                line=row,
                source=self.source(row),
                target=self.reference(row),
                systems=list(systems),
                outputs=[self.output(system, row) for system in systems],
                passage=number,
                context=[self._context(near, systems) for near in passage.context_of(row)] or None,
                wanted=wanted,
                vacancies=wanted,
            )
            for row in rows
        ]

    def _context(self, row: int, systems: Sequence[int]) -> list[object]:
        sentences = [self.source(row), *(self.output(system, row) for system in systems)]
        return [row, *map(to_stored, sentences)]


class OutputSetup(Setup):
    """A campaign on several outputs of one test set."""

    fewest_outputs = 1

    @abstractmethod
    def items_per_line(self, outputs: int) -> int:
        """At most, with this many outputs."""

    @abstractmethod
    def groups(self, texts: Texts, chance: random.Random) -> list[Sequence[int]]:
        """The systems that stand side by side, for each time that a passage is shown."""

    def joining_groups(
        self, texts: Texts, joining: Sequence[int], size: int, chance: random.Random
    ) -> list[Sequence[int]]:
        """The groups to add for later systems, on a passage that has been shown in groups of `size`."""
        return [group for group in self.groups(texts, chance) if not set(group).isdisjoint(joining)]

    def suggest(self, texts: Texts, items: Sequence[Item]) -> None:
        """Give new items the links and suggestions that the campaign asks for. Checks get them too."""
        if texts.campaign.options.word_links:
            for item in items:
                item.links = texts.aids.links(item)

    def plants_checks(self, campaign: Campaign) -> bool:
        """Whether checks are made beforehand, and not as copies for each person."""
        return True

    def group_size(self, texts: Texts) -> int:
        """How many systems stand side by side at most."""
        return min(texts.campaign.options.side_by_side, len(texts.systems))

    def settle(self, item: Item) -> None:
        """Take a regular item out of the pool, if its answer is known without a judge."""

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
        if campaign.options.word_links or campaign.options.likely_errors:
            Aids(outputs)  # refuses outputs that are not linked
        campaign.rows = parse_lines(values["lines"], test_set.pairs)
        if test_set.ready:
            fitting_rows(test_set.text.sides[:1], campaign.rows, campaign.options)
        return outputs

    def build(self, campaign: Campaign) -> building.BuiltItems:
        assert campaign.corpus
        options = campaign.options
        spare = SPARE_FACTOR * (options.practice + building.checks_needed(campaign, options.size))
        passages = choose_passages(campaign.corpus.text, campaign.rows, options, spare)
        rows = [row for passage in (*passages.chosen, *passages.spare) for row in passage.rows]
        texts, chance = Texts(campaign, rows), random.Random(options.seed)
        campaign.record.form = texts.form._asdict()
        note(texts.form.description)
        wanted = building.people_wanted(campaign, [passage.rows[0] for passage in passages.chosen])
        items = [
            item
            for passage in passages.chosen
            for systems in self.groups(texts, chance)
            for item in texts.items(passage, passage.rows, systems, wanted[passage.rows[0]])
        ]
        for item in items:
            self.settle(item)
        known = self.planted(texts, [*passages.spare, *reversed(passages.chosen)], options.practice, chance)
        items += building.practice_and_checks(
            campaign, known, len(items) if self.plants_checks(campaign) else 0
        )
        self.suggest(texts, items)
        return building.BuiltItems(items, passages.repeated)

    def planted(
        self, texts: Texts, passages: Sequence[Passage], practice: int, chance: random.Random
    ) -> Iterator[Item]:
        """Items whose outputs belong to no system, since they are changed. Those for practice come first.

        A check keeps its later lines that are too short for a fault, or their absence would give it away.
        """
        practice_left = practice
        for passage in passages:
            systems = chance.sample(texts.systems, self.group_size(texts))
            items = texts.items(passage, passage.rows[:CHECK_LINES], systems)
            items = list(dropwhile(lambda item: not _can_spoil(item), items))
            if practice_left:
                items = list(filter(_can_spoil, items))[:practice_left]
            for item in items:
                item.systems = []
                if _can_spoil(item):
                    self.plant(item, texts, practice_left > 0, chance)
                yield item
            practice_left = max(0, practice_left - len(items))


def _can_spoil(item: Item) -> bool:
    return all(map(planting.can_spoil, [*item.outputs, item.target] if item.target else item.outputs))
