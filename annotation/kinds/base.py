"""What a kind of campaign must supply, and the checks that their answers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotation.campaigns.models import Item, Task
from workbench.core.errors import InputError
from workbench.core.tokenising import is_right_to_left
from workbench.projects.models import Role

Answer = dict[str, Any]


class Feedback(NamedTuple):
    passed: bool
    notes: list[str]


class Rules(ABC):
    """Answers are stored in the item's order of systems, and are shown and read in the person's."""

    title: str  # stands in for the campaign's name, which may give systems away
    role: Role
    editor: str  # in static/annotation/work.js

    @abstractmethod
    def blank(self, task: Task) -> Answer:
        """The stored answer of a new task."""

    @abstractmethod
    def content(self, task: Task) -> dict[str, Any]:
        """What the editor shows. It must not tell systems, checks or repeats apart."""

    def shown(self, task: Task, answer: Answer) -> Answer:
        """A stored answer as its person sees it."""
        return answer

    @abstractmethod
    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        """Check an answer as its person sent it, and give the one to store."""

    @abstractmethod
    def describe(self, task: Task, answer: Answer) -> list[str]:
        """A stored answer in words, as its person saw it."""

    @abstractmethod
    def grade(self, task: Task, expected: Answer) -> Feedback:
        """Compare the task's answer with that of its practice or check item."""

    def differ(self, answers: Sequence[Answer]) -> bool:
        """Whether several people's answers leave something to adjudicate."""
        return False


def as_seen(task: Task, pair: Sequence[Any]) -> list[Any]:
    """What belongs to the item's systems, from left to right. Doing this twice changes nothing."""
    return list(pair[::-1] if task.flipped else pair)


def originals(item: Item) -> list[Task]:
    return list(item.tasks.counted().select_related("participant").order_by("participant"))


def sentences(language: str, *token_lists: Sequence[str]) -> list[dict[str, Any]]:
    """Sentences of one language for an editor. They share a direction, so that none stands out."""
    text = "".join(token for tokens in token_lists for token in tokens)
    direction = "rtl" if is_right_to_left(language, text) else "ltr"
    common = {"language": language.replace("_", "-"), "direction": direction}
    return [{"tokens": tokens, **common} for tokens in token_lists]


def translations(task: Task) -> dict[str, Any]:
    """The source, the outputs from left to right, and the reference if it is to be shown."""
    item, campaign = task.item, task.item.campaign
    reference, *outputs = sentences(campaign.target_language, item.target, *as_seen(task, item.outputs))
    return {
        "source": sentences(campaign.source_language, item.source)[0],
        "reference": reference if item.target and campaign.options.show_reference else None,
        "outputs": outputs,
    }


def require(condition: object, problem: str) -> None:
    if not condition:
        raise InputError(f"The answer was not saved: {problem}.")


def listed(record: Any, name: str, limit: int) -> list[Any]:
    """A list in a part of an answer. One that is left out is empty."""
    values = record.get(name, []) if isinstance(record, dict) else None
    require(isinstance(values, list) and len(values) <= limit, f"`{name}` must be a list of at most {limit}")
    return list(values or [])


def is_index(value: Any, count: int) -> bool:
    return type(value) is int and 0 <= value < count
