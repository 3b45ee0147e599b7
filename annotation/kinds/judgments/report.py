"""The results of a campaign of pairwise judgments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from django.db.models import Min, Q, QuerySet
from django.http import QueryDict

from annotation.campaigns.collected import Examples, Work, kept, key_of
from annotation.campaigns.models import Item
from annotation.engine.judgments import EQUAL, NO_JUDGE, VERDICTS, Judgments
from annotation.engine.ranking import sentences_with, summarize
from annotation.kinds.judgments import ledger
from translation.engine.analysis.differences import differing
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence


@kept
def columns_of(work: Work) -> Judgments:
    """The verdicts and repeats, and the ties between identical outputs. Sentences count from 1."""
    people = {pk: name for pk, name in work.people.items() if pk not in work.without}
    rows = ledger.task_rows(work)
    rows = rows.compress((rows["use"] != ledger.UNUSED) & np.isin(rows["participant"], list(people)))
    rows = np.concatenate([rows, _identical(work, rows["item"].max(initial=0))])
    judges = {NO_JUDGE: 0, **dict(sorted((name, pk) for pk, name in people.items()))}
    return Judgments(
        systems=list(work.systems.values()),
        judges=list(judges),
        sentence=rows["line"] + 1,
        judge=_places(rows["participant"], judges.values()),
        first=_places(rows["first"], work.systems),
        second=_places(rows["second"], work.systems),
        verdict=rows["verdict"],
        left=rows["left"],
        repeat=rows["use"] == ledger.REPEAT,
        identical=rows["participant"] == 0,
    ).turned()


def _places(values: Array, among: Iterable[int]) -> Array:
    keys = np.fromiter(among, np.int64)
    order = np.argsort(keys)
    return order[np.searchsorted(keys[order], values)]


def _identical(work: Work, last_judged: int) -> Array:
    """A ledger's row for each tie as far as the judges have come, so that unfinished work inflates none."""
    waiting = work.items.filter(identical=False, pk__gt=last_judged).aggregate(first=Min("pk"))["first"]
    reached = work.items.filter(pk__lt=waiting) if waiting else work.items
    found = reached.filter(identical=True).order_by().values_list("line", "systems")
    ties = [(line, *systems) for line, systems in found]
    rows = np.zeros(len(ties), ledger.ROW)
    rows[["line", "first", "second"]], rows["verdict"] = ties, EQUAL
    return rows


def summary(work: Work) -> dict[str, Any]:
    return vars(summarize(columns_of(work), work.campaign.record.groups))


def table(work: Work) -> Iterator[Sequence[object]]:
    yield (
        *("first system", "second system", "first better", "second better", "equal", "identical"),
        *("equal with identical", "first's share of wins", "95% low", "95% high", "sign test p"),
    )
    for wins in summary(work)["wins"]:
        yield (*wins[:7], *wins.split)


def sentences(work: Work, query: QueryDict) -> Examples:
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
    items = work.items.filter(Q(systems=[one, other]) | Q(systems=[other, one]))
    numbers = sentences_with(columns_of(work), *names, VERDICTS.get(verdict))
    lines = [number - 1 for number in numbers]
    return Examples(
        titles[verdict], lines, lambda page: _rows(work, items.filter(line__in=page).order_by("line"))
    )


def _rows(work: Work, items: QuerySet[Item]) -> list[dict[str, Any]]:
    tasks = defaultdict(list)
    for task in work.finished().filter(item__in=items).values("item", "participant", "answer", "comment"):
        tasks[task["item"]].append(task)
    return [_row(work, item, tasks[item.pk]) for item in items]


def _raw(sentence: Sentence) -> dict[str, Any]:
    """In the shape that the sentence browser gives raw text."""
    ranges = [(token.start, token.end) for token in sentence.tokens]
    return {"text": sentence.raw, "ranges": ranges, "cut": False}


def _row(work: Work, item: Item, tasks: list[Any]) -> dict[str, Any]:
    systems = {"first": work.systems[item.systems[0]], "second": work.systems[item.systems[1]]}
    outputs = [output.words for output in item.outputs]
    marks = differing(*outputs) if outputs else ()
    return {
        "line": item.line + 1,
        "source": item.source.words,
        "reference": item.target.words,
        "raw": {"source": _raw(item.source), "reference": _raw(item.target)},
        "outputs": [
            {"system": system, "tokens": output.words, "raw": _raw(output), "marked": marked}
            for system, output, marked in zip(systems.values(), item.outputs, marks, strict=False)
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
