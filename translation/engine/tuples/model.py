"""A trained n-gram-based model: monotone, after statistical machine reordering, or with an input graph."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from translation.engine.lm.model import LanguageModel
from translation.engine.model import Decoder, Factored, Hypotheses
from translation.engine.settings import SystemSettings
from translation.engine.tuples.decoder import GraphDecoder
from translation.engine.tuples.extraction import reordered
from translation.engine.tuples.graph import chain, input_graph
from translation.engine.tuples.options import TUPLE_FEATURES, Scorers
from translation.engine.tuples.rules import ReorderingRules
from translation.engine.tuples.smr import Reorderer
from translation.engine.tuples.table import TupleTable
from workbench.core.compute.arrays import Array
from workbench.core.store import part, prefixed

WEIGHTS = {
    "tuple_model": 1.0,
    "language_model": 1.0,
    "words": 2.2,
    "target_lexicon": 0.3,
    "source_lexicon": 0.35,
    "tuples": 0.3,
    "deletions": -1.1,
    "target_frequency": 0.0,
    "source_frequency": 0.65,
}
# These add features, and shift the weights that balance them.
TAG_WEIGHTS = {"tag_model": 0.35, "words": 2.8}
GRAPH_WEIGHTS = {
    "source_tag_model": 0.15,
    "rules": 0.6,
    "distortion": -0.25,
    "language_model": 0.7,
    "words": 2.2,
    "tuples": 1.5,
    "target_frequency": 0.2,
}


@dataclass(frozen=True, eq=False)
class TupleModel:
    settings: SystemSettings
    scorers: Scorers
    counts: Mapping[str, Any]
    rules: Mapping[str, ReorderingRules]  # of nb-graph, by the factor that they match
    reorderer: Reorderer | None  # of nb-smr

    @classmethod
    def from_stored(
        cls,
        record: Mapping[str, Any],
        arrays: Mapping[str, Array],
        settings: SystemSettings,
        lm: LanguageModel,
        tag_lm: LanguageModel | None = None,
    ) -> "TupleModel":
        source_tags, reorderer = part("source_tag_lm", arrays), part("reorderer", arrays)
        source_tag_lm = LanguageModel.from_arrays(source_tags) if source_tags else None
        table = TupleTable.from_arrays(part("table", arrays))
        return cls(
            settings,
            Scorers(table, arrays["lexicon"], lm, tag_lm, source_tag_lm),
            record["counts"],
            {
                factor: ReorderingRules.from_arrays(part(f"rules.{factor}", arrays))
                for factor in record["rules"]
            },
            Reorderer.from_arrays(reorderer) if reorderer else None,
        )

    def to_stored(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        """The target language models are left to the caller."""
        parts: dict[str, Any] = {
            "table": self.scorers.table,
            "source_tag_lm": self.scorers.source_tag_lm,
            "reorderer": self.reorderer,
            **{f"rules.{factor}": rules for factor, rules in self.rules.items()},
        }
        arrays: dict[str, Any] = {"lexicon": self.scorers.lexicon}
        for name, stored in parts.items():
            arrays |= prefixed(name, stored.to_arrays()) if stored else {}
        return {"counts": dict(self.counts), "rules": list(self.rules)}, arrays

    @property
    def default_weights(self) -> dict[str, float]:
        return WEIGHTS | (TAG_WEIGHTS if self.scorers.tag_lm else {}) | (GRAPH_WEIGHTS if self.rules else {})

    def statistics(self) -> dict[str, Any]:
        return dict(self.counts)

    def describe(self, unit: int) -> dict[str, Any]:
        """A tuple's words, with the source side in the order read, its count and its own scores."""
        table = self.scorers.table
        scores = zip(TUPLE_FEATURES, self.scorers.tuple_features(np.array([unit]))[0].tolist(), strict=True)
        return {
            "source": table.source.sentence(unit),
            "target": table.target.sentence(unit),
            "count": int(table.counts[unit, 0]),
            "scores": dict(scores),
        }

    def decoder(self, source: Factored) -> Decoder:
        if self.reorderer is None:
            return self._decoder(source)
        order = self.reorderer.order(source.words)
        return _ReorderedDecoder(self._decoder(reordered(source, order)), order, source.words.offsets)

    def _decoder(self, source: Factored) -> GraphDecoder:
        words = len(source.words.tokens)
        matches = [rules.apply(getattr(source, factor)) for factor, rules in self.rules.items()]
        graph = input_graph(words, matches) if matches else chain(words)
        return GraphDecoder(self.scorers, source, graph, list(self.default_weights), self.settings.tuple_beam)


@dataclass(frozen=True, eq=False)
class _ReorderedDecoder:
    """Decodes a reordered text, and reports the positions that its words had before."""

    inner: GraphDecoder
    order: Array
    offsets: Array  # of the sentences

    def decode(self, weights: Array, n_best: int = 1) -> Hypotheses:
        found = self.inner.decode(weights, n_best)
        starts = np.repeat(self.offsets[:-1], np.diff(found.order_offsets[found.lists]))
        return replace(found, order=(self.order[starts + found.order] - starts).astype(np.int32))
