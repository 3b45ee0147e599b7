"""Bring stored work to the new columns. No token moves, so links and tags stay on their words."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F
from markdown_it import MarkdownIt

BATCH = 500


def number_the_systems(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    entrants, items, tasks = (_rows(apps, schema_editor, name) for name in ("Entrant", "Item", "Task"))
    numbers = {}
    for _, group in groupby(list(entrants.order_by("campaign_id", "pk")), lambda entrant: entrant.campaign_id):
        for number, entrant in enumerate(group):
            numbers[entrant.pk] = number
            entrants.filter(pk=entrant.pk).update(number=number)
    for first, second in set(items.filter(first__isnull=False).values_list("first", "second")):
        systems = [numbers[pk] for pk in (first, second) if pk]
        items.filter(first=first, second=second).update(systems=systems)
    tasks.filter(flipped=False).update(order=[])
    tasks.filter(flipped=False, item__outputs__0__isnull=False).update(order=[0])
    tasks.filter(flipped=False, item__outputs__1__isnull=False).update(order=[0, 1])
    tasks.filter(flipped=True).update(order=[1, 0])


def move_raw_text(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An imported MQM file's raw text lay in `extra`, beside the tokens."""
    items = _rows(apps, schema_editor, "Item")
    keys = list(items.filter(extra__has_key="output").values_list("pk", flat=True))
    for start in range(0, len(keys), BATCH):
        for item in list(items.filter(pk__in=keys[start : start + BATCH])):
            document = item.extra["names"][0]
            source = _sentence(item.extra.pop("source"), item.source, document)
            output = _sentence(item.extra.pop("output"), item.outputs[0], document)
            items.filter(pk=item.pk).update(source=source, outputs=[output], extra=item.extra)


def _sentence(raw: str, words: list[str], document: str) -> dict[str, Any]:
    tokens, end = [], 0
    for word in words:
        start = raw.index(word, end)
        end = start + len(word)
        tokens.append([word, start, end])
    return {"raw": raw, "tokens": tokens, "document": document, "domain": ""}


def mark_lapsed_adjudications(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """What they judged is unknown, so they never stand again, and start afresh."""
    tasks, revisions = (_rows(apps, schema_editor, name) for name in ("Task", "Revision"))
    unchanged = revisions.filter(number=F("task__revision")).values("task")
    lapsed = tasks.filter(purpose="adjudication", revision__gt=0).exclude(pk__in=unchanged)
    revisions.filter(task__in=lapsed).update(basis=[])
    for task in lapsed.filter(answer__has_key="links"):
        tasks.filter(pk=task.pk).update(answer=task.answer | {"links": []})


def escape_guidelines(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Guidelines were plain text with headings and lists. Where Markdown would show other text, escape it."""
    campaigns, markdown = _rows(apps, schema_editor, "Campaign"), MarkdownIt("commonmark", {"html": False})
    markdown.enable("table")
    for pk, text in list(campaigns.values_list("pk", "guidelines")):
        blocks = list(_blocks(text))
        shown = "".join(_html(mark, lines) for mark, lines in blocks)
        if "".join(html.unescape(markdown.render(text)).split()) != "".join(shown.split()):
            escaped = ("\n".join(mark + _escaped(line) for line in lines) for mark, lines in blocks)
            campaigns.filter(pk=pk).update(guidelines="\n\n".join(escaped))


def _blocks(text: str) -> Iterator[tuple[str, list[str]]]:
    """The mark of each heading, list or paragraph, with its entries or its one line."""

    def mark_of(line: str) -> str | None:
        return next((mark for mark in ("# ", "- ") if line.startswith(mark)), "" if line else None)

    for mark, run in groupby((line.strip() for line in text.split("\n")), mark_of):
        if mark is not None:
            lines = [line.removeprefix(mark).strip() for line in run]
            yield mark, lines if mark == "- " else [" ".join(lines)]


def _html(mark: str, lines: list[str]) -> str:
    if mark == "- ":
        return "<ul>" + "".join(f"<li>{line}</li>" for line in lines) + "</ul>"
    return f"<h1>{lines[0]}</h1>" if mark else f"<p>{lines[0]}</p>"


def _escaped(line: str) -> str:
    line = re.sub(r"[\\`*_\[\]<>&#|~]|^[-+=]", r"\\\g<0>", line)
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", line)


def _rows(apps: Apps, schema_editor: BaseDatabaseSchemaEditor, model: str) -> Any:
    return apps.get_model("annotation", model).objects.using(schema_editor.connection.alias)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_any_number_of_outputs")]

    operations = [
        migrations.RunPython(step)
        for step in (number_the_systems, move_raw_text, mark_lapsed_adjudications, escape_guidelines)
    ]
