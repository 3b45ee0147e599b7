"""The links that the search considers in one sentence pair, and the order in which it takes them."""

from typing import NamedTuple

import numpy as np

from alignment.engine.discriminative.model import FERTILITIES, SOURCE, TARGET, LinkCosts
from alignment.engine.generative.cells import Cells, sentence_pair
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import step
from workbench.core.corpus import MAX_ALIGNED_WORDS

# A candidate seen from one side: its position there and on the other side, and its place in the other list.
PLACE = np.dtype([("word", "i2"), ("partner", "i2"), ("twin", "u4"), ("cost", "f8")], align=True)
NO_WORD = -1
# From high bits to low, a key in `order` holds a link's cost, its distance from the diagonal and its place.
PLACE_BITS, DISTANCE_BITS = 20, 8
PLACE_MASK = (1 << PLACE_BITS) - 1
FARTHEST = 200  # words from the diagonal. In a paragraph it bounds the candidates that common words bring
COST_RESOLUTION = 4096
Three = tuple[np.float32, np.float32, np.float32]
SORT_GAPS = (8929, 3905, 1750, 701, 301, 132, 57, 23, 10, 4, 1)


class CandidateSpace(NamedTuple):
    """Space for one pair's candidates. They take the places from 1, between two sentinels."""

    places: Array  # PLACE [side, place], sorted by word and then partner
    order: Array  # int64 keys that end in a source-side place
    steps: Array  # [side, position, n]: what one more link costs a word that has n
    association: Array  # by cell
    lowest: Array  # [side, rank, position]: the three lowest association costs of each word
    next_place: Array  # by target position

    @classmethod
    def with_room(cls, cells: int) -> "CandidateSpace":
        return cls(
            places=np.empty((2, cells + 2), PLACE),
            order=np.empty(cells, np.int64),
            steps=np.empty((2, MAX_ALIGNED_WORDS, FERTILITIES), np.float32),
            association=np.empty(cells, np.float32),
            lowest=np.empty((2, 3, MAX_ALIGNED_WORDS), np.float32),
            next_place=np.empty(MAX_ALIGNED_WORDS + 1, np.int64),
        )


class Repeats(NamedTuple):
    """For each token, how often its word has occurred earlier in the sentence."""

    source: Array
    target: Array


@step(_nrt=False)
def find_candidates(found: CandidateSpace, model: LinkCosts, cells: Cells, repeats: Repeats, row: int) -> int:
    """Fill `found` for a row, and return the number of candidates."""
    source, target, pairs = sentence_pair(cells, row)
    for cell in range(len(pairs)):
        found.association[cell] = model.association[np.uint32(pairs[cell])]
    for links in range(FERTILITIES):
        for i in range(len(source)):
            found.steps[SOURCE, i, links] = model.source_steps[source[i], links]
        for j in range(len(target)):
            found.steps[TARGET, j, links] = model.target_steps[target[j], links]
    source_repeats = repeats.source[cells.source_offsets[row] : cells.source_offsets[row + 1]]
    target_repeats = repeats.target[cells.target_offsets[row] : cells.target_offsets[row + 1]]
    _rank_words(found, source_repeats, target_repeats)
    count = _list_by_source(found, model, row, len(source), len(target))
    _list_by_target(found, count, len(target))
    _order(found, count, len(source), len(target))
    return count


@step(_nrt=False)
def _rank_words(found: CandidateSpace, source_repeats: Array, target_repeats: Array) -> None:
    """Find the costs of each word's three best partners. A repeated word counts as one partner."""
    width, lowest, never = len(target_repeats), found.lowest, np.float32(np.inf)
    for j in range(width):
        lowest[TARGET, 0, j] = lowest[TARGET, 1, j] = lowest[TARGET, 2, j] = never
    for i in range(len(source_repeats)):
        costs = found.association[i * width : (i + 1) * width]
        best = never, never, never
        for j in range(width):
            best = _three_lowest(best, never if target_repeats[j] else costs[j])
        lowest[SOURCE, 2, i] = best[2]
        if not source_repeats[i]:
            for j in range(width):
                best = _three_lowest(
                    (lowest[TARGET, 0, j], lowest[TARGET, 1, j], lowest[TARGET, 2, j]), costs[j]
                )
                lowest[TARGET, 0, j], lowest[TARGET, 1, j], lowest[TARGET, 2, j] = best


