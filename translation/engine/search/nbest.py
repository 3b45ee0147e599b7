"""From each sentence's best paths to the `Hypotheses` of a text, for both kinds of decoder."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.model import Hypotheses
from workbench.core.compute.arrays import Array, offsets_of, select_rows
from workbench.core.compute.threads import map_chunks
from workbench.core.corpus import Corpus

COPIED = -1  # the unit of a source word that passes through
COPY_PENALTY = -100.0  # added to the score for each such word; never tuned
SENTENCES_PER_CHUNK = 8


class Options(NamedTuple):
    """What the arcs of a text's lattices translate with, a row for each option.

    `source.renumber(target_words)` gives the ids of copied words, and the vocabulary that holds them.
    """

    target: Corpus
    units: Array  # int32: the phrase or tuple, or COPIED
    source_lengths: Array  # int32


class SentenceList(NamedTuple):
    """One sentence's translations, best first."""

    offsets: Array  # translation h takes options[offsets[h]:offsets[h + 1]], as in `Paths`
    options: Array
    features: Array  # a row for each translation
    order: Array  # flat: each translation's source positions, in the order that its options cover them


def decode_text(
    decode_sentence: Callable[[int], SentenceList], sentences: int, options: Options, weights: Array
) -> Hypotheses:
    """Call `decode_sentence(row)` for each row, on threads, and join the lists."""
    chunks = map_chunks(
        lambda start, stop: [decode_sentence(row) for row in range(start, stop)],
        sentences,
        SENTENCES_PER_CHUNK,
    )
    lists = [found for chunk in chunks for found in chunk]
    chosen = _joined([found.options for found in lists], np.int32)
    unit_offsets = offsets_of(_joined([np.diff(found.offsets) for found in lists], np.int64))
    features = _joined([found.features for found in lists], np.float32).reshape(-1, len(weights))
    items, word_offsets = select_rows(options.target.offsets, chosen)
    # A row for each option that was chosen: its unit, and how many words it reads and writes.
    described = np.column_stack((options.units, options.source_lengths, options.target.lengths))
    units = described.astype(np.int32).take(chosen, axis=0)
    copies = np.diff(offsets_of(units[:, 0] == COPIED)[unit_offsets])
    return Hypotheses(
        lists=offsets_of([len(found.features) for found in lists]),
        words=Corpus(options.target.tokens[items], word_offsets[unit_offsets], options.target.words),
        features=features,
        scores=(features * np.asarray(weights, np.float64)).sum(axis=1) + COPY_PENALTY * copies,
        unit_offsets=unit_offsets,
        units=units,
        order_offsets=offsets_of(units[:, 1])[unit_offsets],
        order=_joined([found.order for found in lists], np.int32),
    )


def _joined(parts: Sequence[Array], dtype: type) -> Array:
    return np.concatenate([np.empty(0, dtype), *parts], axis=None, dtype=dtype)
