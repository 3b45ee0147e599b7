"""What is recorded about a system and its exports."""

from typing import Any

from workbench.core.records import Record
from workbench.jobs.records import ResultRecord


class Rebuilt(Record):
    """Why a system was built again with corrected links."""

    system: str  # the name of the old one
    output: str  # the key of the old one's output, whose errors were traced
    traced: list[int]  # the lines of those errors, from 1


class SystemRecord(ResultRecord):
    settings: dict[str, bool | int | float | str] = {}
    files: dict[str, str] = {}  # the names of the files that came with the form, by role
    rebuilt: Rebuilt | None = None
    kept_weights: dict[str, float] | None = None  # the old system's, which a rebuilt one starts from

    # Once it is built, the engine's `System.summary`:
    training: dict[str, Any] = {}
    source: dict[str, Any] = {}
    target: dict[str, Any] = {}
    statistics: dict[str, int | float | list[int]] = {}
    language_models: list[dict[str, Any]] = []
    weights: list[tuple[str, float]] = []  # pairs, since a database may reorder an object's keys
    rounds: list[dict[str, int | float]] = []


class ExportRecord(ResultRecord):
    n_best: int = 100  # translations of each sentence, in n-best lists
    bytes: int = 0  # of the file, once it is written
