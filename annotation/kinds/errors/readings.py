"""A campaign's finished work as the engine counts it."""

from django.db.models import Min
from django.db.models.fields.json import KeyTextTransform

from annotation.campaigns.collected import AIDED, Work, kept
from annotation.campaigns.fields import as_stored, token_count
from annotation.campaigns.models import Item, Purpose
from annotation.engine.schemes import Tag
from annotation.engine.tagging import Reading


@kept
def readings(work: Work) -> list[Reading]:
    """Each finished reading of an output. Lines count from 1."""
    tasks = work.finished(Purpose.ADJUDICATION)
    rows = tasks.values_list(
        "participant", "purpose", AIDED, "answer", "item__line", as_stored("item__outputs"), "item__systems"
    )
    found = []
    for person, purpose, aided, answer, line, outputs, systems in rows.iterator():
        for system, output, sheet in zip(systems, outputs, answer["outputs"], strict=True):
            reading = Reading(
                system=work.systems[system],
                line=line + 1,
                tagger=work.people[person],
                words=token_count(output),
                tags=tuple(map(Tag.from_record, sheet["tags"])),
                adjudicated=purpose == Purpose.ADJUDICATION,
                aided=aided,
                score=sheet.get("score"),
            )
            found.append(reading)
    return found


def domains(work: Work) -> dict[int, str]:
    """The domain of each line that has one. Lines count from 1."""
    one_for_each_line = work.items.order_by().values("line").annotate(first=Min("pk")).values("first")
    rows = Item.objects.filter(pk__in=one_for_each_line).values_list(
        "line", KeyTextTransform("domain", "source")
    )
    return {line + 1: str(domain) for line, domain in rows if domain}
