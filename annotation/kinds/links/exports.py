"""The downloads of a campaign of word links."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial

from django.utils.text import slugify

from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from alignment.engine.links import Gold, Links
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Item, Task
from annotation.engine.merging import RULES
from annotation.engine.pairs import FinishedPair, merged_links
from annotation.kinds.base import ResultFile, Row
from annotation.kinds.links import report
from annotation.kinds.links.report import text_of
from workbench.core.formats.spreadsheets import csv_text

COLUMNS = ("split", "source", "target", "links")


def task_rows(item: Item, task: Task, systems: Sequence[str | None]) -> Iterator[Row]:
    """The text is tokenised here, since the links count its tokens."""
    links = (f"{i}{'-' if sure else '?'}{j}" for i, j, sure, _ in sorted(task.answer.get("links", [])))
    yield item.split, " ".join(item.source.words), " ".join(item.target.words), " ".join(links)


def _link_archive(format: str, work: Work) -> bytes:
    """A folder for each merge rule and each annotator, with the text that its links belong to.

    The merged folders hold the pairs that Freeze takes by default.
    """
    pairs, items = report.pairs_and_items(work)
    sound = [pair for pair in pairs if not pair.doubtful]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:

        def add(folder: str, own: Sequence[FinishedPair], links: Links) -> None:
            for name, text in _files(format, own, Gold(text_of([items[pair.item] for pair in own]), links)):
                archive.writestr(f"{folder}/{name}", text)

        for rule in RULES:
            add(f"merged-{rule}", sound, merged_links(sound, rule))
        for pk, name in work.people.items():
            if own := [pair for pair in pairs if name in pair.answers]:
                links = Links.from_rows([link[:3] for link in pair.answers[name]] for pair in own)
                folder = f"annotator-{pk}-{slugify(name, allow_unicode=True)[:40]}"
                add(folder, own, links.with_nulls(pair.nulls[name] for pair in own))
    return file.getvalue()


def _files(format: str, pairs: Sequence[FinishedPair], gold: Gold) -> Iterator[tuple[str, str]]:
    """The name and text of each file in a folder."""
    for name, side in (("source.txt", gold.text.source), ("target.txt", gold.text.target)):
        yield (
            name,
            "".join(f"{line}\n" for line in (naacl_sentences(side) if format == "naacl" else side.lines())),
        )
    yield f"links.{format}", "".join(f"{line}\n" for line in format_links(gold.links, format, gold.text))
    yield (
        "pairs.csv",
        csv_text([("line in the corpus", "part"), *((pair.line, pair.split) for pair in pairs)]),
    )


EXPORTS = {
    **{
        f"{format}.zip": ResultFile(f"Links as {label.partition(':')[0]}", partial(_link_archive, format))
        for format, label in FORMATS.items()
    },
    "table.csv": ResultFile("Agreement table, CSV", lambda work: csv_text(report.table(work))),
}
