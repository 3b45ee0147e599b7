"""What a word is linked to, across a corpus."""

from typing import Any

import numpy as np

from alignment.engine.link_keys import run_starts
from alignment.engine.links import Links
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext

MAX_PARTNERS = 40


class Concordance:
    """The occurrences of a word on one side, whatever its case, and the other side's words linked to them."""

    def __init__(self, text: Bitext, links: Links, word: str, side: str) -> None:
        self.side, self.other = (text.source, text.target) if side == "source" else (text.target, text.source)
        self.positions = self.side.positions_of(word)
        self.rows = _distinct(self.side.rows_of(self.positions))
        own, partner = (links.source, links.target) if side == "source" else (links.target, links.source)
        ends = self.side.offsets[:-1].repeat(np.diff(links.offsets)) + own
        marked = np.zeros(len(self.side.tokens), bool)
        marked[self.positions] = True
        linked = np.flatnonzero(marked[ends])
        self.link_rows = links.rows[linked]
        self.partners = self.other.tokens[self.other.offsets[self.link_rows] + partner[linked]]
        marked[ends[linked]] = False
        self.unlinked = np.flatnonzero(marked)

    def summary(self) -> dict[str, Any]:
        counts = np.bincount(self.partners)
        commonest = np.argsort(-counts, kind="stable")[: min(MAX_PARTNERS, np.count_nonzero(counts))]
        partners = [{"word": self.other.words[word], "links": int(counts[word])} for word in commonest]
        return {"occurrences": len(self.positions), "unlinked": len(self.unlinked), "partners": partners}

    def rows_linked_to(self, partner: str) -> Array:
        word = self.other.words.index(partner) if partner in self.other.words else -1
        return _distinct(self.link_rows[self.partners == word])

    def rows_unlinked(self) -> Array:
        return _distinct(self.side.rows_of(self.unlinked))


def _distinct(rows: Array) -> Array:
    """Of rows that are in order already."""
    return rows[run_starts(rows)]
