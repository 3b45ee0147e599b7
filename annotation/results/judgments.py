"""The results of a campaign of pairwise judgments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.db.models.fields.json import KT
from django.http import QueryDict

from annotation.engine.judgments import EQUAL, NO_JUDGE, VERDICTS, Judgment, Judgments
from annotation.engine.ranking import sentences_with, summarize
from annotation.models import Item, Purpose
from annotation.results.work import Sentences, Work, kept, key_of
from translation.engine.analysis.differences import differing
from workbench.core.errors import InputError


def judgments(work: Work) -> list[Judgment]:
    """The verdicts and repeats, and the ties between identical outputs. Sentences count from 1."""
    people, systems = work.people, work.systems
    tasks = work.finished(Purpose.REPEAT).order_by()
    columns = (
        "item__line",
        "participant",
        "item__first",
        "item__second",
        KT("answer__verdict"),
        "flipped",
        "purpose",
    )
    repeat = Purpose.REPEAT.value
    judged = [
        Judgment(
            line + 1,
            people[person],
            systems[first],
            systems[second],
            VERDICTS[verdict],
            flipped,
            why == repeat,
        )
        for line, person, first, second, verdict, flipped, why in tasks.values_list(*columns)
    ]
    identical = _reached(work).filter(identical=True).values_list("line", "first", "second")
    return judged + [
        Judgment(line + 1, NO_JUDGE, systems[first], systems[second], EQUAL)
        for line, first, second in identical
    ]


def _reached(work: Work) -> QuerySet[Item]:
    """The items as far as the judges have come, so that unfinished work does not inflate the ties."""
    last = work.finished().aggregate(last=Max("item", default=0))["last"]
    waiting = work.items.filter(identical=False, pk__gt=last).values_list("pk", flat=True).first()
    return work.items.filter(pk__lt=waiting) if waiting else work.items


@kept
def columns_of(work: Work) -> Judgments:
    return Judgments.from_rows(judgments(work), list(work.systems.values()))


def summary(work: Work) -> dict[str, Any]:
    return vars(summarize(columns_of(work), work.campaign.record.get("groups", False)))


def table(work: Work) -> Iterator[Sequence[object]]:
    yield (
        *("first system", "second system", "first better", "second better", "equal", "identical"),
        *("equal with identical", "first's share of wins", "95% low", "95% high", "sign test p"),
    )
    for wins in summary(work)["wins"]:
        yield (*wins[:7], *wins.split)


def sentences(work: Work, query: QueryDict) -> Sentences:
    """The sentences in one cell of the preference table."""
    names = query.get("first", ""), query.get("second", "")
    one, other = (key_of(work.systems, name, "system") for name in names)
    titles = {
        "first": f"{names[0]} is better than {names[1]}",
        "second": f"{names[1]} is better than {names[0]}",
        "equal": f"{names[0]} and {names[1]} are judged equal",
        "identical": f"{names[0]} and {names[1]} are identical",
    }
    if (verdict := query.get("verdict", "")) not in titles:
        raise InputError(f"The verdict must be one of {', '.join(titles)}.")
    items = work.items.filter(Q(first=one, second=other) | Q(first=other, second=one))
    numbers = sentences_with(columns_of(work), *names, VERDICTS.get(verdict))
    lines = [number - 1 for number in numbers]
    return Sentences(
        titles[verdict], lines, lambda page: _rows(work, items.filter(line__in=page).order_by("line"))
    )


def _rows(work: Work, items: Any) -> list[dict[str, Any]]:
    tasks = defaultdict(list)
    for task in work.finished().filter(item__in=items).values("item", "participant", "answer", "comment"):
        tasks[task["item"]].append(task)
    return [_row(work, item, tasks[item.pk]) for item in items]


def _row(work: Work, item: Item, tasks: list[Any]) -> dict[str, Any]:
    systems = {"first": work.systems[item.first_id or 0], "second": work.systems[item.second_id or 0]}
    marks = differing(*item.outputs) if item.outputs else ()
    return {
        "line": item.line + 1,
        "source": item.source,
        "reference": item.target,
        "outputs": [
            {"system": system, "tokens": tokens, "marked": marked}
            for system, tokens, marked in zip(systems.values(), item.outputs, marks, strict=False)
        ],
        "verdicts": [
            {
                "judge": work.people[task["participant"]],
                "better": systems.get(task["answer"]["verdict"]),
                "comment": task["comment"],
            }
            for task in tasks
        ],
    }
