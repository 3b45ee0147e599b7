"""A study's inputs, and what its steps give back, wherever they ran."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

from alignment.engine.links import Gold, Links
from alignment.engine.tuning.result import TuningResult
from translation.engine.evalset import EvalSet
from translation.engine.model import TrainingSide
from translation.engine.studies.plan import Align, Build, Step, Tune, percent
from translation.engine.studies.settings import TUNING, StudySetup
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.formats.preparing import PreparationSettings, prepare
from workbench.core.tokenising import TOKENISER_VERSION

T = TypeVar("T")

SETS = ("mert", "dev", "test")
GOLD = ("gold_dev", "gold_test")


class HeldOut(NamedTuple):
    tokens: EvalSet
    references: Sequence[Sequence[str]]  # as they came, which is how they are scored
    tokenized: bool
    lowercased: bool = False  # on request
    tokeniser: int = TOKENISER_VERSION  # the version that belongs to the set's form


@dataclass(frozen=True, eq=False)
class StudyData:
    source: TrainingSide
    target: TrainingSide
    sets: Mapping[str, HeldOut]  # those of SETS that were given
    gold: Mapping[str, Gold]  # likewise of GOLD
    names: Mapping[str, str]  # what the user calls each input: train, the sets, the gold and any treebanks

    @property
    def text(self) -> Bitext:
        return Bitext(self.source.text.words, self.target.text.words)


class MeasuredLinks(NamedTuple):
    statistics: Mapping[str, Any]  # of the links of the training corpus
    gold_test: Links | None  # the links that it gives those pairs
    encoder: Mapping[str, str] | None = None  # the name and revision of any pretrained model behind them


class BuiltSystem(NamedTuple):
    summary: Mapping[str, Any]  # the system's
    outputs: Mapping[str, Sequence[str]]  # tokenised lines, by set
    untranslated: int  # words of the test set's translation


class Time(NamedTuple):
    cpu: float | None  # unknown on a server, where jobs share a process
    elapsed: float


class StepResults(Protocol):
    """The finished steps of a plan."""

    def tuned(self, step: Tune) -> TuningResult: ...

    def aligned(self, step: Align) -> MeasuredLinks: ...

    def built(self, step: Build) -> BuiltSystem: ...

    def time(self, step: Step) -> Time: ...


def sample_size(pairs: int, fraction: float) -> int:
    if not (size := round(pairs * fraction)):
        raise InputError(f"{percent(fraction)} of {pairs:,} pairs is no pair at all. Give larger fractions.")
    return size


def sample_rows(text: Bitext, fraction: float, seed: int) -> Array:
    """Random rows of the text, in their order. With one seed, smaller parts lie within larger ones."""
    return prepare(text, PreparationSettings(sample=sample_size(len(text), fraction), seed=seed)).rows


def require_apart(
    inputs: Mapping[str, T], setup: StudySetup, same_text: Callable[[T, T], bool] = operator.eq
) -> None:
    """Refuse test data that also serves to choose."""
    if setup.study.design == TUNING and same_text(inputs["mert"], inputs["dev"]):
        raise InputError("mert and dev are the same text. Give one set for systems and one for the aligner.")
    pairs = (("test", "mert"), ("test", "dev"), ("gold_test", "gold_dev"))
    for final, chooser in pairs:
        if final in inputs and chooser in inputs and same_text(inputs[final], inputs[chooser]):
            raise InputError(
                f"{final} and {chooser} are the same text, so winners would be chosen on test data. "
                "Give two different sets."
            )
