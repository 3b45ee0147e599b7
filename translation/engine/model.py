"""What a phrase-based and an n-gram-based model have in common, as tuning and systems see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus
from workbench.core.tokenising import TOKENISER_VERSION


class Factored(NamedTuple):
    """Text with a tag and a lemma for each token. The three share their offsets."""

    words: Corpus
    tags: Corpus | None = None  # given where the system uses them
    lemmas: Corpus | None = None


class Treebank(NamedTuple):
    name: str
    lines: Sequence[str]  # CoNLL-U


class TrainingSide(NamedTuple):
    """One side of a training text, with whatever the user has to tag it by."""

    text: Factored
    language: str = ""
    treebank: Treebank | None = None
    tokeniser: int = TOKENISER_VERSION  # the version that cut the text


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """An n-best list of distinct translations for each sentence, best first. No list is empty."""

    lists: Array  # int64: sentence s has the hypotheses lists[s]:lists[s + 1]
    words: Corpus  # a row per hypothesis; the model's target words, then the copied unknown ones
    features: Array  # float32, a row per hypothesis
    scores: Array  # float64: features @ weights + the untuned penalty for copied words
    unit_offsets: Array  # int64: hypothesis h is made of units[unit_offsets[h]:unit_offsets[h + 1]]
    units: (
        Array  # int32 rows in target order: (phrase or tuple id or -1 if copied, source words, target words)
    )
    order_offsets: Array  # int64, into `order`
    order: Array  # int32: each hypothesis's source positions, in the order that its units cover them


class Decoder(Protocol):
    """A model's options for one text, looked up once and decoded under many weights."""

    def decode(self, weights: Array, n_best: int = 1) -> Hypotheses: ...


class Model(Protocol):
    @property
    def default_weights(self) -> dict[str, float]:
        """The features' names, in the order of every weight and feature vector, with their first weights."""

    def decoder(self, source: Factored) -> Decoder:
        """Prepare to translate this text, whose ids need not be the model's."""

    def describe(self, unit: int) -> dict[str, Any]:
        """One phrase pair or tuple, for a trace: at least its `source`, `target` and `count`."""

    def statistics(self) -> dict[str, Any]:
        """Counts for the system's page: at least `units` and `source_sides`, of the unfiltered table."""

    def to_stored(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        """A JSON record and arrays, from which the model's `from_stored` makes it again."""
