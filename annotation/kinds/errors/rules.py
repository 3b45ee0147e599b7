"""What taggers and their adjudicators are shown, and what they may answer."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from annotation.campaigns.models import Campaign, Item, Task
from annotation.engine.schemes import Scheme
from annotation.kinds.answers import Answer, parse, require
from annotation.kinds.base import Adjudication, Feedback, Rules
from annotation.kinds.content import shown_reference, translations
from annotation.kinds.errors.answers import Mark, Sheet, TagAnswer
from annotation.kinds.errors.checks import finds
from workbench.core.sentences import Sentence


def sides_of(item: Item, output: int) -> dict[str, Sentence]:
    """The sentences on which an error of one output can be marked."""
    return {"output": item.outputs[output], "source": item.source, "reference": item.target}


def _sheets(stored: Answer) -> list[Sheet]:
    return TagAnswer.model_validate(stored).outputs


class ErrorRules(Rules):
    title = "Tag errors"
    editor = "errors"

    def blank(self, task: Task) -> Answer:
        return {"outputs": [Sheet().record() for _ in task.item.outputs]}

    def content(self, task: Task) -> dict[str, Any]:
        suggestions = task.suggestion or [[] for _ in task.item.outputs]
        return {**translations(task), "suggestions": task.as_seen(suggestions)}

    def editor_settings(self, campaign: Campaign) -> dict[str, Any]:
        scheme, fields = Scheme.from_record(campaign.scheme), ("path", "keys", "label", "help", "depth")
        groups = [
            [
                {name: getattr(category, name) for name in fields} | {"missing": category.side != "output"}
                for category in main.walk()
            ]
            for main in scheme.categories
        ]
        return {"scheme": {"groups": groups, "severities": list(scheme.severities)}}

    def shown(self, task: Task, answer: Answer) -> Answer:
        return {"outputs": task.as_seen(answer["outputs"])}

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        item, sent = task.item, parse(TagAnswer, answer).outputs
        require(len(sent) == len(item.outputs), f"`outputs` must have {len(item.outputs)} entries")
        scheme, records = Scheme.from_record(item.campaign.scheme), []
        for output, sheet in enumerate(task.as_stored(sent)):
            sides = sides_of(item, output) | {"reference": shown_reference(item)}
            require(not (sheet.clean and sheet.tags), "`clean` must be false if there are tags")
            require(sheet.clean or sheet.tags or not finished, "each output needs a tag, or “No errors”")
            tags = dict.fromkeys(_checked(mark, sides, scheme) for mark in sheet.tags)
            dismissed = dict.fromkeys(_checked(mark, sides, scheme) for mark in sheet.dismissed)
            sheet.tags, sheet.dismissed = list(tags), [mark for mark in dismissed if mark not in tags]
            suggested = task.suggestion[output] if task.suggestion else []
            records.append(sheet.record(frozenset(map(Mark.model_validate, suggested))))
        return {"outputs": records}

    def describe(self, task: Task, answer: Answer) -> list[str]:
        sheets, lines = task.as_seen(list(enumerate(_sheets(answer)))), []
        for place, (output, sheet) in zip(_place_names(len(sheets)), sheets, strict=True):
            lines += [f"{place}: no errors"] if sheet.clean else []
            for mark in sheet.tags:
                words = mark.tag().text(sides_of(task.item, output)[mark.side])
                name = f"{mark.category.replace('/', ' › ')} {mark.severity}".strip()
                lines.append(f"{place}: “\u2068{words}\u2069”, {name}")
        return lines

    def grade(self, task: Task, expected: Answer) -> Feedback:
        sheets = enumerate(zip(_sheets(expected), _sheets(task.answer), strict=True))
        passed = all(
            finds(given.tags, planted, sides_of(task.item, output))
            for output, (known, given) in sheets
            for planted in known.tags
        )
        return Feedback(passed, self.describe(task, expected))


class ErrorAdjudication(ErrorRules, Adjudication):
    """Starts from the tags that everyone gave. The other tags are offered, with who gave them."""

    title = "Adjudicate error tags"

    def blank(self, task: Task) -> Answer:
        return {"outputs": [sheet.record() for sheet in _agreed(_counted_answers(task.item))]}

    def content(self, task: Task) -> dict[str, Any]:
        taggers: list[dict[Mark, list[str]]] = [defaultdict(list) for _ in task.item.outputs]
        for original in task.item.counted_tasks():
            for names, sheet in zip(taggers, _sheets(original.answer), strict=True):
                for mark in sheet.tags:
                    names[mark].append(original.participant.name)
        offered = [
            [mark.record(by=", ".join(names[mark])) for mark in sorted(names, key=_in_reading_order)]
            for names in taggers
        ]
        return {**translations(task), "suggestions": task.as_seen(offered)}

    def claims(self, answer: Answer) -> frozenset[Hashable]:
        return frozenset((output, mark) for output, own in enumerate(_sheets(answer)) for mark in own.tags)

    def resumed(self, task: Task, answer: Answer, basis: Sequence[Answer]) -> Answer:
        answers = _counted_answers(task.item)
        if not (basis and answers):
            return self.blank(task)
        sheets = []
        for ruled, before, now in zip(_sheets(answer), _agreed(basis), _agreed(answers), strict=True):
            overruled = set(before.tags) - set(ruled.tags)
            agreed = [mark for mark in now.tags if mark not in overruled]
            chosen = [mark for mark in ruled.tags if mark not in before.tags and mark not in agreed]
            tags = agreed + chosen
            dismissed = [mark for mark in ruled.dismissed if mark not in tags]
            sheets.append(Sheet(clean=now.clean and not tags, tags=tags, dismissed=dismissed))
        return {"outputs": [sheet.record() for sheet in sheets]}


def _counted_answers(item: Item) -> list[Answer]:
    return [task.answer for task in item.counted_tasks()]


def _agreed(answers: Sequence[Answer]) -> list[Sheet]:
    """For each output, the tags that all these answers have."""
    return [
        Sheet(
            clean=not any(sheet.tags for sheet in sheets),
            tags=[mark for mark in sheets[0].tags if all(mark in sheet.tags for sheet in sheets)],
        )
        for sheets in zip(*map(_sheets, answers), strict=True)
    ]


def _in_reading_order(mark: Mark) -> tuple[str, int, int, str, str]:
    return mark.side, mark.start, mark.end, mark.category, mark.severity


def _place_names(outputs: int) -> Sequence[str]:
    few = {1: ["Translation"], 2: ["Left", "Right"]}
    return few.get(outputs) or [f"Translation {number}" for number in range(1, outputs + 1)]


def _checked(mark: Mark, sides: Mapping[str, Sentence], scheme: Scheme) -> Mark:
    """A range of code points that narrows nothing is dropped, so that equal marks compare equal."""
    sentence = sides[mark.side]
    require(mark.start < mark.end <= len(sentence), "a tag lies outside its sentence")
    require(mark.category in scheme.by_path, "a tag's category is not in the scheme")
    require(mark.severity in (scheme.severities or [""]), "a tag's severity is not in the scheme")
    on_output = scheme.by_path[mark.category].side == "output"
    place = "the output" if on_output else "the source or the reference"
    require(on_output == (mark.side == "output"), f"“{mark.category}” is marked on {place}")
    if mark.start_char is None and mark.end_char is None:
        return mark
    first, last = sentence[mark.start], sentence[mark.end - 1]
    start = first.start if mark.start_char is None else mark.start_char
    end = last.end if mark.end_char is None else mark.end_char
    if (start, end) == (first.start, last.end):
        return mark.model_copy(update={"start_char": None, "end_char": None})
    require(
        first.start <= start < first.end and last.start < end <= last.end and start < end,
        "a tag's characters must start in its first token and end in its last",
    )
    return mark.model_copy(update={"start_char": start, "end_char": end})
