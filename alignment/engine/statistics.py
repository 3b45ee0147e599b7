"""The shape of a set of links, as in section 5.4 of Lambert et al. (2009)."""

from typing import NamedTuple

import numpy as np

from alignment.engine.link_keys import POSITIONS, run_starts
from alignment.engine.links import Links
from alignment.engine.scores import ratio
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus

MAX_FERTILITY = 4  # higher ones count as this


class Statistics(NamedTuple):
    """Counts are pooled over the corpus. Possible links count like Sure ones."""

    pairs: int
    links: int
    links_per_pair: float
    link_length: float  # mean distance between a link's two positions
    crossings: float  # per pair: steps back in the target, with the links in source order
    distortion: float  # mean length of such a step
    embedded_source: float  # per pair: source words skipped between the partners of a target word
    embedded_target: float
    unlinked_source: float  # percentage of the source words
    unlinked_target: float
    source_fertility: float  # mean links of a linked source word
    target_fertility: float
    source_fertilities: list[float]  # percentages of the source words with 0, 1, 2, 3, and 4 or more links
    target_fertilities: list[float]


def link_statistics(links: Links, text: Bitext) -> Statistics:
    """Describe links that are in range for the text."""
    pairs, count = len(links), len(links.source)
    steps = np.diff(links.target)[np.diff(links.rows) == 0]
    drops = -steps[steps < 0]
    source = fertilities(text.source, links.rows, links.source)
    target = fertilities(text.target, links.rows, links.target)
    source_shares, target_shares = _shares(source), _shares(target)
    return Statistics(
        pairs=pairs,
        links=count,
        links_per_pair=ratio(count, pairs),
        link_length=ratio(np.abs(links.source - links.target).sum(), count),
        crossings=ratio(len(drops), pairs),
        distortion=ratio(drops.sum(), len(drops)),
        embedded_source=ratio(_embedded_targets(links.swapped()), pairs),
        embedded_target=ratio(_embedded_targets(links), pairs),
        unlinked_source=source_shares[0],
        unlinked_target=target_shares[0],
        source_fertility=ratio(count, int(np.count_nonzero(source))),
        target_fertility=ratio(count, int(np.count_nonzero(target))),
        source_fertilities=source_shares,
        target_fertilities=target_shares,
    )


def fertilities(side: Corpus, rows: Array, positions: Array) -> Array:
    """The number of links of each token of one side, given each link's pair and position on that side."""
    return np.bincount(side.offsets[rows] + positions, minlength=len(side.tokens))


def _shares(fertility: Array) -> list[float]:
    counts = np.bincount(np.minimum(fertility, MAX_FERTILITY), minlength=MAX_FERTILITY + 1)
    return [ratio(100 * count, len(fertility)) for count in counts]


def _embedded_targets(links: Links) -> int:
    gaps = np.diff(links.target, prepend=0) - 1
    gaps[run_starts(links.rows.astype(np.int64) * POSITIONS + links.source)] = 0
    return int(gaps.sum())
