"""Links to browse: one set alone, two sets overlaid, or one set against gold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from alignment.engine.links import Links
from alignment.engine.scores import disagreements, matches
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext


@dataclass(frozen=True, eq=False)
class ShownLinks:
    text: Bitext
    links: Links
    name: str
    other: Links | None = None
    other_name: str = ""
    against_gold: bool = False
    lines: Array | None = None  # each row's line in its file, where the rows are a part of it

    @cached_property
    def differences(self) -> Array:
        """For each pair, its errors against gold, or the links that only one of two sets has."""
        if self.other is None:
            return np.zeros(len(self.links), np.int64)
        return (
            matches(self.links, self.other).errors
            if self.against_gold
            else disagreements(self.links, self.other)
        )

    @cached_property
    def worst_first(self) -> Array:
        return np.argsort(-self.differences, kind="stable")

    @property
    def legend(self) -> dict[str, str]:
        """What each kind of link in `pair` means."""
        if self.other is None:
            return {"sure": "Link"} if self.links.sure.all() else {"sure": "Sure", "possible": "Possible"}
        if self.against_gold:
            return {"sure": "Right", "first": "Wrong", "second": "Missed Sure", "possible": "Unused Possible"}
        return {"sure": "In both", "first": f"Only {self.name}", "second": f"Only {self.other_name}"}

    def line(self, row: int) -> int:
        return row + 1 if self.lines is None else int(self.lines[row])

    def row_at(self, line: int) -> int:
        """The row of a line, or the next one that there is."""
        return line - 1 if self.lines is None else int(np.searchsorted(self.lines, line))

    def row_of(self, line: int) -> int | None:
        """The row of a line, if it is here."""
        row = self.row_at(line)
        return row if 0 <= row < len(self.links) and self.line(row) == line else None

    def pair(self, row: int) -> dict[str, Any]:
        confidences = self.links.confidence
        links = [
            {"source": source, "target": target, "kind": kind, "confidence": None}
            for (source, target), kind in self._kinds(row).items()
        ]
        if confidences is not None:
            own = confidences[self.links.offsets[row] : self.links.offsets[row + 1]]
            for link, confidence in zip(links, own.tolist(), strict=False):
                link["confidence"] = round(confidence, 4)
        tokens = {"source": self.text.source.sentence(row), "target": self.text.target.sentence(row)}
        differences = sum(link["kind"] in ("first", "second") for link in links)
        return {"line": self.line(row), **tokens, "links": links, "differences": differences}

    def _kinds(self, row: int) -> dict[tuple[int, int], str]:
        """The kind of each linked cell, with this set's own first and in their order."""
        own = {link[:2]: link.sure for link in self.links.row(row)}
        if self.other is None:
            return {cell: "sure" if sure else "possible" for cell, sure in own.items()}
        others = {link[:2]: link.sure or not self.against_gold for link in self.other.row(row)}
        kinds = {cell: "sure" if cell in others else "first" for cell in own}
        return kinds | {
            cell: "second" if sure else "possible" for cell, sure in others.items() if cell not in own
        }
