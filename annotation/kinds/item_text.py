"""An item's text, as editors are sent it."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from annotation.campaigns.fields import NO_TEXT
from annotation.campaigns.models import Campaign, Item, Task
from workbench.core.sentences import Sentence
from workbench.core.tokenising import is_right_to_left


def for_editor(language: str, sentences: Sequence[Sentence]) -> list[dict[str, Any]]:
    """Sentences of one language. They share a direction, so that none stands out."""
    direction = "rtl" if is_right_to_left(language, "".join(own.raw for own in sentences)) else "ltr"
    return [
        {
            "raw": sentence.raw,
            "tokens": sentence.words,
            "ranges": [(start, end) for _, start, end in sentence.tokens],
            "language": language.replace("_", "-"),
            "direction": direction,
        }
        for sentence in sentences
    ]


def output_titles(count: int) -> list[str]:
    """What the page calls the outputs, from left to right."""
    return ["Translation"] if count == 1 else [f"Translation {letter}" for letter in ascii_uppercase[:count]]


def shown_reference(item: Item) -> Sentence:
    return item.target if item.campaign.options.show_reference else NO_TEXT


def translations(task: Task) -> dict[str, Any]:
    """The source, the outputs from left to right, their links if any, and the reference if it is shown."""
    item, campaign = task.item, task.item.campaign
    translated = [shown_reference(item), *task.as_seen(item.outputs)]
    reference, *outputs = for_editor(campaign.target_language, translated)
    return {
        "source": for_editor(campaign.source_language, [item.source])[0],
        "reference": reference if reference["tokens"] else None,
        "outputs": outputs,
        "links": item.links and task.as_seen(item.links),
    }


def context_line(campaign: Campaign, source: Sentence, outputs: Sequence[Sentence]) -> dict[str, Any]:
    """A line of a document that is shown, but not judged."""
    return {
        "source": for_editor(campaign.source_language, [source])[0],
        "outputs": for_editor(campaign.target_language, outputs),
    }
