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
    """Add each gold pair to the text, unless it is there already. The text's rows and word ids stay."""
    if gold is None:
        return Joined(text, np.zeros(0, np.int64))
    both = text + gold.text
    prints = both.source.fingerprints + both.target.fingerprints
    first_rows: dict[tuple[bytes, bytes], int] = {}
    added: list[int] = []
    rows = []
    for row in np.flatnonzero(np.isin(prints, prints[len(text) :])).tolist():
        pair = both.source.ids(row).tobytes(), both.target.ids(row).tobytes()
        if row < len(text):
            first_rows.setdefault(pair, row)
            continue
        if pair not in first_rows:
            first_rows[pair] = len(text) + len(added)
            added.append(row - len(text))
        rows.append(first_rows[pair])
    return Joined(text + gold.text.select(added) if added else text, np.array(rows, np.int64))


def scored(links: Links, pairs: int, joined: Joined, gold: Gold | None) -> Aligned:
    """The result of an aligner that linked `joined.text`, of which the first `pairs` rows were asked for."""
    scores = score_links(links.select(joined.rows), gold.links) if gold else None
    return Aligned(links.first_rows(pairs), scores)