@step(forceinline=True)
def _three_lowest(best: Three, cost: np.float32) -> Three:
    """The three lowest of three ascending costs and one more."""
    return min(best[0], cost), min(best[1], max(best[0], cost)), min(best[2], max(best[1], cost))


@step(_nrt=False)
def _list_by_source(found: CandidateSpace, model: LinkCosts, row: int, height: int, width: int) -> int:
    """List the hinted links and each word's best ones, but none that makes every alignment worse.

    A new link never lessens the crossings and fills at most a hole on each side, and no link gains a word
    more than its first, or than nothing.
    """
    hints, places = model.hints, found.places[SOURCE]
    hint, count = hints.offsets[row], 0
    for i in range(height):
        costs = found.association[i * width : (i + 1) * width]
        third = found.lowest[SOURCE, 2, i]
        allowance = 2 * model.penalties.hole - min(found.steps[SOURCE, i, 0], 0)
        diagonal = i * width // height
        for j in range(width):
            cost = costs[j] - model.link_bonus
            wanted = (costs[j] <= max(third, found.lowest[TARGET, 2, j])) & (abs(j - diagonal) < FARTHEST)
            if hint < hints.offsets[row + 1] and hints.source[hint] == i and hints.target[hint] == j:
                cost = min(costs[j], model.ceiling) - model.link_bonus - hints.bonus[hint]
                wanted = True
                hint += 1
            if wanted & (cost + min(found.steps[TARGET, j, 0], 0) < allowance):
                count += 1
                places[count]["word"], places[count]["partner"], places[count]["cost"] = i, j, cost
    return count


@step(_nrt=False)
def _list_by_target(found: CandidateSpace, count: int, width: int) -> None:
    """Make the target's list by a counting sort, and give both lists sentinels that cross no link."""
    places, next_place = found.places, found.next_place
    for j in range(width + 1):
        next_place[j] = j == 0
    for place in range(1, count + 1):
        next_place[places[SOURCE, place]["partner"] + 1] += 1
    for j in range(width):
        next_place[j + 1] += next_place[j]
    for place in range(1, count + 1):
        link = places[SOURCE, place]
        link["twin"] = next_place[link["partner"]]
        next_place[link["partner"]] += 1
        twin = places[TARGET, link["twin"]]
        twin["word"], twin["partner"] = link["partner"], link["word"]
    for side in range(2):
        places[side, 0]["word"] = places[side, count + 1]["word"] = NO_WORD
        places[side, 0]["partner"], places[side, count + 1]["partner"] = 0, MAX_ALIGNED_WORDS


@step(_nrt=False)
def _order(found: CandidateSpace, count: int, height: int, width: int) -> None:
    """Sort by what a link costs on its own, and equal ones by their distance from the diagonal."""
    order = found.order
    for place in range(1, count + 1):
        link = found.places[SOURCE, place]
        i, j = link["word"], link["partner"]
        alone = link["cost"] + found.steps[SOURCE, i, 0] + found.steps[TARGET, j, 0]
        distance = int(abs((i + 0.5) / height - (j + 0.5) / width) * (1 << DISTANCE_BITS))
        rank = (int(alone * COST_RESOLUTION) << DISTANCE_BITS) | distance
        order[place - 1] = (rank << PLACE_BITS) | place
    for gap in SORT_GAPS:  # Shell's sort compiles far sooner than numba's
        for item in range(gap, count):
            key, at = order[item], item
            while at >= gap and order[at - gap] > key:
                order[at] = order[at - gap]
                at -= gap
            order[at] = key
