"""A campaign's finished work as the engine counts it."""

from collections.abc import Iterator

from django.db.models import Min, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from pydantic_core import from_json

from annotation.campaigns.collected import AIDED, Work, kept
from annotation.campaigns.fields import token_count
from annotation.campaigns.models import Item, Purpose
from annotation.engine.schemes import Tag
from annotation.engine.tagging import Reading


@kept
def readings(work: Work) -> list[Reading]:
    """Each finished reading of an output. Lines count from 1.

    An output may stand in two items, beside one that was added later. A person's first reading of it counts,
    and so does its first adjudication.
    """
    return [reading for _, reading, is_first in _every_reading(work) if is_first]


def superseded(work: Work) -> set[tuple[int, str]]:
    """The task and system of each reading that gives way to one of the same output in another item."""
    if not work.campaign.record.amendments:
        return set()
    adjudicated = {(own.system, own.line) for own in readings(work) if own.adjudicated}
    return {
        (task, own.system)
        for task, own, is_first in _every_reading(work)
        if not is_first or (not own.adjudicated and (own.system, own.line) in adjudicated)
    }


def _every_reading(work: Work) -> Iterator[tuple[int, Reading, bool]]:
    """Each with its task's id, and whether it is the person's first of that output, or its first ruling."""
    tasks = work.finished(Purpose.ADJUDICATION)
    # The JSON comes as text, since pydantic's parser takes a third of the time of Django's.
    as_text = (Cast(column, TextField()) for column in ("answer", "item__outputs", "item__systems"))
    rows = tasks.values_list("pk", "participant", "purpose", AIDED, "item__line", *as_text)
    names, adjudication = work.systems, Purpose.ADJUDICATION.value
    seen, grown = set(), work.campaign.record.amendments > 0
    for task, person, purpose, aided, line, *texts in rows.iterator():
        answer, outputs, systems = map(from_json, texts)
        tagger, adjudicated = work.people[person], purpose == adjudication
        for system, output, sheet in zip(systems, outputs, answer["outputs"], strict=True):
            is_first = True
            if grown:
                key = system, line, None if adjudicated else person
                is_first = key not in seen
                seen.add(key)
            words, tags = token_count(output), tuple(map(Tag.from_record, sheet["tags"]))
            reading = Reading(
                names[system], line + 1, tagger, words, tags, adjudicated, aided, sheet.get("score")
            )
            yield task, reading, is_first


def domains(work: Work) -> dict[int, str]:
    """The domain of each line that has one. Lines count from 1."""
    one_for_each_line = work.items.order_by().values("line").annotate(first=Min("pk")).values("first")
    rows = Item.objects.filter(pk__in=one_for_each_line).values_list(
        "line", KeyTextTransform("domain", "source")
    )
    return {line + 1: str(domain) for line, domain in rows if domain}
