"""What a judge of two outputs is shown, and may answer."""

from typing import Any

from annotation.campaigns.models import Task
from annotation.kinds.answers import Answer, parse, require
from annotation.kinds.base import Feedback, Rules
from annotation.kinds.item_text import translations
from annotation.kinds.judgments.answers import VerdictAnswer
from translation.engine.analysis.differences import differing

WORDS = {"left": "Left is better.", "equal": "They are equal.", "right": "Right is better."}


class JudgmentRules(Rules):
    title = "Compare translations"
    editor = "judgments"

    def blank(self, task: Task) -> Answer:
        return {"verdict": None}

    def content(self, task: Task) -> dict[str, Any]:
        content = translations(task)
        left, right = content["outputs"]
        left["differing"], right["differing"] = differing(left["tokens"], right["tokens"])
        return content

    def shown(self, task: Task, answer: Answer) -> Answer:
        first, second = task.as_stored(("left", "right"))
        return {"verdict": {"first": first, "second": second, "equal": "equal"}.get(answer["verdict"])}

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        verdict = parse(VerdictAnswer, answer).verdict
        require(verdict or not finished, "the verdict is left, equal or right")
        left, right = task.as_seen(("first", "second"))
        return {"verdict": {"left": left, "right": right, "equal": "equal", None: None}[verdict]}

    def describe(self, task: Task, answer: Answer) -> list[str]:
        verdict = self.shown(task, answer)["verdict"]
        return [WORDS[verdict]] if verdict else []

    def grade(self, task: Task, expected: Answer) -> Feedback:
        notes = [*self.describe(task, expected), "The other is the same sentence, with words lost and moved."]
        return Feedback(task.answer["verdict"] == expected["verdict"], notes)
