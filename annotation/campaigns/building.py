"""A campaign's items, made once from its inputs. Nothing here is saved."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

from annotation.campaigns import planting
from annotation.campaigns.choosing import Choice, choose_rows, fitting_rows, share_of
from annotation.campaigns.models import Campaign, Entrant, Item, Kind, Purpose
from annotation.engine.schemes import Scheme
from annotation.engine.suggested_tags import suggest_tags
from annotation.kinds.errors.kind import FIELDS, sheet, touch
from translation.outputs.comparison import Comparison
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.tagging.lemmas import dictionary_lemma

SPARE_FACTOR = 3  # not every spare sentence is long enough to take a planted fault


class Texts(NamedTuple):
    """A test set and its outputs, in one tokenisation and casing."""

    source: Corpus
    reference: Callable[[int], list[str]]  # of a row: the first of its references that is not empty
    outputs: dict[Entrant, list[list[str]]]

    @classmethod
    def of(cls, campaign: Campaign, comparison: Comparison) -> "Texts":
        entrants = campaign.entrants.select_related("output")
        return cls(
            comparison.test_set.text.sides[0],
            lambda row: next(filter(None, comparison.references(row)), []),
            {entrant: comparison.tokens(entrant.output) for entrant in entrants if entrant.output},
        )


class Built(NamedTuple):
    items: list[Item]
    repeated: int


def link_items(campaign: Campaign, source: Corpus, target: Corpus) -> Built:
    options = campaign.options
    choice = choose_rows((source, target), campaign.rows, options, spare=0)
    test = share_of(choice.rows, options.test_share, options.seed, "test")
    items = [
        Item(
            **fields,
            source=source.sentence(fields["line"]),
            target=target.sentence(fields["line"]),
            split=Item.Split.TEST if fields["line"] in test else Item.Split.DEV,
        )
        for fields in _places(campaign, choice)
    ]
    return Built(
        [*items, *_with_purposes(campaign, _gold_items(campaign, items), len(items))], choice.repeated
    )


def output_items(campaign: Campaign, texts: Texts) -> Built:
    """The items of a campaign of judgments or of error tags."""
    options = campaign.options
    spare = SPARE_FACTOR * (options.practice + _checks_needed(campaign, options.size))
    choice = choose_rows((texts.source,), campaign.rows, options, spare)
    chance = random.Random(options.seed)
    make = _judgment_items if campaign.kind == Kind.JUDGMENTS else _error_items
    items = [item for fields in _places(campaign, choice) for item in make(texts, fields, chance)]
    known = _planted_items(campaign, texts, [*choice.spare, *reversed(choice.rows)], chance)
    items += _with_purposes(campaign, known, len(items))
    if campaign.kind == Kind.ERRORS and options.suggestions:
        _suggest_tags(campaign, items)
    return Built(items, choice.repeated)


def _places(campaign: Campaign, choice: Choice) -> Iterator[dict[str, Any]]:
    """The fields that every kind of item has."""
    options = campaign.options
    shared = share_of(choice.rows, options.overlap, options.seed, "shared")
    for row in choice.rows:
        wanted = options.people_per_item if row in shared else 1
        yield {"campaign": campaign, "line": row, "wanted": wanted, "vacancies": wanted}


def _output_item(texts: Texts, entrants: Sequence[Entrant], fields: dict[str, Any]) -> Item:
    row = fields["line"]
    return Item(
        **fields | dict(zip(("first", "second"), entrants, strict=False)),
        source=texts.source.sentence(row),
        target=texts.reference(row),
        outputs=[texts.outputs[entrant][row] for entrant in entrants],
    )


def _judgment_items(texts: Texts, fields: dict[str, Any], chance: random.Random) -> Iterator[Item]:
    pairs = list(combinations(texts.outputs, 2))
    for pair in chance.sample(pairs, len(pairs)):
        item = _output_item(texts, pair, fields)
        if item.outputs[0] == item.outputs[1]:
            item.identical, item.wanted, item.vacancies = True, 0, 0
        yield item


def _error_items(texts: Texts, fields: dict[str, Any], chance: random.Random) -> Iterator[Item]:
    """Systems are paired anew on each line, so that the one left over is not always the same."""
    entrants = chance.sample(list(texts.outputs), len(texts.outputs))
    for start in range(0, len(entrants), 2):
        yield _output_item(texts, sorted(entrants[start : start + 2], key=lambda entrant: entrant.pk), fields)


def _suggest_tags(campaign: Campaign, items: Sequence[Item]) -> None:
    """A check gets them too, or it would stand out, but none that points to its planted fault."""
    scheme = Scheme.from_record(campaign.scheme)
    lemma = partial(dictionary_lemma, language=campaign.target_language)

    def suggested(item: Item, output: int) -> list[dict[str, Any]]:
        planted = item.expected["outputs"][output]["tags"] if item.expected else []
        found = suggest_tags(item.outputs[output], item.target, scheme, lemma)
        tags = [{name: getattr(tag, name) for name in FIELDS} for tag in found]
        return [tag for tag in tags if not any(touch(tag, fault) for fault in planted)]

    for item in items:
        if item.wanted == 1 or item.purpose == Purpose.CHECK:
            item.suggestion = [suggested(item, output) for output in range(len(item.outputs))]


def _checks_needed(campaign: Campaign, items: int) -> int:
    return math.ceil(items * campaign.options.checks / 100)


def _with_purposes(campaign: Campaign, known: Iterator[Item], regular: int) -> list[Item]:
    """The first items with a known answer are for practice, and the next ones are checks."""
    practice, checks = campaign.options.practice, _checks_needed(campaign, regular)
    purposes = [Purpose.PRACTICE] * practice + [Purpose.CHECK] * checks
    items = []
    for purpose, item in zip(purposes, known, strict=False):
        item.purpose, item.wanted, item.vacancies = purpose, 0, 0
        items.append(item)
    if len(items) < practice + bool(checks):
        raise InputError(f"Only {len(items)} sentences can serve as practice and check items. Ask for fewer.")
    return items


def _gold_items(campaign: Campaign, regular: Sequence[Item]) -> Iterator[Item]:
    """Gold pairs that are not among the campaign's own, whose answers they would give away."""
    if campaign.gold is None:
        return
    text, links = campaign.gold.gold
    taken = {(*item.source, "\n", *item.target) for item in regular}
    rows = fitting_rows((text.source, text.target), (), campaign.options)
    for row in random.Random(campaign.options.seed).sample(rows, len(rows)):
        source, target = text.source.sentence(row), text.target.sentence(row)
        if (*source, "\n", *target) not in taken:
            expected = {"links": [list(link) for link in links.row(row)]}
            yield Item(campaign=campaign, line=row, source=source, target=target, expected=expected)


