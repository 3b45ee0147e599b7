"""Which lines of a test set a judge gets together, and which are shown around them."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotation.campaigns.choosing import choose_rows, fitting_rows
from annotation.campaigns.settings import CampaignSettings
from workbench.corpora.storage import StoredText

REACH = 2  # lines before and after a judged one that are shown with it, if they are in its document
MARKER_DOMAIN = "canary"  # WMT's sets open with a line that only forbids training on them


class Passage(NamedTuple):
    """Lines of one document, in order. In a set without documents, a single line."""

    rows: list[int]
    document: range | None  # all the document's rows

    def context_of(self, row: int) -> list[int]:
        """The rows near this one that are there to be read only."""
        near = range(row - REACH, row + REACH + 1)
        return [other for other in near if other in (self.document or ()) and other not in self.rows]


class Passages(NamedTuple):
    chosen: list[Passage]
    spare: list[Passage]  # a few more, for practice and check items
    repeated: int  # lines passed over because an earlier one has the same text


def choose_passages(
    text: StoredText, among: Sequence[int], settings: CampaignSettings, spare: int
) -> Passages:
    """Documents are taken whole, with their repeated lines, but the last is cut short at `settings.size`."""
    sources, documents = text.sides[:1], documents_by_row(text)
    if not among and MARKER_DOMAIN in text.domains:
        among = [row for row, domain in enumerate(text.domains) if domain != MARKER_DOMAIN]
    if not (documents and settings.documents):
        choice = choose_rows(sources, among, settings, spare)
        chosen, more = ([Passage([row], documents.get(row)) for row in rows] for rows in choice[:2])
        return Passages(chosen, more, choice.repeated)
    rows_of: dict[range, list[int]] = {}
    for row in fitting_rows(sources, among, settings):
        rows_of.setdefault(documents.get(row, range(row, row + 1)), []).append(row)
    passages = [Passage(sorted(rows), document) for document, rows in rows_of.items()]
    if settings.selection == "sample":
        random.Random(settings.seed).shuffle(passages)
    remaining = iter(passages)
    return Passages(_take(remaining, settings.size), _take(remaining, spare), repeated=0)


def documents_by_row(text: StoredText) -> dict[int, range]:
    """For each row that is in a document, the run of rows that share its document's name."""
    if not text.has_documents:
        return {}
    names = text.documents
    starts = [row for row, name in enumerate(names) if not row or name != names[row - 1]]
    runs = map(range, starts, [*starts[1:], len(names)])
    return {row: run for run in runs if names[run.start] for row in run}


def _take(passages: Iterator[Passage], lines: int) -> list[Passage]:
    taken = []
    while lines and (passage := next(passages, None)):
        taken.append(passage._replace(rows=passage.rows[:lines]))
        lines -= len(taken[-1].rows)
    return taken
