"""The downloads of a campaign of word links."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from django.utils.text import slugify

from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Item, Task
from annotation.engine.merging import RULES
from annotation.engine.pairs import Pair
from annotation.kinds.base import Export, Row
from annotation.kinds.links import report
from annotation.kinds.links.gold import as_gold, texts
from workbench.core.formats.spreadsheets import csv_text

COLUMNS = ("split", "source", "target", "links")


def task_rows(item: Item, task: Task, systems: Sequence[str | None]) -> Iterator[Row]:
    """The text is tokenised here, since the links count its tokens."""
    links = (f"{i}{'-' if sure else '?'}{j}" for i, j, sure, _ in sorted(task.answer.get("links", [])))
    yield item.split, " ".join(item.source.words), " ".join(item.target.words), " ".join(links)


def _link_archive(format: str, work: Work) -> bytes:
    """A folder for each merge rule and each annotator, with the text that its links belong to."""
    pairs, tokens = report.finished_pairs(work), texts(work)
    folders: dict[str, Sequence[tuple[Pair, Any]]] = {
        f"merged-{rule}": [(pair, pair.merged(rule)) for pair in pairs] for rule in RULES
    }
    for pk, name in work.people.items():
        if own := [
            (pair, [link[:3] for link in pair.answers[name]]) for pair in pairs if name in pair.answers
        ]:
            folders[f"annotator-{pk}-{slugify(name, allow_unicode=True)[:40]}"] = own
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for folder, rows in folders.items():
            text, found = as_gold([tokens[pair.item] for pair, _ in rows], (row for _, row in rows))
            sides = [
                naacl_sentences(side) if format == "naacl" else side.lines()
                for side in (text.source, text.target)
            ]
            names = "source.txt", "target.txt", f"links.{format}"
            for name, lines in zip(names, [*sides, format_links(found, format, text)], strict=True):
                archive.writestr(f"{folder}/{name}", "".join(f"{line}\n" for line in lines))
            places = [("line in the corpus", "part"), *((pair.line, pair.split) for pair, _ in rows)]
            archive.writestr(f"{folder}/pairs.csv", csv_text(places))
    return file.getvalue()


EXPORTS = {
    **{
        f"{format}.zip": Export(f"Links as {label.partition(':')[0]}", partial(_link_archive, format))
        for format, label in FORMATS.items()
    },
    "table.csv": Export("Agreement table, CSV", lambda work: csv_text(report.table(work))),
}
