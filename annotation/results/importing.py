"""Other tools' files as closed campaigns, which have the same results as any other."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.db import transaction

from annotation.campaigns.models import Campaign, Entrant, Item, Participant, Task
from annotation.kinds.imports import AnsweredItem, Contents, Files
from annotation.kinds.table import kind_of
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.progress import advance, stage
from workbench.jobs import queue
from workbench.jobs.running import Run
from workbench.storage.database import insert_rows, refresh_statistics

FILE_KIND = "imported annotations"
MAX_PEOPLE = 5000
BATCH = 1000  # items in one transaction, during which SQLite makes other people's saves wait


def read_contents(campaign: Campaign, files: Files) -> Contents:
    """Read a file as the campaign's record says. One that names no format has its kind's first."""
    name, importers = campaign.record.file, kind_of(campaign).importers
    contents = importers[campaign.record.format or next(iter(importers))].read(campaign, files)
    if len(contents.people) > MAX_PEOPLE:
        raise InputError.at(name, None, f"it names over {MAX_PEOPLE:,} people", "Split it")
    return contents


def start_import(campaign: Campaign, files: Files, contents: Contents) -> Campaign:
    """Keep the files, and queue the job that writes its rows."""
    for field, value in contents.fields.items():
        setattr(campaign, field, value)
    facts = {**contents.counts(), "numbered_from": contents.numbered_from, "version": store.product_version()}
    campaign.record = campaign.record.model_copy(update=facts)
    with campaign.storing():
        texts = (np.frombuffer("\n".join(lines).encode(), np.uint8) for lines in files.values())
        arrays = {f"text{number or ''}": text for number, text in enumerate(texts)}
        store.save(campaign.folder / "file", FILE_KIND, {"names": list(files)}, arrays)
        return queue.start(campaign, "annotation.import_annotations", f"Import {campaign}")


def import_annotations(run: Run) -> None:
    campaign = run.result(Campaign)
    with stage("Reading the file", 0.1):
        record, arrays = store.load(campaign.folder / "file", FILE_KIND)
        texts = (text.tobytes().decode().split("\n") for text in arrays.values())
        contents = read_contents(
            campaign, dict(zip(record.get("names", [campaign.record.file]), texts, strict=True))
        )
    if not run.job.checkpoint:
        with run.checkpoint({"items": 0}):
            Entrant.objects.bulk_create(
                Entrant(campaign=campaign, number=number, name=name, output_id=contents.outputs.get(name))
                for number, name in enumerate(contents.systems)
            )
            Participant.objects.bulk_create(
                Participant(campaign=campaign, name=name) for name in contents.people
            )
    systems = dict(campaign.entrants.values_list("name", "number"))
    people = dict(campaign.participants.values_list("name", "pk"))
    with stage("Storing the answers", 0.9):
        for start in range(run.job.checkpoint["items"], len(contents.entries), BATCH):
            advance(start / len(contents.entries))
            with run.checkpoint({"items": start + BATCH}):
                _store(campaign, contents.entries[start : start + BATCH], systems, people)
    refresh_statistics(Item, Task)


def _store(
    campaign: Campaign, entries: Sequence[AnsweredItem], systems: Mapping[str, int], people: Mapping[str, int]
) -> None:
    items = [{"systems": [systems[name] for name in entry.systems], **entry.fields} for entry in entries]
    insert_rows(Item(campaign=campaign), items)
    tasks = []
    newest = list(campaign.items.reverse().values_list("pk", flat=True)[: len(entries)])
    for item, entry in zip(reversed(newest), entries, strict=True):
        turns: dict[str, int] = {}
        for person, answer in entry.answers:
            turns[person] = turn = turns.get(person, -1) + 1
            tasks.append({"item": item, "participant": people[person], "turn": turn, "answer": answer})
    insert_rows(Task(state=Task.State.DONE), tasks)


@transaction.atomic
def delete_import(campaign: Campaign) -> None:
    """An import is a copy of a file, and nobody can work on it here, so it may go."""
    if not campaign.imported:
        raise InputError(f"“{campaign}” holds work that was done here, so it cannot be deleted.")
    Task.objects.filter(item__campaign=campaign).only("pk").delete()
    Item.objects.filter(campaign=campaign).only("pk").delete()
    campaign.delete()
