"""The distinct tuples of a text, with the n-gram model over them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from translation.engine.lm.automaton import Automaton, build_automaton
from translation.engine.lm.kneser_ney import estimate
from translation.engine.search.trie import number_rows
from translation.engine.tuples.extraction import Tuples
from translation.engine.tuples.grouping import best_of_each
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.sorting import number_pairs, pair_keys, stable_order
from workbench.core.corpus import Corpus
from workbench.core.store import part, prefixed

PRUNED = 0  # the id that all pruned tuples share in the n-gram model


@dataclass(frozen=True, eq=False)
class TupleTable:
    """A row for each tuple. Those with one source side are adjacent, the commonest first."""

    source: Corpus
    target: Corpus
    tags: Corpus | None  # the target side's commonest tags
    counts: Array  # int32 columns: occurrences of the tuple, of its source side and of its target side
    ids: Array  # int32, in `ngrams`
    trie: Array  # of the source sides
    sides: Array  # the side with number n in the trie has the rows sides[n]:sides[n + 1]
    ngrams: Automaton

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "TupleTable":
        source, target = Corpus.from_arrays(arrays, "source"), Corpus.from_arrays(arrays, "target")
        tags = Corpus.from_arrays(arrays, "tags") if "tags.tokens" in arrays else None
        ngrams = Automaton.from_arrays(part("ngrams", arrays))
        return cls(
            source, target, tags, arrays["counts"], arrays["ids"], arrays["trie"], arrays["sides"], ngrams
        )

    def to_arrays(self) -> dict[str, Array]:
        return {
            **{name: getattr(self, name) for name in ("counts", "ids", "trie", "sides")},
            **self.source.to_arrays("source"),
            **self.target.to_arrays("target"),
            **({} if self.tags is None else self.tags.to_arrays("tags")),
            **prefixed("ngrams", self.ngrams.to_arrays()),
        }


def build_table(
    tuples: Tuples, order: int, limit: int, only_for: Corpus | None = None
) -> tuple[TupleTable, dict[str, object]]:
    """The `limit` commonest tuples of each source side, and statistics of them all.

    `only_for` leaves out the tuples with a word that is not in this text. It changes no score.
    """
    trie, sources = number_rows(tuples.source)
    targets = number_rows(tuples.target)[1]
    examples, numbers, counts = number_pairs(sources, targets)
    if tuples.tags is not None:
        examples = _commonest_examples(numbers, number_rows(tuples.tags)[1])
    sides, target_sides = sources[examples], targets[examples] + 1  # an empty target is ROOT, or -1
    ranked = stable_order(pair_keys(sides, -counts))
    rank_within_side = np.arange(len(ranked)) - np.searchsorted(sides, sides[ranked])
    kept = ranked[rank_within_side < limit]
    ids = np.full(len(counts), PRUNED, np.int32)
    ids[kept] = 1 + np.arange(len(kept))
    levels, fallback_orders = estimate(
        ids[numbers[: tuples.sentences[-1]]], tuples.sentences, len(kept) + 1, order
    )
    statistics = {
        "units": len(counts),
        "source_sides": int(np.count_nonzero(np.bincount(sides))),
        "units_after_pruning": len(kept),
        "embedded_words": len(numbers) - int(tuples.sentences[-1]),
        "tuple_fallback_orders": fallback_orders,
    }
    if only_for is not None:
        kept = kept[_within(tuples.source.select(examples[kept]), only_for)]
    totals = [np.bincount(side, counts)[side] for side in (sides, target_sides)]
    table = TupleTable(
        source=tuples.source.select(examples[kept]),
        target=tuples.target.select(examples[kept]),
        tags=None if tuples.tags is None else tuples.tags.select(examples[kept]),
        counts=np.column_stack((counts, *totals))[kept].astype(np.int32),
        ids=ids[kept],
        trie=trie,
        sides=offsets_of(np.bincount(sides[kept], minlength=len(trie))),
        ngrams=build_automaton(levels),
    )
    return table, statistics


def _commonest_examples(numbers: Array, variants: Array) -> Array:
    """For each number, an occurrence with its commonest variant."""
    examples, _, counts = number_pairs(numbers, variants)
    return examples[best_of_each(numbers[examples], counts)]


def _within(sides: Corpus, text: Corpus) -> Array:
    """Which rows have only words of the text."""
    present = set(text.words)
    is_absent = np.array([word not in present for word in sides.words], bool)
    return np.diff(offsets_of(is_absent[sides.tokens])[sides.offsets]) == 0
