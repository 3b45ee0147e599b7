"""Sure and Possible links on a sentence pair."""

from collections.abc import Sequence
from typing import Any

from annotation.campaigns.models import Item, Task
from annotation.engine.merging import Cell, disputed, merge
from annotation.kinds.base import Answer, Feedback, Rules, is_index, listed, originals, require, sentences
from workbench.projects.models import Role

PASSING_ERROR_RATE = 0.25  # the AER against the known links; careful people differ by much less
STRENGTHS = {True: "sure", False: "possible", None: "none"}


def strengths(answer: Answer) -> dict[Cell, bool]:
    """Whether each linked cell is Sure."""
    return {(link[0], link[1]): link[2] for link in answer["links"]}


class LinkRules(Rules):
    title = "Link words"
    role = Role.ANNOTATOR
    editor = "links"

    def blank(self, task: Task) -> Answer:
        return {"links": [], "null_source": [], "null_target": [], "dismissed": []}

    def content(self, task: Task) -> dict[str, Any]:
        item = task.item
        return {
            "source": sentences(item.campaign.source_language, item.source)[0],
            "target": sentences(item.campaign.target_language, item.target)[0],
            "suggestions": task.suggestion or [],
        }

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        item, suggested = task.item, set(map(tuple, task.suggestion or []))
        links = _cells(item, answer, "links")
        require(
            all(rest and type(rest[0]) is bool for rest in links.values()), "a link is [source, target, sure]"
        )
        return {
            "links": [
                [*cell, rest[0], "suggested" if cell in suggested else "manual"]
                for cell, rest in links.items()
            ],
            "null_source": _untranslated(
                answer, "null_source", len(item.source), {cell[0] for cell in links}
            ),
            "null_target": _untranslated(
                answer, "null_target", len(item.target), {cell[1] for cell in links}
            ),
            "dismissed": [list(cell) for cell in _cells(item, answer, "dismissed") if cell not in links],
        }

    def describe(self, task: Task, answer: Answer) -> list[str]:
        item = task.item
        alone = [item.source[word] for word in answer["null_source"]]
        alone += [item.target[word] for word in answer["null_target"]]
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
        return Feedback(
            len(missed) + len(extra) <= PASSING_ERROR_RATE * (len(given) + sum(known.values())), notes
        )

    def differ(self, answers: Sequence[Answer]) -> bool:
        return bool(disputed([answer["links"] for answer in answers]))


class LinkAdjudication(LinkRules):
    """Only disputed cells are decided. The others are always what the annotators now agree on."""

    title = "Adjudicate links"
    editor = "disputes"

    def content(self, task: Task) -> dict[str, Any]:
        others = originals(task.item)
        marks = [strengths(other.answer) for other in others]
        disputes = [
            {"cell": cell, "votes": [STRENGTHS[cells.get(cell)] for cells in marks]}
            for cell in disputed([other.answer["links"] for other in others])
        ]
        people = [other.participant.name for other in others]
        return {**super().content(task), "disputes": disputes, "people": people}

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        answer = super().read(task, answer, finished)
        others = [other.answer["links"] for other in originals(task.item)]
        cells, decided = set(disputed(others)), strengths(answer)
        undecided = cells - decided.keys() - set(map(tuple, answer["dismissed"]))
        require(
            not (finished and undecided), "some disputed cells are undecided. Reload the page to see them all"
        )
        agreed = [list(link) for link in merge(others, "strict") if link[:2] not in cells]
        links = [*agreed, *([*cell, sure] for cell, sure in decided.items() if cell in cells)]
        return super().read(task, {"links": links, "dismissed": answer["dismissed"]}, finished)


def _cells(item: Item, answer: Answer, name: str) -> dict[Cell, list[Any]]:
    """The cells of a list in order, each with whatever follows its two indices."""
    entries = listed(answer, name, len(item.source) * len(item.target))
    for entry in entries:
        require(isinstance(entry, list) and len(entry) >= 2, f"each of `{name}` starts with two indices")
        inside = is_index(entry[0], len(item.source)) and is_index(entry[1], len(item.target))
        require(inside, f"one of `{name}` lies outside the sentences")
    return dict(sorted({(entry[0], entry[1]): entry[2:] for entry in entries}.items()))


def _untranslated(answer: Answer, name: str, count: int, linked: set[int]) -> list[int]:
    words = listed(answer, name, count)
    require(all(is_index(word, count) for word in words), f"a word of `{name}` lies outside the sentence")
    require(linked.isdisjoint(words), "a word with a link is marked as having no translation")
    return sorted(set(words))


def _words(item: Item, cell: Cell) -> str:
    """Isolated by Unicode's marks, so that the two words keep their order in any script."""
    return f"\u2068{item.source[cell[0]]}\u2069 – \u2068{item.target[cell[1]]}\u2069"
