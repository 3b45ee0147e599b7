"""The downloads of a campaign of pairwise judgments."""

from collections.abc import Iterator, Sequence

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Item, Task
from annotation.engine.judgments import Judgment
from annotation.engine.wmt import ranking_lines
from annotation.kinds.base import ResultFile, Row
from annotation.kinds.judgments import report
from workbench.core.formats.spreadsheets import csv_text

COLUMNS = (
    *("source", "reference", "first system", "first output", "second system", "second output"),
    *("verdict", "system on the left"),
)


def task_rows(item: Item, task: Task, systems: Sequence[str | None]) -> Iterator[Row]:
    first, second = [output.raw for output in item.outputs] or ("", "")  # a ranking file holds no text
    verdict = "identical" if item.identical else task.answer.get("verdict")
    left = systems[task.order[0]] if task.order else None
    yield item.source.raw, item.target.raw, systems[0], first, systems[1], second, verdict, left


def _wmt(work: Work) -> str:
    """People's verdicts alone: the format cannot tell a repeat or a tie of identical outputs from one."""
    found = report.columns_of(work).counted
    sentences = found.sentence - (work.campaign.record.numbered_from == 0)
    columns = (own.tolist() for own in (sentences, found.judge, found.first, found.second, found.verdict))
    rows = sorted(
        Judgment(sentence, found.judges[judge], found.systems[first], found.systems[second], verdict)
        for sentence, judge, first, second, verdict in zip(*columns, strict=True)
    )
    return "".join(ranking_lines(rows, (work.campaign.source_language, work.campaign.target_language)))


EXPORTS = {
    "table.csv": ResultFile("Preference table, CSV", lambda work: csv_text(report.table(work))),
    "wmt.csv": ResultFile("WMT ranking CSV", _wmt),
}
