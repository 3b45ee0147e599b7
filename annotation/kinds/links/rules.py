"""What annotators and their adjudicators are shown, and what they may answer."""

from collections.abc import Hashable, Sequence
from typing import Any

from django.db.models import F

from annotation.campaigns.models import Item, Purpose, Task
from annotation.engine.merging import Cell, disputed, merge
from annotation.engine.retokenising import SIDES, Edit
from annotation.kinds.answers import Answer, parse, require
from annotation.kinds.base import Adjudication, AnswerDifference, Feedback, Proposals, Rules
from annotation.kinds.item_text import for_editor
from annotation.kinds.links.answers import LinkAnswer, stored_answer, strengths
from annotation.kinds.links.carrying import carried_answer, without_replaced_words
from annotation.kinds.links.checks import traps, with_traps

PASSING_ERROR_RATE = 0.25  # the AER against the known links; careful people differ by much less
STRENGTHS = {True: "sure", False: "possible", None: "none"}


class LinkRules(Rules):
    title = "Link words"
    editor = "links"

    def blank(self, task: Task) -> Answer:
        return task.item.draft or stored_answer()

    def offered(self, item: Item) -> list[list[int]] | None:
        """A check's traps are planted here, so that it has them whenever its suggestions were made."""
        if item.purpose != Purpose.CHECK or item.suggestion is None:
            return item.suggestion
        return list(map(list, with_traps(item, list(map(tuple, item.suggestion)))))

    def content(self, task: Task) -> dict[str, Any]:
        item = task.item
        return {
            "source": for_editor(item.campaign.source_language, [item.source])[0],
            "target": for_editor(item.campaign.target_language, [item.target])[0],
            "suggestions": task.suggestion or [],
            **_highlights(task),
        }

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        item, sent, suggested = task.item, parse(LinkAnswer, answer), _suggested(task)
        links = {(source, target): sure for source, target, sure in sent.links}
        inside = all(i < len(item.source) and j < len(item.target) for i, j in [*links, *sent.dismissed])
        require(inside, "a link lies outside the sentences")
        return stored_answer(
            [(*cell, sure, "suggested" if cell in suggested else "manual") for cell, sure in links.items()],
            _untranslated(sent.null_source, len(item.source), {i for i, _ in links}),
            _untranslated(sent.null_target, len(item.target), {j for _, j in links}),
            set(sent.dismissed) - links.keys(),
            [item.checked(own.edit) for own in sent.proposals],
            sent.unrelated,
        )

    def proposals(self, answer: Answer) -> Proposals:
        return Proposals([Edit(**own) for own in answer.get("proposals", ())], "unrelated" in answer)

    def carried(self, answer: Answer, edit: Edit) -> Answer:
        return carried_answer(answer, edit)

    def describe(self, task: Task, answer: Answer) -> list[str]:
        return list(self._statements(task.item, answer).values())

    def difference(self, task: Task, before: Answer, after: Answer) -> AnswerDifference:
        """By places, since a link may move between two words that are spelled alike."""
        old, new = (self._statements(task.item, answer) for answer in (before, after))
        return AnswerDifference(
            [text for key, text in new.items() if key not in old],
            [text for key, text in old.items() if key not in new],
        )

    def _statements(self, item: Item, answer: Answer) -> dict[Hashable, str]:
        """Each thing that an answer says, in words."""
        found: dict[Hashable, str] = {}
        for cell, sure in strengths(answer).items():
            found[cell, sure] = _words(item, cell) + ("" if sure else " (Possible)")
        for side in SIDES:
            for word in answer[f"null_{side}"]:
                found[side, word] = f"{getattr(item, side)[word].text} (no translation)"
        for source, target in answer["dismissed"]:
            found[source, target] = f"{_words(item, (source, target))} (turned down)"
        edits, unrelated = self.proposals(answer)
        for edit in edits:
            found[str(edit)] = f"Proposal: {edit.in_words(getattr(item, edit.side))}"
        if unrelated:
            found["unrelated"] = "The sentences do not translate each other"
        return found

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


class FinalLinks(LinkRules):
    """A researcher's own links for a whole pair. They are made in the annotators' editor."""

    def content(self, task: Task) -> dict[str, Any]:
        return {**super().content(task), "editor": self.editor, "flags": _flags(task)}


class LinkAdjudication(LinkRules, Adjudication):
    """Only disputed cells are decided. The others are always what the annotators now agree on."""

    title = "Adjudicate links"
    editor = "disputes"

    def blank(self, task: Task) -> Answer:
        return stored_answer()

    def offered(self, item: Item) -> None:
        return None

    def carried(self, answer: Answer, edit: Edit) -> Answer:
        """A dispute over a word that was split or joined must be decided anew."""
        return carried_answer(answer if edit.respells else without_replaced_words(answer, edit), edit)

    def content(self, task: Task) -> dict[str, Any]:
        others = task.item.counted_tasks()
        marks = [strengths(other.answer) for other in others]
        disputes = [
            {"cell": cell, "votes": [STRENGTHS[cells.get(cell)] for cells in marks]}
            for cell in disputed([other.answer["links"] for other in others])
        ]
        people = [other.participant.name for other in others]
        return {**super().content(task), "disputes": disputes, "people": people, "flags": _flags(task)}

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


def _flags(task: Task) -> list[Any]:
    """The other people's, unless a researcher has dismissed them."""
    flagged = task.item.tasks.filter(flagged=True, queued=True).exclude(pk=task.pk)
    return list(flagged.values("comment", by=F("participant__name")))


def _highlights(task: Task) -> dict[str, dict[str, list[int]]]:
    """The words that were `traced` to the pair, and those `corrected`, each by side. Left out if none are."""
    item, trace = task.item, task.item.campaign.record.trace
    traced = trace.words.get(item.line, {}) if trace and item.purpose == Purpose.REGULAR else {}
    corrected: dict[str, list[int]] = {}
    for correction in item.corrections_since(0):
        edit = correction.edit
        traced = {side: edit.carried_words(side, words) for side, words in traced.items()}
        earlier = corrected.get(edit.side, [])
        corrected[edit.side] = edit.carried_words(edit.side, [*earlier, edit.start])
    found = {"traced": traced, "corrected": corrected if task.look_again else {}}
    return {name: words for name, words in found.items() if words}


def _suggested(task: Task) -> set[Cell]:
    return {(source, target) for source, target in task.suggestion or []}


def _untranslated(words: Sequence[int], length: int, linked: set[int]) -> list[int]:
    require(all(word < length for word in words), "a word with no translation lies outside its sentence")
    require(linked.isdisjoint(words), "a word with a link is marked as having no translation")
    return sorted(set(words))


def _words(item: Item, cell: Cell) -> str:
    """Isolated by Unicode's marks, so that the two words keep their order in any script."""
    return f"\u2068{item.source[cell[0]].text}\u2069 – \u2068{item.target[cell[1]].text}\u2069"
