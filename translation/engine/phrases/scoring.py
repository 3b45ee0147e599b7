"""A phrase table's scores, as natural logarithms. They are made from the counts at look-up."""

import numpy as np

from translation.engine.phrases.table import PhraseTable
from translation.engine.settings import SystemSettings
from workbench.core.compute.arrays import Array, offsets_of

ORIENTATION_PRIOR = 0.5
FALLBACK_DISCOUNTS = np.array([0.25, 0.5, 0.75])


def translation_scores(
    table: PhraseTable, entries: Array, offsets: Array, settings: SystemSettings
) -> dict[str, Array]:
    """The TRANSLATION and RARITY features. `offsets` must group all entries of each source phrase."""
    counts, sizes = pair_counts(table, entries), np.diff(offsets)
    source_count = np.diff(offsets_of(counts)[offsets]).astype(np.float32).repeat(sizes)
    kept, targets = counts.astype(np.float32), table.target_numbers(entries)
    if settings.phrase_smoothing == "kneser-ney":
        discount = discounts(table.counts_of_counts).astype(np.float32)[np.minimum(counts, 3) - 1]
        kinds = sizes.astype(np.float32).repeat(sizes) * table.target_kinds[targets].astype(np.float32)
        kept += discount * (kinds / table.pairs - 1)
    scores = {
        "phrase_inverse": np.log(kept / table.target_counts[targets].astype(np.float32)),
        "lexical_inverse": _span_sums(table.source_scores, entries["source"], entries["source_length"]),
        "phrase_direct": np.log(kept / source_count),
        "lexical_direct": _span_sums(table.target_scores, entries["target"], entries["target_length"]),
    }
    if settings.count_features:
        scores |= {"seen_once": counts == 1, "seen_twice": counts == 2}
    return scores


def span_positions(starts: Array, lengths: Array) -> Array:
    """All positions of these spans, one span after another."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)


def _span_sums(scores: Array, starts: Array, lengths: Array) -> Array:
    """No span may be empty."""
    return np.add.reduceat(scores.take(span_positions(starts, lengths)), offsets_of(lengths)[:-1])


def pair_counts(table: PhraseTable, entries: Array) -> Array:
    tallies = table.tallies.take(entries["tally"], axis=0)
    return tallies[:, 0] + tallies[:, 1] + tallies[:, 2]


def discounts(counts_of_counts: Array) -> Array:
    """Chen and Goodman's discounts for pairs seen once, twice and more; fixed ones if these are unusable."""
    seen, counts = counts_of_counts[1:5], np.arange(1, 4)
    if not seen.all():
        return FALLBACK_DISCOUNTS
    estimated = counts - (counts + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return estimated if (estimated > 0).all() else FALLBACK_DISCOUNTS


def reordering_scores(tallies: Array) -> Array:
    """The six msd-bidirectional-fe scores of each tally."""
    smoothed = tallies.astype(np.float32) + ORIENTATION_PRIOR
    return np.log(smoothed / (smoothed[:, 0] + smoothed[:, 1] + smoothed[:, 2])[:, None])
