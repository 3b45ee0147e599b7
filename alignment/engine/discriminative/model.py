"""What the search minimises. Both passes take this one shape, with their weights already applied."""

from typing import NamedTuple

from workbench.core.compute.arrays import Array

SOURCE, TARGET = 0, 1
FERTILITIES = 5  # a word has 0, 1, 2, 3, or 4 or more links


class Hints(NamedTuple):
    """Links that other aligners propose, in the order of `Links`. Each is a candidate, whatever its rank."""

    offsets: Array
    source: Array
    target: Array
    bonus: Array  # float32, taken off the link's cost


class Penalties(NamedTuple):
    """The weights of the features that depend on other links' positions. None may be negative."""

    crossing: float
    crossing_length: float
    hole: float


class LinkCosts(NamedTuple):
    association: Array  # float32 by word pair number; an infinite cost rules the pair out
    ceiling: float  # the highest association cost of a hinted link
    link_bonus: float
    source_steps: Array  # float32 [word, n]: what one more link costs a word that has n
    target_steps: Array
    penalties: Penalties
    hints: Hints
