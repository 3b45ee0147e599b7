"""Error tags on one output, or on two side by side."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from annotation.campaigns.models import Item, Task
from annotation.engine.schemes import Scheme
from annotation.kinds.base import (
    Answer,
    Feedback,
    Rules,
    as_seen,
    is_index,
    listed,
    originals,
    require,
    translations,
)
from workbench.projects.models import Role

FIELDS = ("side", "start", "end", "category", "severity")
MAX_TAGS = 1000

Record = dict[str, Any]


def identity(tag: Record) -> tuple[Any, ...]:
    return tuple(tag[field] for field in FIELDS)


def sheet(tags: Iterable[Record] = (), clean: bool = False, dismissed: Iterable[Record] = ()) -> Record:
    """One output's part of an answer."""
    return {"clean": clean, "tags": list(tags), "dismissed": list(dismissed)}


def scheme_for_editor(scheme: Scheme) -> Record:
    fields = ("path", "keys", "label", "help", "depth")
    groups = [
        [
            {name: getattr(node, name) for name in fields} | {"missing": node.side != "output"}
            for node in main.walk()
        ]
        for main in scheme.categories
    ]
    return {"groups": groups, "severities": list(scheme.severities)}


class ErrorRules(Rules):
    title = "Tag errors"
    role = Role.JUDGE
    editor = "errors"

    def blank(self, task: Task) -> Answer:
        return {"outputs": [sheet() for _ in task.item.outputs]}

    def content(self, task: Task) -> dict[str, Any]:
        suggestions = task.suggestion or [[] for _ in task.item.outputs]
        return {**translations(task), "suggestions": as_seen(task, suggestions)}

    def shown(self, task: Task, answer: Answer) -> Answer:
        return {"outputs": as_seen(task, answer["outputs"])}

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        count = len(task.item.outputs)
        parts = as_seen(task, listed(answer, "outputs", count))
        require(len(parts) == count, f"`outputs` must have {count} entries")
        scheme = Scheme.from_record(task.item.campaign.scheme)
        sheets = [_read_sheet(task, scheme, output, part) for output, part in enumerate(parts)]
        whole = all(part["clean"] or part["tags"] for part in sheets)
        require(whole or not finished, "each output needs a tag, or “No errors”")
        return {"outputs": sheets}

    def describe(self, task: Task, answer: Answer) -> list[str]:
        places = as_seen(task, ("Left", "Right")) if len(answer["outputs"]) > 1 else ["Translation"]
        lines = []
        for output, (place, part) in enumerate(zip(places, answer["outputs"], strict=True)):
            lines += [f"{place}: no errors"] if part["clean"] else []
            for tag in part["tags"]:
                words = " ".join(_texts(task.item, output)[tag["side"]][tag["start"] : tag["end"]])
                name = f"{tag['category'].replace('/', ' › ')} {tag['severity']}".strip()
                lines.append(f"{place}: “\u2068{words}\u2069”, {name}")
        return sorted(lines, key=lambda line: line.startswith("Right"))

    def grade(self, task: Task, expected: Answer) -> Feedback:
        """Any tag that touches a planted error finds it: people may fairly name it otherwise."""
        found = [
            any(touch(planted, tag) for tag in given["tags"])
            for known, given in zip(expected["outputs"], task.answer["outputs"], strict=True)
            for planted in known["tags"]
        ]
        return Feedback(all(found), self.describe(task, expected))

    def differ(self, answers: Sequence[Answer]) -> bool:
        marks = [[set(map(identity, part["tags"])) for part in answer["outputs"]] for answer in answers]
        return any(other != marks[0] for other in marks)


class ErrorAdjudication(ErrorRules):
    """Starts from the tags that everyone gave. The other tags are offered, with who gave them."""

    title = "Adjudicate error tags"

    def blank(self, task: Task) -> Answer:
        people = len(originals(task.item))
        return {
            "outputs": [
                sheet(
                    (_record(tag) | {"origin": "manual"} for tag, by in votes.items() if len(by) == people),
                    not votes,
                )
                for votes in _votes(task.item)
            ]
        }

    def content(self, task: Task) -> dict[str, Any]:
        offered = [
            [_record(tag) | {"by": ", ".join(by)} for tag, by in sorted(votes.items())]
            for votes in _votes(task.item)
        ]
        return {**translations(task), "suggestions": as_seen(task, offered)}


def _record(values: Sequence[Any]) -> Record:
    return dict(zip(FIELDS, values, strict=True))


def _votes(item: Item) -> list[dict[tuple[Any, ...], list[str]]]:
    """For each output, the names of the people who gave each tag."""
    votes: list[dict[tuple[Any, ...], list[str]]] = [defaultdict(list) for _ in item.outputs]
    for task in originals(item):
        for names, part in zip(votes, task.answer["outputs"], strict=True):
            for tag in part["tags"]:
                names[identity(tag)].append(task.participant.name)
    return votes


def _texts(item: Item, output: int) -> dict[str, list[str]]:
    return {"output": item.outputs[output], "source": item.source, "reference": item.target}


def touch(one: Record, other: Record) -> bool:
    """Two marks of missing words, one on the source and one on the reference, cannot be told apart."""
    if one["side"] != other["side"]:
        return "output" not in (one["side"], other["side"])
    return one["start"] < other["end"] and other["start"] < one["end"]


def _read_sheet(task: Task, scheme: Scheme, output: int, part: Any) -> Record:
    texts = _texts(task.item, output)
    tags, dismissed = (
        dict.fromkeys(_read_tag(tag, texts, scheme) for tag in listed(part, name, MAX_TAGS))
        for name in ("tags", "dismissed")
    )
    clean = part.get("clean", False)
    require(
        type(clean) is bool and not (clean and tags), "`clean` is true or false, and false if there are tags"
    )
    suggested = set(map(identity, task.suggestion[output])) if task.suggestion else set()
    records = [_record(tag) | {"origin": "suggested" if tag in suggested else "manual"} for tag in tags]
    return sheet(records, clean, (_record(tag) for tag in dismissed if tag not in tags))


def _read_tag(tag: Any, texts: dict[str, list[str]], scheme: Scheme) -> tuple[Any, ...]:
    require(isinstance(tag, dict), f"a tag is an object with {', '.join(FIELDS)}")
    side, start, end, category, severity = (tag.get(field, "") for field in FIELDS)
    require(side in (*texts,), "a tag's side is output, source or reference")
    count = len(texts[side])
    require(
        is_index(start, count) and is_index(end, count + 1) and start < end, "a tag lies outside its sentence"
    )
    require(category in (*scheme.by_path,), "a tag's category is not in the scheme")
    require(severity in (*(scheme.severities or [""]),), "a tag's severity is not in the scheme")
    on_output = scheme.by_path[category].side == "output"
    place = "the output" if on_output else "the source or the reference"
    require(on_output == (side == "output"), f"“{category}” is marked on {place}")
    return side, start, end, category, severity
