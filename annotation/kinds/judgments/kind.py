"""Which of two outputs is better."""

from typing import Any

from annotation.campaigns.models import Task
from annotation.kinds.base import Answer, Feedback, Rules, as_seen, require, translations
from translation.engine.analysis.differences import differing
from workbench.projects.models import Role

WORDS = {"left": "Left is better.", "equal": "They are equal.", "right": "Right is better."}


class JudgmentRules(Rules):
    title = "Compare translations"
    role = Role.JUDGE
    editor = "judgments"

    def blank(self, task: Task) -> Answer:
        return {"verdict": None}

    def content(self, task: Task) -> dict[str, Any]:
        content = translations(task)
        left, right = content["outputs"]
        left["differing"], right["differing"] = differing(left["tokens"], right["tokens"])
        return content

    def shown(self, task: Task, answer: Answer) -> Answer:
        first, second = as_seen(task, ("left", "right"))
        return {"verdict": {"first": first, "second": second, "equal": "equal"}.get(answer["verdict"])}

    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        verdict: Any = answer.get("verdict")
        require(
            verdict in (*WORDS,) or (verdict is None and not finished), "the verdict is left, equal or right"
        )
        left, right = as_seen(task, ("first", "second"))
        return {"verdict": {"left": left, "right": right, "equal": "equal"}.get(verdict)}

    def describe(self, task: Task, answer: Answer) -> list[str]:
        verdict = self.shown(task, answer)["verdict"]
        return [WORDS[verdict]] if verdict else []

    def grade(self, task: Task, expected: Answer) -> Feedback:
        notes = [*self.describe(task, expected), "The other is the same sentence, with words lost and moved."]
        return Feedback(task.answer["verdict"] == expected["verdict"], notes)
