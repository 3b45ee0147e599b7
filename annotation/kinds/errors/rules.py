"""What taggers and their adjudicators are shown, and what they may answer."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import Any

from annotation.campaigns.fields import NO_TEXT
from annotation.campaigns.models import Campaign, Item, Task
from annotation.campaigns.schemes import scheme_of
from annotation.engine.schemes import MISSING, Scheme
from annotation.kinds.answers import Answer, parse, require
from annotation.kinds.base import Adjudication, Feedback, Rules
from annotation.kinds.errors.answers import Mark, Sheet, TagAnswer
from annotation.kinds.errors.checks import finds
from annotation.kinds.errors.validation import checked_sheet, with_source_errors_shared
from annotation.kinds.item_text import output_titles, shown_reference, translations
from workbench.core.sentences import Sentence


def sides_of(item: Item, output: int) -> dict[str, Sentence]:
    """The sentences on which an error of one output can be marked."""
    return {"output": item.outputs[output], "source": item.source, "reference": item.target, MISSING: NO_TEXT}


def _sheets(stored: Answer) -> list[Sheet]:
    return TagAnswer.model_validate(stored).outputs


class ErrorRules(Rules):
    title = "Tag errors"
    title_with_scale = "Score translations"
    editor = "errors"

    def blank(self, task: Task) -> Answer:
        return {"outputs": [Sheet().record() for _ in task.item.outputs]}

    def content(self, task: Task) -> dict[str, Any]:
        suggestions = task.suggestion or [[] for _ in task.item.outputs]
        # Which aligner made a suggestion is kept for the researcher, and means nothing to a judge.
        unsigned = [[{key: tag[key] for key in tag if key != "by"} for tag in tags] for tags in suggestions]
        return {**translations(task), "suggestions": task.as_seen(unsigned)}

    def title_of(self, campaign: Campaign) -> str:
        has_scale = campaign.scheme and campaign.scheme.get("scale") is not None
        return self.title_with_scale if has_scale else self.title

    def editor_settings(self, campaign: Campaign) -> dict[str, Any]:
        return {"scheme": _scheme_for_editor(scheme_of(campaign))}

    def shown(self, task: Task, answer: Answer) -> Answer:
        return {"outputs": task.as_seen(answer["outputs"])}

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        item, sent = task.item, parse(TagAnswer, answer).outputs
        require(len(sent) == len(item.outputs), f"`outputs` must have {len(item.outputs)} entries")
        scheme = scheme_of(item.campaign)
        suggestions = task.suggestion or [[] for _ in item.outputs]
        sheets = [
            checked_sheet(
                sheet, sides_of(item, output) | {"reference": shown_reference(item)}, scheme, finished
            )
            for output, sheet in enumerate(task.as_stored(sent))
        ]
        shared = with_source_errors_shared(sheets, scheme)
        return {"outputs": [sheet.record(own) for sheet, own in zip(shared, suggestions, strict=True)]}

    def describe(self, task: Task, answer: Answer) -> list[str]:
        sheets, lines = task.as_seen(list(enumerate(_sheets(answer)))), []
        for place, (output, sheet) in zip(output_titles(len(sheets)), sheets, strict=True):
            lines += [f"{place}: no errors"] if sheet.clean else []
            for mark in sheet.tags:
                sentence = sides_of(task.item, output)[mark.side]
                words = "[MISSING]" if mark.side == MISSING else f"“\u2068{mark.tag().text(sentence)}\u2069”"
                name = f"{mark.category.replace('/', ' › ')} {mark.severity}".strip()
                lines.append(f"{place}: {words}, {name}")
            lines += [] if sheet.score is None else [f"{place}: score {sheet.score}"]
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

    title = title_with_scale = "Adjudicate error tags"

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

    def grounds(self, answer: Answer) -> Hashable:
        """Scores are averaged and never disputed, but an adjudication's score replaces them."""
        return self.claims(answer), tuple(sheet.score for sheet in _sheets(answer))

    def resumed(self, task: Task, answer: Answer, basis: Sequence[Answer]) -> Answer:
        answers = _counted_answers(task.item)
        if not (basis and answers):
            return self.blank(task)
        sheets = []
        for ruled, before, now in zip(_sheets(answer), _agreed(basis), _agreed(answers), strict=True):
            overruled = set(before.tags) - set(ruled.tags)
            agreed = [mark for mark in now.tags if mark not in overruled]
            chosen = [mark for mark in ruled.tags if mark not in before.tags and mark not in agreed]
            tags = list({mark.error: mark for mark in agreed + chosen}.values())
            dismissed = [mark for mark in ruled.dismissed if mark not in tags]
            score = now.score if ruled.score == before.score else ruled.score
            sheets.append(Sheet(clean=now.clean and not tags, tags=tags, dismissed=dismissed, score=score))
        return {"outputs": [sheet.record() for sheet in sheets]}


def _counted_answers(item: Item) -> list[Answer]:
    return [task.answer for task in item.counted_tasks()]


def _agreed(answers: Sequence[Answer]) -> list[Sheet]:
    """For each output, the tags that all these answers have, and their mean score."""
    return [
        Sheet(
            clean=not any(sheet.tags for sheet in sheets),
            tags=[mark for mark in sheets[0].tags if all(mark in sheet.tags for sheet in sheets)],
            score=_mean_score(sheets),
        )
        for sheets in zip(*map(_sheets, answers), strict=True)
    ]


def _in_reading_order(mark: Mark) -> tuple[str, int, int, str, str]:
    return mark.side, mark.start, mark.end, mark.category, mark.severity


def _mean_score(sheets: Sequence[Sheet]) -> int | None:
    scores = [sheet.score for sheet in sheets if sheet.score is not None]
    return round(fmean(scores)) if scores else None


def _scheme_for_editor(scheme: Scheme) -> dict[str, Any]:
    """See `Scheme` in static/annotation/types.js."""
    groups = [
        [
            {name: getattr(category, name) for name in ("path", "keys", "label", "help", "depth")}
            | {"missing": category.side != "output", "of_source": scheme.is_source_error(category.path)}
            for category in main.walk()
        ]
        for main in scheme.categories
    ]
    default_weight, scale = next(iter(scheme.severities.values()), 0), scheme.scale
    return {
        "groups": groups,
        "severities": list(scheme.severities),
        "grave": [name for name, weight in scheme.severities.items() if weight > default_weight],
        "scale": scale and scale._asdict() | {"anchors": [anchor._asdict() for anchor in scale.anchors]},
        "omission_mark": scheme.omission_mark,
    }
