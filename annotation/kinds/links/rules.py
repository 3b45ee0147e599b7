"""What annotators and their adjudicators are shown, and what they may answer."""

from collections.abc import Hashable, Sequence
from typing import Any

from django.db.models import F

from annotation.campaigns.models import Item, Task
from annotation.engine.merging import Cell, disputed, merge
from annotation.kinds.answers import Answer, parse, require
from annotation.kinds.base import Adjudication, Feedback, Rules
from annotation.kinds.content import for_editor
from annotation.kinds.links.answers import LinkAnswer, strengths
from annotation.kinds.links.checks import traps

PASSING_ERROR_RATE = 0.25  # the AER against the known links; careful people differ by much less
STRENGTHS = {True: "sure", False: "possible", None: "none"}


class LinkRules(Rules):
    title = "Link words"
    editor = "links"

    def blank(self, task: Task) -> Answer:
        return LinkAnswer().model_dump()

    def content(self, task: Task) -> dict[str, Any]:
        item = task.item
        return {
            "source": for_editor(item.campaign.source_language, [item.source])[0],
            "target": for_editor(item.campaign.target_language, [item.target])[0],
            "suggestions": task.suggestion or [],
        }

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        item, sent, suggested = task.item, parse(LinkAnswer, answer), _suggested(task)
        links = {(source, target): sure for source, target, sure in sent.links}
        inside = all(i < len(item.source) and j < len(item.target) for i, j in [*links, *sent.dismissed])
        require(inside, "a link lies outside the sentences")
        return {
            "links": [
                [*cell, sure, "suggested" if cell in suggested else "manual"]
                for cell, sure in sorted(links.items())
            ],
            "null_source": _untranslated(sent.null_source, len(item.source), {i for i, _ in links}),
            "null_target": _untranslated(sent.null_target, len(item.target), {j for _, j in links}),
            "dismissed": [list(cell) for cell in sorted(set(sent.dismissed) - links.keys())],
        }

    def describe(self, task: Task, answer: Answer) -> list[str]:
        item = task.item
        alone = [item.source[word].text for word in answer["null_source"]]
        alone += [item.target[word].text for word in answer["null_target"]]
        links = [
            _words(item, cell) + ("" if sure else " (Possible)") for cell, sure in strengths(answer).items()
        ]
        return [*links, *(f"{word} (no translation)" for word in alone)]

    def grade(self, task: Task, expected: Answer) -> Feedback:
        given, known = strengths(task.answer), strengths(expected)
        missed = [cell for cell, sure in known.items() if sure and cell not in given]
        extra = [cell for cell in given if cell not in known]
        other = [cell for cell, sure in given.items() if known.get(cell, sure) != sure]
        notes = [
            *(f"Missed: {_words(task.item, cell)}" for cell in missed),
            *(f"Should have no link: {_words(task.item, cell)}" for cell in extra),
            *(f"Should be {STRENGTHS[known[cell]].title()}: {_words(task.item, cell)}" for cell in other),
        ]
        close = len(missed) + len(extra) <= PASSING_ERROR_RATE * (len(given) + sum(known.values()))
        trapped = _suggested(task).intersection(traps(task.item), given)
        return Feedback(close and not trapped, notes)


class LinkAdjudication(LinkRules, Adjudication):
    """Only disputed cells are decided. The others are always what the annotators now agree on."""

    title = "Adjudicate links"
    editor = "disputes"

    def content(self, task: Task) -> dict[str, Any]:
        others = task.item.counted_tasks()
        marks = [strengths(other.answer) for other in others]
        disputes = [
            {"cell": cell, "votes": [STRENGTHS[cells.get(cell)] for cells in marks]}
            for cell in disputed([other.answer["links"] for other in others])
        ]
        people = [other.participant.name for other in others]
        flagged = task.item.tasks.filter(flagged=True).exclude(pk=task.pk)
        flags = list(flagged.values("comment", by=F("participant__name")))
        return {**super().content(task), "disputes": disputes, "people": people, "flags": flags}

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        answer = super().read(task, answer, finished)
        others = [other.answer["links"] for other in task.item.counted_tasks()]
        cells, decided = set(disputed(others)), strengths(answer)
        undecided = cells - decided.keys() - set(map(tuple, answer["dismissed"]))
        require(
            not (finished and undecided), "some disputed cells are undecided. Reload the page to see them all"
        )
        agreed = [list(link) for link in merge(others, "strict") if link[:2] not in cells]
        links = [*agreed, *([*cell, sure] for cell, sure in decided.items() if cell in cells)]
        return super().read(task, {"links": links, "dismissed": answer["dismissed"]}, finished)

    def claims(self, answer: Answer) -> frozenset[Hashable]:
        return frozenset(strengths(answer).items())

    def resumed(self, task: Task, answer: Answer, basis: Sequence[Answer]) -> Answer:
        decided = set(disputed([own["links"] for own in basis]))
        kept = {
            name: [own for own in answer[name] if tuple(own[:2]) in decided]
            for name in ("links", "dismissed")
        }
        return self.blank(task) | kept


def _suggested(task: Task) -> set[Cell]:
    return {(source, target) for source, target in task.suggestion or []}


def _untranslated(words: Sequence[int], length: int, linked: set[int]) -> list[int]:
    require(all(word < length for word in words), "a word with no translation lies outside its sentence")
    require(linked.isdisjoint(words), "a word with a link is marked as having no translation")
    return sorted(set(words))


def _words(item: Item, cell: Cell) -> str:
    """Isolated by Unicode's marks, so that the two words keep their order in any script."""
    return f"\u2068{item.source[cell[0]].text}\u2069 – \u2068{item.target[cell[1]].text}\u2069"