def _planted_items(
    campaign: Campaign, texts: Texts, rows: Sequence[int], chance: random.Random
) -> Iterator[Item]:
    """Items whose outputs belong to no system, since they are changed."""
    count = 0
    for row in rows:
        entrants = chance.sample(list(texts.outputs), min(2, len(texts.outputs)))
        item = _output_item(texts, entrants, {"campaign": campaign, "line": row})
        item.first = item.second = None
        if not all(map(planting.can_spoil, (item.target, *item.outputs))):
            continue
        if campaign.kind == Kind.JUDGMENTS:
            item.outputs[1] = planting.spoiled(item.outputs[0], chance)
            item.expected = {"verdict": "first"}
        else:
            strangers = [word for other in chance.choices(rows, k=2) for word in texts.reference(other)]
            _plant_errors(item, count < campaign.options.practice, strangers or item.target, chance)
        count += 1
        yield item


def _plant_errors(item: Item, practice: bool, strangers: Sequence[str], chance: random.Random) -> None:
    """Practice starts from the reference, so its one fault is the only one. A check hides in real output."""
    scheme = Scheme.from_record(item.campaign.scheme)
    categories, sheets = planting.claimed_faults(scheme), []
    for output, tokens in enumerate(item.outputs):
        fault = chance.choice(sorted(categories)) if practice else "extra"
        item.outputs[output], span = planting.plant(
            item.target if practice else tokens, fault, strangers, chance
        )
        sheets.append(sheet([{**span, "category": categories[fault], "severity": ""}]))
    item.expected = {"outputs": sheets}
