"""Kneser-Ney estimation: interpolated modified as in KenLM, and unmodified backoff as in SRILM."""

from typing import NamedTuple

import numpy as np

from translation.engine.lm.ngrams import END, MARKS, START, UNKNOWN, NgramLevel
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.sorting import number_pairs

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # for counts of 1, 2 and more
FIRST_ORDER_WITHOUT_SINGLETONS = 3  # in an unmodified model


class Estimate(NamedTuple):
    levels: list[NgramLevel]
    fallback_orders: list[int]  # where the counts of counts gave no discounts


class _Counts(NamedTuple):
    """The distinct n-grams of one order. `context` and `suffix` are rows one order down."""

    context: Array
    word: Array
    suffix: Array
    adjusted: Array


def estimate(tokens: Array, offsets: Array, size: int, order: int, smoothing: str = "modified") -> Estimate:
    """A model of sentences with ids below `size`. Empty ones are skipped; unseen ids score as unknown."""
    counts = _count(*_pad(tokens, offsets, size), size, order)
    return _interpolated(counts, size) if smoothing == "modified" else _backed_off(counts, size)


def _pad(tokens: Array, offsets: Array, size: int) -> tuple[Array, Array]:
    """The text with marks around each sentence, and each token's place in its sentence."""
    lengths = np.diff(offsets)
    lengths = lengths[lengths > 0] + 2
    bounds = offsets_of(lengths)
    text = np.full(bounds[-1], size + START, np.int32)
    text[bounds[1:] - 1] = size + END
    place = (np.arange(len(text)) - np.repeat(bounds[:-1], lengths)).astype(np.int32)
    text[(place > 0) & (text != size + END)] = tokens
    return text, place


def _count(text: Array, place: Array, size: int, order: int) -> list[_Counts]:
    """Adjusted counts: raw at the top order and after `<s>`, otherwise the number of left extensions."""
    ids = size + len(MARKS)
    nothing = np.zeros(ids, np.int32)
    counts = [_Counts(nothing, np.arange(ids, dtype=np.int32), nothing, np.bincount(text, minlength=ids))]
    ending_at = text.copy()  # the row of the last order's n-gram that ends at each position
    for n in range(2, order + 1):
        ends = np.flatnonzero(place >= n - 1)
        examples, rows, raw = number_pairs(ending_at[ends - 1], text[ends])
        example = ends[examples]
        suffix = ending_at[example]
        extensions = np.bincount(suffix, minlength=len(counts[-1].adjusted))
        np.copyto(counts[-1].adjusted, extensions, where=extensions > 0)  # nothing extends `<s>`
        counts.append(_Counts(ending_at[example - 1], text[example], suffix, raw))
        ending_at[ends] = rows
    counts[0].adjusted[size + START] = 0
    return counts


def _counts_of_counts(count: Array) -> list[int]:
    """How many n-grams have a count of 1, 2, 3 and 4."""
    return list(np.bincount(np.minimum(count, 5), minlength=6)[1:5])


def _modified_discounts(count: Array) -> list[float] | None:
    n = _counts_of_counts(count)
    if not all(n[:3]):
        return None
    y = n[0] / (n[0] + 2 * n[1])
    discounts = [k - (k + 1) * y * n[k] / n[k - 1] for k in (1, 2, 3)]
    return discounts if min(discounts) > 0 else None


def _interpolated(counts: list[_Counts], size: int) -> Estimate:
    predicted = np.count_nonzero(counts[0].adjusted[:size]) + 2  # with `<unk>` and `</s>`
    lower = np.array([1 / predicted])
    probabilities, weights, fallbacks = [], [], []
    for n, (context, _, suffix, count) in enumerate(counts, 1):
        discounts = _modified_discounts(count)
        if discounts is None:
            fallbacks.append(n)
        discount = np.array([0, *(discounts or FALLBACK_DISCOUNTS)])[np.minimum(count, 3)]
        total = np.bincount(context, count, len(lower))
        spare = np.bincount(context, discount, len(lower))
        weight = np.divide(spare, total, out=np.ones(len(lower)), where=total > 0)
        lower = (count - discount) / np.maximum(total, 1)[context] + weight[context] * lower[suffix]
        probabilities.append(lower)
        weights.append(weight)
    return Estimate(_levels(counts, probabilities, weights), fallbacks)


def _backed_off(counts: list[_Counts], size: int) -> Estimate:
    lower = np.ones(1)
    probabilities, weights, stored, fallbacks = [], [], [], []
    for n, (context, _, suffix, count) in enumerate(counts, 1):
        once, twice, *_ = _counts_of_counts(count)
        if not (once and twice):
            fallbacks.append(n)
        discount = once / (once + 2 * twice) if once and twice else FALLBACK_DISCOUNTS[0]
        kept = count > (n >= FIRST_ORDER_WITHOUT_SINGLETONS)
        own = kept * (count - discount) / np.maximum(np.bincount(context, count, len(lower)), 1)[context]
        weight: Array = 1 - np.bincount(context, own, len(lower))
        if n > 1:  # what the unigrams leave goes to `<unk>` alone
            weight = weight / (1 - np.bincount(context, kept * lower[suffix], len(lower)))
        lower = np.where(kept, own, weight[context] * lower[suffix])
        if n == 1 and not kept.any():
            lower[[size + UNKNOWN, size + END]] = 0.5
        probabilities.append(lower)
        weights.append(weight)
        stored.append(kept)
    return Estimate(_only(_levels(counts, probabilities, weights), stored), fallbacks)


def _levels(counts: list[_Counts], probabilities: list[Array], weights: list[Array]) -> list[NgramLevel]:
    """`weights[n]` holds the backoff weights of the contexts of `counts[n]`."""
    backoffs = [*weights[1:], np.ones(len(probabilities[-1]))]
    return [
        NgramLevel(
            ngrams.context, ngrams.word, np.log(p).astype(np.float32), np.log(backoff).astype(np.float32)
        )
        for ngrams, p, backoff in zip(counts, probabilities, backoffs, strict=True)
    ]


def _only(levels: list[NgramLevel], kept: list[Array]) -> list[NgramLevel]:
    """The unigrams, the n-grams in the masks, and their prefixes."""
    kept[0][:] = True
    for n in range(len(levels) - 1, 0, -1):
        kept[n - 1][levels[n].context[kept[n]]] = True
    chosen = [levels[0]]
    for level, mask, below in zip(levels[1:], kept[1:], kept, strict=False):
        renumbered = level._replace(context=(np.cumsum(below, dtype=np.int32) - 1)[level.context])
        chosen.append(NgramLevel._make(column[mask] for column in renumbered))
    return chosen
