"""Adding gold sentences to an aligner's text."""

from typing import NamedTuple

import numpy as np

from alignment.engine.contract import Aligned
from alignment.engine.links import Gold, Links
from alignment.engine.scores import score_links
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext


class Joined(NamedTuple):
    text: Bitext  # the given text, then the gold pairs that it lacked
    rows: Array  # the row of each gold pair in it


def join_gold(text: Bitext, gold: Gold | None) -> Joined:
    """Add each gold pair to the text, unless it is there already in any case. Rows and word ids stay."""
    return Joined(text, np.zeros(0, np.int64)) if gold is None else join_pairs(text, gold.text)


def join_pairs(text: Bitext, pairs: Bitext) -> Joined:
    """What `join_gold` does, for pairs without links. A pair that is repeated among them is added once."""
    rows, first_copies = pairs.rows_in(text), pairs.rows_in(pairs)
    missing = rows < 0
    added = np.unique(first_copies[missing])
    rows = np.where(missing, len(text) + np.searchsorted(added, first_copies), rows)
    return Joined(text + pairs.select(added) if len(added) else text, rows)


def scored(links: Links, pairs: int, joined: Joined, gold: Gold | None) -> Aligned:
    """The result of an aligner that linked `joined.text`, of which the first `pairs` rows were asked for."""
    scores = score_links(links.select(joined.rows), gold.links) if gold else None
    return Aligned(links.first_rows(pairs), scores)
