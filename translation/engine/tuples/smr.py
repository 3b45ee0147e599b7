"""Statistical machine reordering: a tuple system that translates word classes into their order."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from translation.engine.model import Factored
from translation.engine.search.trie import number_rows
from translation.engine.settings import SystemSettings
from translation.engine.tuples.decoder import GraphDecoder
from translation.engine.tuples.extraction import Tuples
from translation.engine.tuples.graph import chain
from translation.engine.tuples.options import Scorers
from translation.engine.tuples.rules import Blocks, reordered_blocks
from translation.engine.tuples.table import TupleTable, build_table
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus
from workbench.core.progress import tracked
from workbench.core.tagging.analyser import Analyser
from workbench.core.tagging.tagger import Tagger

VERSION = 1  # of the classes' tagger, which runs share
BEAM = 8
WORDS_PER_COUNT = 10_000  # a unit must occur once in this many words of training text,
MIN_COUNTS = (2, 30)  # but the count asked for stays in this range
BATCH = 10_000  # sentences whose spans are held at once


@dataclass(frozen=True, eq=False)
class Reorderer:
    classes: Tagger
    table: TupleTable  # a target word is how far ahead the word that belongs in its place stands

    @classmethod
    def train(cls, source: Corpus, order: Array, settings: SystemSettings, whole: Corpus) -> "Reorderer":
        """Learn to give `source` this order. Classes come from `whole`, which does not depend on links."""
        tagger = _class_tagger(whole, settings.smr_classes)
        classes = tagger.tag(source)
        blocks = _frequent(reordered_blocks(order, settings.rule_length), classes)
        units = _units(classes, _outermost(blocks, len(order)))
        return cls(tagger, build_table(units, settings.smr_order, settings.tuple_limit)[0])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Reorderer":
        return cls(
            Tagger.from_arrays(store.part("classes", arrays)),
            TupleTable.from_arrays(store.part("table", arrays)),
        )

    def to_arrays(self) -> dict[str, Array]:
        return store.prefixed("classes", self.classes.to_arrays()) | store.prefixed(
            "table", self.table.to_arrays()
        )

    def order(self, text: Corpus) -> Array:
        """The text's positions in their likeliest order."""
        classes = self.classes.tag(text)
        distances = np.array(self.table.target.words, np.int64)
        moves = [np.empty(0, np.int32)]
        for start in tracked(range(0, len(text), BATCH)):
            batch = classes.select(np.arange(start, min(start + BATCH, len(text))))
            graph = chain(len(batch.tokens))
            decoder = GraphDecoder(Scorers(self.table), Factored(batch), graph, ["tuple_model"], BEAM)
            moves.append(decoder.decode(np.ones(1)).words.tokens)
        return np.arange(len(text.tokens)) + distances[np.concatenate(moves)]


def _class_tagger(text: Corpus, classes: int) -> Tagger:
    key = {"text": text.digest, "classes": classes, "version": VERSION}
    arrays = store.shared("smr-classes", key, lambda: Analyser.induce(text, "", classes).tagger.to_arrays())
    return Tagger.from_arrays(arrays)


def _frequent(blocks: Blocks, classes: Corpus) -> Blocks:
    """Without the rare units, which would reorder the training text far better than any other."""
    min_count = np.clip(len(classes.tokens) // WORDS_PER_COUNT, *MIN_COUNTS)
    _, numbers, counts = number_pairs(number_rows(blocks.text(classes))[1], number_rows(blocks.orders)[1])
    return blocks.select(np.flatnonzero(counts[numbers] >= min_count))


def _outermost(blocks: Blocks, size: int) -> Blocks:
    """The blocks that overlap no longer one that is kept, and no earlier one of their own length."""
    taken, kept = np.zeros(size, bool), [np.empty(0, np.int64)]
    for length in np.unique(blocks.orders.lengths)[::-1]:
        rows = np.flatnonzero(blocks.orders.lengths == length)
        rows = rows[~taken[blocks.starts[rows, None] + np.arange(length)].any(axis=1)]
        rows = rows[np.diff(blocks.starts[rows], prepend=-length) >= length]
        taken[blocks.starts[rows, None] + np.arange(length)] = True
        kept.append(rows)
    return blocks.select(np.concatenate(kept))


def _units(classes: Corpus, blocks: Blocks) -> Tuples:
    """The text cut into these disjoint blocks and words that stay, then each class as an extra unit."""
    tokens = np.append(classes.tokens, np.arange(len(classes.words), dtype=np.int32))
    positions = blocks.text(Corpus(np.arange(len(tokens)), classes.offsets, ())).tokens
    starts = np.repeat(blocks.starts, blocks.orders.lengths)
    reach = len(blocks.orders.words)  # a move's id is its distance plus this, so that no id is negative
    moves = np.full(len(tokens), reach, np.int32)
    moves[positions] += starts + blocks.orders.tokens - positions
    is_bound = np.ones(len(tokens) + 1, bool)
    is_bound[positions] = positions == starts
    bounds = np.flatnonzero(is_bound)
    names = [str(distance) for distance in range(-reach, reach)]
    return Tuples(
        source=Corpus(tokens, bounds, classes.words),
        target=Corpus(moves, bounds, names),
        tags=None,
        sentences=np.searchsorted(bounds, classes.offsets),
    )
