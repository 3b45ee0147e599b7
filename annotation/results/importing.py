"""WMT ranking files and MQM files as closed campaigns, which have the same results as any other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction

from annotation.campaigns.models import Campaign, Entrant, Item, Kind, Participant, Task
from annotation.engine.groups import MAX_SYSTEMS, group_members, ungroup
from annotation.engine.judgments import VERDICTS, Judgments
from annotation.engine.mqm import Segment, read_mqm
from annotation.engine.schemes import Scheme
from annotation.engine.wmt import choose_languages, read_rankings
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.progress import advance, stage
from workbench.jobs import queue
from workbench.jobs.running import Run
from workbench.storage.database import insert_rows, refresh_statistics

FILE_KIND = "imported annotations"
MAX_PEOPLE = 5000
BATCH = 1000  # items in one transaction, during which SQLite makes other people's saves wait


class Entry(NamedTuple):
    """An item, and each person's answer to it."""

    systems: Sequence[str]
    fields: dict[str, Any]
    answers: Sequence[tuple[str, dict[str, Any]]]


@dataclass(frozen=True)
class Contents:
    entries: Sequence[Entry]
    fields: Mapping[str, Any]  # of the campaign
    numbered_from: int = 1  # the file's first sentence number, which an export gives back

    @property
    def systems(self) -> list[str]:
        return sorted({system for entry in self.entries for system in entry.systems})

    @property
    def people(self) -> list[str]:
        return sorted({person for entry in self.entries for person, _ in entry.answers})

    def counts(self) -> dict[str, int]:
        return {
            "sentences": len({entry.fields["line"] for entry in self.entries}),
            "answers": sum(len(entry.answers) for entry in self.entries),
            "people": len(self.people),
        }


def read_contents(campaign: Campaign, lines: Sequence[str]) -> Contents:
    """Read a file as the campaign's kind, scheme and record say."""
    name = campaign.record["file"]
    if campaign.kind == Kind.JUDGMENTS:
        contents = _rankings(lines, name, campaign.record["languages"], campaign.record["groups"])
    else:
        segments, scheme = read_mqm(lines, name, Scheme.from_record(campaign.scheme))
        contents = Contents(_ratings(segments), {"scheme": scheme.record})
        if len(contents.systems) > MAX_SYSTEMS:
            raise InputError.at(name, None, f"it names over {MAX_SYSTEMS} systems", "Split it")
    if len(contents.people) > MAX_PEOPLE:
        raise InputError.at(name, None, f"it names over {MAX_PEOPLE:,} people", "Split it")
    return contents


def _rankings(lines: Sequence[str], name: str, wanted: str, grouped: bool) -> Contents:
    rankings = read_rankings(lines, name)
    languages = choose_languages(rankings, wanted, name, "Name one as the language pair")
    rows = rankings[languages]
    columns = Judgments.from_rows(rows)
    ungroup(columns, group_members(columns) if grouped else {})  # refuses now what no page could show later
    first_number = min(1, *(row.sentence for row in rows))
    words = {verdict: {"verdict": word} for word, verdict in VERDICTS.items()}
    answers = defaultdict(list)
    for row in rows:
        systems, turn = (
            ((row.first, row.second), 1) if row.first < row.second else ((row.second, row.first), -1)
        )
        answers[row.sentence - first_number, systems].append((row.judge, words[turn * row.verdict]))
    entries = [Entry(systems, {"line": line}, given) for (line, systems), given in sorted(answers.items())]
    named = zip(("source_language", "target_language"), languages, strict=True)
    return Contents(entries, {field: language[:35] for field, language in named if language}, first_number)


def _ratings(segments: Sequence[Segment]) -> list[Entry]:
    """Lines are the file's `seg_id`, unless those restart in each document or are no numbers from 1."""
    keys = list(dict.fromkeys((segment.doc, segment.seg_id) for segment in segments))
    numbers = [int(seg_id) if seg_id.isdecimal() and len(seg_id) < 10 else 0 for _, seg_id in keys]
    usable = min(numbers) > 0 and len(set(numbers)) == len(keys)
    lines = dict(zip(keys, numbers if usable else range(1, len(keys) + 1), strict=True))
    return [
        Entry(
            [segment.system],
            {
                "line": lines[segment.doc, segment.seg_id] - 1,
                "source": segment.source.tokens,
                "outputs": [segment.output.tokens],
                "extra": {"names": segment[1:4], "source": segment.source.raw, "output": segment.output.raw},
            },
            [
                (
                    rater,
                    {
                        "outputs": [
                            {
                                "clean": not tags,
                                "tags": [{**tag._asdict(), "origin": "manual"} for tag in tags],
                            }
                        ]
                    },
                )
                for rater, tags in segment.ratings
            ],
        )
        for segment in segments
    ]


def start_import(campaign: Campaign, lines: Sequence[str], contents: Contents) -> Campaign:
    """Keep the file, and queue the job that writes its rows."""
    for field, value in contents.fields.items():
        setattr(campaign, field, value)
    campaign.record |= {
        **contents.counts(),
        "numbered_from": contents.numbered_from,
        "version": store.product_version(),
    }
    with campaign.storing():
        text = np.frombuffer("\n".join(lines).encode(), np.uint8)
        store.save(campaign.folder / "file", FILE_KIND, {}, {"text": text})
        return queue.start(campaign, "annotation.import_annotations", f"Import {campaign}")


def import_annotations(run: Run) -> None:
    campaign = run.result(Campaign)
    with stage("Reading the file", 0.1):
        text = store.load(campaign.folder / "file", FILE_KIND)[1]["text"].tobytes().decode()
        contents = read_contents(campaign, text.split("\n"))
    if not run.job.checkpoint:
        with run.checkpoint({"items": 0}):
            Entrant.objects.bulk_create(Entrant(campaign=campaign, name=name) for name in contents.systems)
            Participant.objects.bulk_create(
                Participant(campaign=campaign, name=name) for name in contents.people
            )
    systems = dict(campaign.entrants.values_list("name", "pk"))
    people = dict(campaign.participants.values_list("name", "pk"))
    with stage("Storing the answers", 0.9):
        for start in range(run.job.checkpoint["items"], len(contents.entries), BATCH):
            advance(start / len(contents.entries))
            with run.checkpoint({"items": start + BATCH}):
                _store(campaign, contents.entries[start : start + BATCH], systems, people)
    refresh_statistics(Item, Task)


def _store(
    campaign: Campaign, entries: Sequence[Entry], systems: Mapping[str, int], people: Mapping[str, int]
) -> None:
    items = [
        {**dict(zip(("first", "second"), map(systems.get, entry.systems), strict=False)), **entry.fields}
        for entry in entries
    ]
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
