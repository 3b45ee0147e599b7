"""Where to break a long sentence pair into bands, so that few links run from one band to another."""

from collections.abc import Sequence

import numpy as np

from workbench.core.compute.arrays import Array

LEAST_FILL = 0.6  # of a band, by its longer side
IMBALANCE_COST = 2.0  # in broken links, of leaving one side a whole band further on than the other
SLACK_COST = 1.0  # in broken links, of a band that is left empty


def wrap(
    source_widths: Sequence[float],
    target_widths: Sequence[float],
    links: Sequence[tuple[int, int]],
    room: float,
) -> list[tuple[range, range]]:
    """The source and the target positions of each band. Only a word wider than `room` overfills one."""
    source_edges, target_edges = (np.cumsum([0, *widths]) for widths in (source_widths, target_widths))
    cells = np.array(links, np.int64).reshape(-1, 2)
    bands, i, j = [], 0, 0
    while True:
        source, target = source_edges[i:] - source_edges[i], target_edges[j:] - target_edges[j]
        ahead = cells[(cells[:, 0] >= i) & (cells[:, 1] >= j)] - (i, j)
        source_words, target_words = _next_band(source / room, target / room, ahead)
        bands.append((range(i, i + source_words), range(j, j + target_words)))
        i, j = i + source_words, j + target_words
        if (i, j) == (len(source_widths), len(target_widths)):
            return bands


def _next_band(source: Array, target: Array, links: Array) -> tuple[int, int]:
    """How many of each side's words to take. `source[n]` is the width of n words, in bands."""
    most = [
        min(len(side) - 1, max(1, int(np.searchsorted(side, 1, "right")) - 1)) for side in (source, target)
    ]
    if most == [len(source) - 1, len(target) - 1]:
        return most[0], most[1]
    # before[i, j] counts the links among the first i source and j target words; the last index means all.
    before = np.zeros((most[0] + 2, most[1] + 2))
    np.add.at(before, tuple(np.minimum(links, most).T + 1), 1)
    before = before.cumsum(axis=0).cumsum(axis=1)
    broken = before[:-1, -1:] + before[-1:, :-1] - 2 * before[:-1, :-1]
    taken_source, taken_target = source[: most[0] + 1, None], target[None, : most[1] + 1]
    fill = np.maximum(taken_source, taken_target)
    lead = taken_source / max(source[-1], 1e-9) - taken_target / max(target[-1], 1e-9)
    cost = broken + IMBALANCE_COST * np.abs(lead) * min(source[-1], target[-1]) + SLACK_COST * (1 - fill)
    cost[fill < min(LEAST_FILL, fill.max())] = np.inf
    source_words, target_words = np.unravel_index(cost.argmin(), cost.shape)
    return int(source_words), int(target_words)
