"""A campaign's finished work as the engine counts it."""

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
    tasks = work.finished(Purpose.ADJUDICATION)
    # The JSON comes as text, since pydantic's parser takes a third of the time of Django's.
    as_text = (Cast(column, TextField()) for column in ("answer", "item__outputs", "item__systems"))
    rows = tasks.values_list("participant", "purpose", AIDED, "item__line", *as_text)
    found, names, adjudication = [], work.systems, Purpose.ADJUDICATION.value
    seen, grown = set(), work.campaign.record.amendments > 0
    for person, purpose, aided, line, *texts in rows.iterator():
        answer, outputs, systems = map(from_json, texts)
        tagger, adjudicated = work.people[person], purpose == adjudication
        for system, output, sheet in zip(systems, outputs, answer["outputs"], strict=True):
            if grown:
                if (key := (system, line, None if adjudicated else person)) in seen:
                    continue
                seen.add(key)
            words, tags = token_count(output), tuple(map(Tag.from_record, sheet["tags"]))
            found.append(
                Reading(names[system], line + 1, tagger, words, tags, adjudicated, aided, sheet.get("score"))
            )
    return found


def domains(work: Work) -> dict[int, str]:
    """The domain of each line that has one. Lines count from 1."""
    one_for_each_line = work.items.order_by().values("line").annotate(first=Min("pk")).values("first")
    rows = Item.objects.filter(pk__in=one_for_each_line).values_list(
        "line", KeyTextTransform("domain", "source")
    )
    return {line + 1: str(domain) for line, domain in rows if domain}
