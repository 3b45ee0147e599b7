"""What is recorded about a gold set, and about any stored links."""

from workbench.jobs.records import ResultRecord


class LinksRecord(ResultRecord):
    statistics: dict[str, int | float | list[float]] = {}  # the fields of `Statistics`
    file: str | None = None  # the upload that the links came from
    read_as: str | None = None  # that file's format, base and direction


class GoldRecord(LinksRecord):
    sure: int = 0
    possible: int = 0
    no_translation: int = 0  # words that are marked so
    # For a new version of an earlier set:
    number: int = 1
    previous: str | None = None  # that set's key
    previous_name: str | None = None
    changes: dict[str, int] = {}  # the totals of `GoldSet.changes`
    # For a set that was frozen from a campaign:
    campaign: str | None = None
    campaign_key: str | None = None
    merge_rule: str | None = None
    part: str | None = None
    annotators: list[str] = []
    adjudicated_pairs: int = 0
    doubtful_pairs_left_out: int = 0  # for an unsettled flag, a lapsed adjudication or an awaited look
    corrected_pairs: int = 0  # whose tokens were corrected in the campaign
    excluded_pairs: int = 0
