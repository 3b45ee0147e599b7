"""What is recorded about an alignment set."""

from typing import Any

from alignment.gold.records import LinksRecord

Setting = bool | int | float | str


class AlignmentRecord(LinksRecord):
    # For a set that an aligner made:
    settings: dict[str, Setting] = {}  # the method, and each setting that it uses
    chosen: dict[str, Setting] | None = None  # the settings that were given, which override the weights' own
    threshold: float | None = None  # the one that was given, if any
    weights: dict[str, Any] | None = None  # as in a weights file
    encoder: dict[str, str] | None = None  # the name, revision and digest of neural's pretrained model
    taught: bool = False  # it learned from the links of `gold`, which otherwise only chose its weights
    cross_validated: dict[str, float] | None = None  # the fields of `Scores`, on `gold`
    trains_on_scored: bool = False  # as in the papers, the `scored_on` sentences are in its training text
    # For a set whose links were corrected:
    traced_output: str | None = None  # the key of the output whose errors chose the pairs
    campaigns: list[str] = []  # the keys of the campaigns that made the corrections
    corrected_pairs: int = 0
    changed_pairs: int = 0
