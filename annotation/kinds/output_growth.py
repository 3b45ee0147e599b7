"""More lines and more outputs, for the kinds that judge outputs.

No item that somebody has had is changed, so no answer can move to another system. A later output must not
stand out. So it gets the campaign's form, lines that nobody has had are grouped anew with it, and on the
other lines it stands beside older outputs, in items that are scattered through the pool.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from django.db.models import Q

from annotation.campaigns import building
from annotation.campaigns.models import Campaign, Item, Purpose
from annotation.campaigns.passages import Passage, choose_passages, documents_by_row
from annotation.campaigns.settings import MAX_SENTENCES
from annotation.kinds.aids import Aids
from annotation.kinds.base import Growth
from annotation.kinds.outputs import MAX_ITEMS, MAX_OUTPUTS, OutputSetup, Texts, opened_on_tokens
from translation.engine.common_form import BlindForm
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core.errors import InputError

Screen = list[Item]  # the items of one passage and one group of systems, which are dealt together


@dataclass
class Stretch:
    """Lines that are judged together, with the items that the campaign has for them."""

    document: range | None
    rows: set[int] = field(default_factory=set)
    items: list[int] = field(default_factory=list)  # ids
    groups: dict[tuple[int, ...], int | None] = field(default_factory=dict)  # systems: their passage number
    wanted: int = 0  # stays 0 if all its outputs are identical
    added_rows: list[int] = field(default_factory=list)  # the rest of a document that was cut short

    @property
    def passage(self) -> Passage:
        return Passage(sorted([*self.rows, *self.added_rows]), self.document)


class OutputGrowth(Growth):
    def __init__(self, setup: OutputSetup) -> None:
        self.setup = setup

    def check(
        self, campaign: Campaign, sentences: int, among: Sequence[int], outputs: Sequence[Output]
    ) -> None:
        names = [*campaign.entrants.values_list("name", flat=True), *(output.name for output in outputs)]
        if len(names) > MAX_OUTPUTS:
            raise InputError(f"A campaign has at most {MAX_OUTPUTS} outputs.")
        if len(set(names)) < len(names) or campaign.entrants.filter(output__in=outputs).exists():
            raise InputError("Two of the outputs have one name, so results could not tell them apart.")
        for output in outputs:
            if output.ready:
                _require_same_form(campaign, output)
        if campaign.options.word_links or campaign.options.likely_errors:
            entered = [own.output for own in campaign.entrants.all() if own.output]
            Aids([*entered, *outputs])  # refuses outputs that are not linked
        stretches = _stretches(campaign)
        added = _more_passages(campaign, stretches, sentences, among)[0]
        lines = sum(len(passage.rows) for passage in (*added, *(own.passage for own in stretches)))
        if lines > MAX_SENTENCES or lines * self.setup.items_per_line(len(names)) > MAX_ITEMS:
            raise InputError(
                f"That makes over {MAX_SENTENCES:,} sentences or {MAX_ITEMS:,} items. Add fewer."
            )

    def plan(
        self, campaign: Campaign, sentences: int, among: Sequence[int], outputs: Sequence[Output]
    ) -> Callable[[], building.BuiltItems]:
        return _Plan(self.setup, campaign, sentences, among, outputs).built


class _Plan:
    """Nearly all items are made beforehand. `built` makes only those for lines that were dealt meanwhile."""

    def __init__(
        self,
        setup: OutputSetup,
        campaign: Campaign,
        sentences: int,
        among: Sequence[int],
        outputs: Sequence[Output],
    ) -> None:
        self.setup, self.campaign = setup, campaign
        self.chance = random.Random(f"{campaign.options.seed} {campaign.record.amendments}")
        self.stretches = _stretches(campaign)
        added, spare = _more_passages(campaign, self.stretches, sentences, among)
        rows = [row for own in (*added, *(own.passage for own in self.stretches)) for row in own.rows]
        self.texts = Texts(campaign, rows, fixed_form(campaign), outputs)
        self.joining = self.texts.systems[len(self.texts.systems) - len(outputs) :]

        waiting = self._waiting() if outputs else set()
        self.regrouped = {place: self._whole(self.stretches[place]) for place in sorted(waiting)}
        kept = [stretch for place, stretch in enumerate(self.stretches) if place not in waiting]
        self.rests = [screen for stretch in kept for screen in self._rest(stretch)]
        self.beside = [screen for stretch in kept for screen in self._beside(stretch)]
        wanted = building.people_wanted(campaign, [passage.rows[0] for passage in added])
        self.added = [
            self._screen(passage, passage.rows, systems, wanted[passage.rows[0]])
            for passage in added
            for systems in setup.groups(self.texts, self.chance)
        ]
        self.checks = self._more_checks([*spare, *reversed(added)])

    def built(self) -> building.BuiltItems:
        waiting = self._waiting() if self.regrouped else set()
        for place in sorted(self.regrouped.keys() - waiting):
            del self.regrouped[place]
            self.rests += self._rest(self.stretches[place])
            self.beside += self._beside(self.stretches[place])
        in_order = [*self.rests, *chain.from_iterable(self.regrouped.values()), *self.added]
        items = list(chain.from_iterable(_scattered(self.beside, in_order, self.chance)))
        replaced = [pk for place in self.regrouped for pk in self.stretches[place].items]
        return building.BuiltItems([*items, *self.checks], repeated=0, replaced=replaced)

    def _waiting(self) -> set[int]:
        """The places of the stretches that nobody has had. Ties that the judges have passed count as had."""
        dealt = building.chosen_items(self.campaign).filter(
            Q(tasks__isnull=False) | Q(copies__isnull=False) | Q(decisions__isnull=False)
        )
        had = set(dealt.values_list("pk", flat=True))
        latest = max(had, default=0)
        return {
            place
            for place, stretch in enumerate(self.stretches)
            if had.isdisjoint(stretch.items) and (stretch.wanted or stretch.items[0] > latest)
        }

    def _whole(self, stretch: Stretch) -> list[Screen]:
        return self._screens(stretch, self.setup.groups(self.texts, self.chance))

    def _beside(self, stretch: Stretch) -> list[Screen]:
        if not self.joining:
            return []
        size = max(map(len, stretch.groups))
        return self._screens(stretch, self.setup.joining_groups(self.texts, self.joining, size, self.chance))

    def _rest(self, stretch: Stretch) -> list[Screen]:
        """The added lines of a document join its items, so that they are shown with them."""
        screens = []
        for systems, number in stretch.groups.items() if stretch.added_rows else ():
            screens.append(self._screen(stretch.passage, stretch.added_rows, systems, self._wanted(stretch)))
            for item in screens[-1]:
                item.passage = number
        return screens

    def _screens(self, stretch: Stretch, groups: Sequence[Sequence[int]]) -> list[Screen]:
        passage = stretch.passage
        return [self._screen(passage, passage.rows, systems, self._wanted(stretch)) for systems in groups]

    def _wanted(self, stretch: Stretch) -> int:
        return stretch.wanted or building.people_wanted(self.campaign, [0])[0]

    def _screen(self, passage: Passage, rows: Sequence[int], systems: Sequence[int], wanted: int) -> Screen:
        items = self.texts.items(passage, rows, systems, wanted)
        for item in items:
            self.setup.settle(item)
        self.setup.suggest(self.texts, items)
        return items

    def _more_checks(self, passages: Sequence[Passage]) -> list[Item]:
        campaign = self.campaign
        if not self.setup.plants_checks(campaign):
            return []
        screens = [*self.rests, *self.beside, *self.added, *chain.from_iterable(self.regrouped.values())]
        replaced = sum(len(self.stretches[place].items) for place in self.regrouped)
        total = campaign.record.regular_items - replaced + sum(map(len, screens))
        used = set(campaign.items.exclude(purpose=Purpose.REGULAR).values_list("line", flat=True))
        unused = [passage for passage in passages if used.isdisjoint(passage.rows)]
        checks = building.more_checks(campaign, self.setup.planted(self.texts, unused, 0, self.chance), total)
        self.setup.suggest(self.texts, checks)
        return checks


def _scattered(screens: list[Screen], among: list[Screen], chance: random.Random) -> Iterator[Screen]:
    """Both lists as one. `among` keeps its order, and each of `screens` falls anywhere."""
    total = len(screens) + len(among)
    at, others = dict(zip(chance.sample(range(total), len(screens)), screens, strict=True)), iter(among)
    return (at[place] if place in at else next(others) for place in range(total))


def _stretches(campaign: Campaign) -> list[Stretch]:
    """In the pool's order."""
    assert campaign.corpus
    documents, starts = documents_by_row(campaign.corpus.text), building.first_lines(campaign)
    items = building.chosen_items(campaign)
    found: dict[int, Stretch] = {}
    for pk, line, number, systems, wanted in items.values_list("pk", "line", "passage", "systems", "wanted"):
        document = None if number is None else documents.get(line, range(line, line + 1))
        stretch = found.setdefault(starts.get(number, line), Stretch(document))
        stretch.rows.add(line)
        stretch.items.append(pk)
        stretch.groups[tuple(systems)] = number
        stretch.wanted = max(stretch.wanted, wanted)
    return list(found.values())


