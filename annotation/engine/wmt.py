"""WMT's ranking CSV: the pairwise and five-way forms in, and the pairwise form out."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, count

from annotation.engine.judgments import EQUAL, FIRST, SECOND, Judgment
from workbench.core.errors import InputError
from workbench.core.formats.spreadsheets import (
    DELIMITERS,
    HEADER_SEARCH_LINES,
    DelimitedFile,
    column_name,
    csv_lines,
)
from workbench.core.progress import note

HEADER = "srclang,trglang,srcIndex,segmentId,judgeId,system1Id,system1rank,system2Id,system2rank,rankingID"
REQUIRED = ("judgeId", "system1Id", "system1rank", "system2Id", "system2rank")
SKIPPED = -1
MAX_JUDGMENTS = 1_000_000
MAX_RANKED = 50  # systems in one row
MAX_NAME = 200  # of a judge
BETWEEN_CELLS = re.compile(f"[{''.join(DELIMITERS)}]")
WHOLE_NUMBER = re.compile(r"([+-]?\d{1,9})(?:[.,]0{1,2})?")  # spreadsheets add ".0"

Languages = tuple[str, str]


def is_ranking_file(lines: Sequence[str]) -> bool:
    """Whether some line near the top seems to be the header of a ranking file."""
    cells = (cell for line in lines[:HEADER_SEARCH_LINES] for cell in BETWEEN_CELLS.split(line))
    # Whole cells count, because a file of another format may name a system "system1".
    return any(column_name(cell) in ("system1id", "system1rank") for cell in cells)


def read_rankings(lines: Sequence[str], name: str) -> dict[Languages, list[Judgment]]:
    """The judgments of each language pair. A ranking of several systems gives one for each two."""
    table = DelimitedFile([unicodedata.normalize("NFC", line) for line in lines], name, REQUIRED)
    columns = _Columns(table)
    found: dict[Languages, list[Judgment]] = {}
    total = skipped = 0
    for number, row in table:
        ranked = columns.ranked(row, number)
        pairs = [
            (first, second, FIRST if one < other else SECOND if other < one else EQUAL)
            for (first, one), (second, other) in combinations(ranked, 2)
            if first != second
        ]
        if not pairs:
            skipped += 1
            continue
        sentence, judge = columns.sentence(row, number), columns.judge(row, number)
        found.setdefault(columns.languages(row), []).extend(
            Judgment(sentence, judge, *pair) for pair in pairs
        )
        if (total := total + len(pairs)) > MAX_JUDGMENTS:
            raise InputError.at(name, number, f"there are over {MAX_JUDGMENTS:,} judgments", "Split the file")
    if not found:
        raise InputError.at(name, None, "no row ranks two systems", "Give a file with judgments in it")
    if skipped:
        note(f"{name}: left out {skipped:,} of the rows, in which fewer than two systems have a rank.")
    return found


def choose_languages(found: Collection[Languages], wanted: str, name: str, remedy: str) -> Languages:
    """The file's only language pair, or the one that is written `wanted`. Pairs are never pooled."""
    pairs = {"-".join(languages): languages for languages in found}
    if not wanted and len(pairs) == 1:
        return next(iter(found))
    if wanted.lower() not in pairs:
        raise InputError.at(name, None, f"its language pairs are {', '.join(sorted(pairs)[:20])}", remedy)
    return pairs[wanted.lower()]


@lru_cache(maxsize=4096)
def _whole_number(text: str) -> int | None:
    """An empty cell is a skipped one."""
    match = WHOLE_NUMBER.fullmatch(text.replace("−", "-") or str(SKIPPED))
    return int(match[1]) if match else None


class _Columns:
    """Where a file keeps each part of a ranking."""

    def __init__(self, table: DelimitedFile) -> None:
        self.name = table.name
        self.language_columns = table.column("srclang"), table.column("trglang")
        self.judge_column = table.column("judgeId") or 0
        sentences = table.column("srcIndex"), table.column("segmentId")
        self.sentence_columns = [column for column in sentences if column is not None]
        if not self.sentence_columns:
            raise InputError.at(self.name, table.start + 1, "no column numbers the sentences", "Add srcIndex")
        self.systems: list[tuple[int, int]] = []
        if table.column(f"system{MAX_RANKED + 1}Id") is not None:
            cause = f"a row ranks over {MAX_RANKED} systems"
            raise InputError.at(self.name, table.start + 1, cause, "Write the rankings as pairs")
        for place in count(1):
            system, rank = table.column(f"system{place}Id"), table.column(f"system{place}rank")
            if system is None and rank is None:
                break
            if system is None or rank is None:
                cause = f"system{place}Id and system{place}rank belong together"
                raise InputError.at(self.name, table.start + 1, cause, "Add the missing column")
            self.systems.append((system, rank))

    def languages(self, row: Sequence[str]) -> Languages:
        source, target = self.language_columns
        return "" if source is None else row[source].lower(), "" if target is None else row[target].lower()

    def judge(self, row: Sequence[str], number: int) -> str:
        if not 0 < len(row[self.judge_column]) <= MAX_NAME:
            cause = "the judge's name is empty or too long"
            raise InputError.at(self.name, number, cause, f"Give judgeId 1 to {MAX_NAME} characters")
        return row[self.judge_column]

    def sentence(self, row: Sequence[str], number: int) -> int:
        """Older files leave one of the two columns at -1."""
        cell = next(
            (row[place] for place in self.sentence_columns if _whole_number(row[place]) != SKIPPED), ""
        )
        sentence = _whole_number(cell)
        if sentence is None or sentence < 0:
            cause = f"{cell[:20]!r} is no sentence number"
            raise InputError.at(self.name, number, cause, "Give srcIndex as up to nine plain digits")
        return sentence

    def ranked(self, row: Sequence[str], number: int) -> list[tuple[str, int]]:
        ranked = []
        for system, column in self.systems:
            rank = _whole_number(row[column])
            if rank is None or rank < SKIPPED:
                remedy = "Give a whole number, lower for better, or -1 for none"
                raise InputError.at(self.name, number, f"{row[column][:20]!r} is no rank", remedy)
            if rank != SKIPPED:
                if not row[system]:
                    raise InputError.at(self.name, number, "a rank has no system", "Fill in its name")
                ranked.append((row[system], rank))
        return ranked


def ranking_lines(judgments: Iterable[Judgment], languages: Languages) -> Iterator[str]:
    """The pairwise form, with each two systems in the order of their names.

    WMT's agreement script takes (A, B) and (B, A) for different items, so the order must be fixed.
    """

    def rows() -> Iterator[Sequence[object]]:
        yield HEADER.split(",")
        for number, row in enumerate(judgments, 1):
            ranks = (row.first, 1 + (row.verdict == SECOND)), (row.second, 1 + (row.verdict == FIRST))
            yield (*languages, row.sentence, row.sentence, row.judge, *min(ranks), *max(ranks), number)

    return csv_lines(rows())
