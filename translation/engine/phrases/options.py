"""The candidates that the search may use under one set of weights, ranked for it."""

from typing import NamedTuple

import numpy as np

from translation.engine.phrases.extraction import MONOTONE
from translation.engine.phrases.features import FORWARD
from translation.engine.search.heap import entry, pop, push
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel

OPTION = np.dtype(
    [
        ("estimate", np.float32),  # `score`, with guesses at the language models and the forward reordering
        ("score", np.float32),  # weighted features that need no context, and the backward reordering
        ("forward", np.float32, 3),  # weighted, by the next phrase's orientation
        ("tally", np.int32),  # equal where `forward` is
        ("candidate", np.int32),
        ("first_word", np.int32),
        ("stop_word", np.int32),
    ],
    align=True,
)

# A source phrase has the options first:stop. `best` holds the first one's estimate in each orientation.
SPAN = np.dtype([("first", np.int32), ("stop", np.int32), ("best", np.float32, 3)], align=True)


class Ranked(NamedTuple):
    options: Array  # OPTION, at [orientation, index]: a phrase's options, best first for that orientation
    spans: Array  # SPAN, at [token, length - 1]


def best_of_groups(scores: Array, offsets: Array, limit: int) -> tuple[Array, Array]:
    """The indices of each group's `limit` best float32 scores, best first, and their offsets."""
    sizes = np.diff(offsets)
    kept = offsets_of(np.minimum(sizes, limit))
    best = np.empty(kept[-1], np.int64)
    _best_of_groups(scores, offsets, kept, np.empty(sizes.max(initial=0), np.int64), best)
    return best, kept


@kernel(_nrt=False)
def _best_of_groups(scores: Array, offsets: Array, kept: Array, heap: Array, best: Array) -> None:
    for group in range(len(offsets) - 1):
        size = offsets[group + 1] - offsets[group]
        for index in range(offsets[group], offsets[group + 1]):
            push(heap, index - offsets[group], entry(np.float64(scores[index]), index))
        for rank in range(kept[group + 1] - kept[group]):
            best[kept[group] + rank] = pop(heap, size - rank)


def rank_options(options: Array, reordering: Array, offsets: Array, phrases: Array) -> Ranked:
    """Add the weighted `reordering` scores to options that `offsets` groups by phrase, and sort them.

    `phrases` numbers the text's spans, as `find_phrases` does.
    """
    options["forward"] = reordering[:, FORWARD:]
    options["estimate"] += reordering[:, FORWARD + MONOTONE]
    ranked = np.empty((3, len(options)), OPTION)
    spans = np.zeros(len(offsets), SPAN)  # the last, for ABSENT, has no options
    spans["first"][:-1], spans["stop"][:-1] = offsets[:-1], offsets[1:]
    used = np.flatnonzero(np.diff(offsets))
    for orientation, row in enumerate(ranked):
        backward = reordering[:, orientation]
        order, _ = best_of_groups(options["estimate"] + backward, offsets, len(options))
        options.take(order, out=row, mode="clip")
        row["estimate"] += backward[order]
        row["score"] += backward[order]
        spans["best"][used, orientation] = row["estimate"][offsets[used]]
    return Ranked(ranked, spans.take(phrases.T))
