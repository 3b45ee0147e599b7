"""Precision, recall, F and AER against Sure and Possible links, and where two sets of links differ."""

from typing import NamedTuple

import numpy as np

from alignment.engine.link_keys import found_in, keys_of
from alignment.engine.links import Links
from workbench.core.compute.arrays import Array


class Scores(NamedTuple):
    """Percentages. A ratio with nothing below the line counts as 0."""

    precision: float
    recall: float
    f: float
    aer: float


class Matches(NamedTuple):
    """Counts for each pair. A is the links, S the Sure gold links and G all gold links."""

    links: Array  # |A|
    sure: Array  # |S|
    in_sure: Array  # |A ∩ S|
    in_gold: Array  # |A ∩ G|

    @property
    def errors(self) -> Array:
        """Wrong links plus missed Sure links: the numerator of each pair's AER."""
        return self.links - self.in_gold + self.sure - self.in_sure

    def scores(self) -> Scores:
        """The scores of the summed counts."""
        links, sure, in_sure, in_gold = (int(counts.sum()) for counts in self)
        precision, recall = ratio(100 * in_gold, links), ratio(100 * in_sure, sure)
        f = ratio(2 * precision * recall, precision + recall)
        return Scores(precision, recall, f, ratio(100 * int(self.errors.sum()), links + sure))


def ratio(above: float, below: float) -> float:
    return float(above / below) if below else 0.0


def score_links(links: Links, gold: Links) -> Scores:
    """Score links against gold links for the same pairs. Whether the former are Sure does not matter."""
    return matches(links, gold).scores()


def matches(links: Links, gold: Links) -> Matches:
    sure = gold.where(gold.sure)
    return Matches(np.diff(links.offsets), np.diff(sure.offsets), _common(links, sure), _common(links, gold))


def disagreements(one: Links, other: Links) -> Array:
    """For each pair, the number of links that only one of two sets has."""
    return np.diff(one.offsets) + np.diff(other.offsets) - 2 * _common(one, other)


def _common(one: Links, other: Links) -> Array:
    if len(one) != len(other):
        raise ValueError(f"links for {len(one)} pairs cannot be compared with links for {len(other)}")
    return np.bincount(one.rows[found_in(keys_of(one), keys_of(other))], minlength=len(one))
