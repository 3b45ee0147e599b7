"""What is kept with a campaign, besides its settings and its items."""

from typing import Any

from workbench.core.records import Record
from workbench.jobs.records import ResultRecord


class SentTrace(Record):
    """The trace whose training pairs a campaign corrects. It also keeps the trace form's other values."""

    output: str  # the key of the traced output
    line: int  # from 1
    size: int
    words: dict[int, dict[str, list[int]]] = {}  # by row and side, the traced tokens of each training pair


class CampaignRecord(ResultRecord):
    regular_items: int = 0
    practice_items: int = 0
    check_items: int = 0
    repeated_lines: int = 0  # left out, since an earlier line has the same text
    identical: int = 0  # items whose outputs are the same, which nobody is shown
    form: dict[str, Any] | None = None  # the casing and tokenisation in which judges see outputs
    trace: SentTrace | None = None
    amendments: int = 0  # how often it has grown, or its people per item were changed

    # Of an import:
    file: str = ""
    format: str = ""
    notes: list[str] = []  # what the reader left out or added
    sentences: int = 0
    answers: int = 0
    people: int = 0
    numbered_from: int = 1  # the file's first sentence number, which an export gives back
    languages: str = ""  # the pair that was read, of a file with several
    groups: bool = False  # `A+B` stands for two systems with identical output