def _more_passages(
    campaign: Campaign, stretches: Sequence[Stretch], sentences: int, among: Sequence[int]
) -> tuple[list[Passage], list[Passage]]:
    """The passages to add, and spare ones. Lines of a document that has items go to its `added_rows`."""
    assert campaign.corpus
    in_documents = any(stretch.document for stretch in stretches)  # the set may have got documents since
    whole = campaign.options.documents and in_documents
    options = replace(campaign.options, size=MAX_SENTENCES, documents=whole)
    taken = {row for stretch in stretches for row in stretch.rows}
    free = [
        Passage(rows, passage.document if in_documents else None)
        for passage in choose_passages(campaign.corpus.text, among or campaign.rows, options, spare=0).chosen
        if (rows := [row for row in passage.rows if row not in taken])
    ]
    if sentences and not free:
        raise InputError(building.NOTHING_TO_ADD)
    begun = {stretch.document: stretch for stretch in stretches if whole and stretch.document}
    free.sort(key=lambda passage: passage.document not in begun)
    added, remaining = [], iter(free)
    while sentences > 0 and (passage := next(remaining, None)):
        sentences -= len(passage.rows)
        if passage.document in begun:
            begun[passage.document].added_rows = passage.rows
        else:
            added.append(passage)
    return added, list(remaining)


def fixed_form(campaign: Campaign) -> BlindForm:
    """The form in which a campaign's judges see text."""
    assert campaign.corpus and campaign.record.form
    stored = campaign.record.form
    if not opened_on_tokens(campaign):
        return BlindForm(**stored)
    return BlindForm(
        stored["language"],
        tokenized=True,
        lowercase=stored["lowercase"],
        respaced=False,
        version=campaign.corpus.tokeniser,
    )


def _require_same_form(campaign: Campaign, output: Output) -> None:
    """An output can lose capitals or spacing to look like the others. It cannot gain them."""
    assert campaign.corpus
    form, entered = fixed_form(campaign), [own.output for own in campaign.entrants.all() if own.output]
    needed = Comparison(campaign.corpus, []).for_judges([*entered, output]).form
    if needed.lowercase and not form.lowercase:
        difference = "it has no capitals, and the other outputs have been shown with theirs"
    elif needed.respaced and not (form.respaced or form.tokenized):
        difference = "its spacing differs, since only some of the outputs came tokenised"
    else:
        return
    raise InputError(
        f"Judges could tell “{output}” by its form: {difference}. "
        "Upload it in their form, or open a new campaign with all of them."
    )
