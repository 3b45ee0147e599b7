"""What a user may choose about a study. The defaults are its paper's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from alignment.engine.discriminative.weights import EXTENDED, PAPER
from alignment.engine.giza.settings import SCHEDULES
from alignment.engine.heuristics import HEURISTICS
from alignment.engine.joint.entry import JOINT
from alignment.engine.neural.entry import NEURAL
from alignment.engine.settings import AlignSettings
from alignment.engine.tuning.settings import BEST, CONFIRMED
from translation.engine.settings import SYSTEMS, SystemSettings
from workbench.core.errors import InputError
from workbench.core.options import Option, Settings, option

TUNING, COMPARISON = "alignment-tuning", "system-comparison"
PAPERS = {
    TUNING: "Lambert, Ma, Ozdowska and Way (2009), "
    "Tracking Relevant Alignment Characteristics for Machine Translation",
    COMPARISON: "Khalilov, Fonollosa, Skadiņa, Brālītis and Pretkalniņa (2010), "
    "English-Latvian SMT: the Challenge of Translating into a Free Word Order Language",
}
AS_PAPER = "paper"
PAPER_VALUES = {
    TUNING: {"schedule": SCHEDULES["ibm4"], "lm_smoothing": "modified", "nb_optimizer": "mert"},
    COMPARISON: {"schedule": "2x4,hx5,4x4", "lm_smoothing": "unmodified", "nb_optimizer": "simplex"},
}
TREEBANKS = ("source_treebank", "target_treebank")
# The settings and inputs that only one design uses.
ONLY_FOR = {
    **dict.fromkeys(("evaluations", "fractions", "features", "pb_system", "nb_system"), TUNING),
    **dict.fromkeys(("choose", "neural", "tuned_joint", "gold_dev", "gold_test"), TUNING),
    **dict.fromkeys(("aligner", "pb_symmetrize", "nb_symmetrize"), COMPARISON),
    **dict.fromkeys(TREEBANKS, COMPARISON),
}
MAX_FRACTIONS = 5


def _systems(family: str) -> list[str]:
    return [name for name in SYSTEMS if name.startswith(family)]


@dataclass(frozen=True)
class StudySettings(Settings):
    design: str = option(TUNING, "Which paper's experiment to run", choices=list(PAPERS), advanced=False)
    evaluations: int = option(
        80, "Sets of weights that a tuning run tries", low=1, high=10_000, advanced=False
    )
    seeds: int = option(
        3, "How often each tuning run and each final system is repeated", low=1, high=10, advanced=False
    )
    fractions: str = option(
        "", "Also repeat the study on these parts of the corpus, such as 0.25 0.5", advanced=False
    )
    tuned_joint: bool = option(False, "Add the joint aligner's links as tuned to each system's BLEU")
    neural: bool = option(False, "Add the neural aligner's links")
    choose: str = option(
        BEST,
        "How the discriminative aligner's runs choose their weights: by the best single evaluation, as the "
        "paper does, or confirmed with fresh seeds",
        choices=(BEST, CONFIRMED),
    )
    truecase: bool = option(False, "Truecase cased text, which neither paper does")
    seed: int = option(1, "The first seed; the others follow it", low=0, high=2**30)
    features: str = option(PAPER, "The discriminative aligner's features", choices=(PAPER, EXTENDED))
    pb_system: str = option("pb-distance", "The phrase-based system", choices=_systems("pb"))
    nb_system: str = option("nb-graph", "The n-gram-based system", choices=_systems("nb"))
    aligner: str = option(
        "ibm4", "The aligner behind all six systems", choices=("ibm4", JOINT.name, NEURAL.name)
    )
    schedule: str = option(AS_PAPER, "IBM4's training, such as 1x5,hx5,4x3")
    pb_symmetrize: str = option("grow-diag-final", "IBM4's links for phrases", choices=HEURISTICS)
    nb_symmetrize: str = option("union", "IBM4's links for tuples", choices=HEURISTICS)
    lm_smoothing: str = option(
        AS_PAPER, "Kneser-Ney smoothing of the language models", choices=(AS_PAPER, "modified", "unmodified")
    )
    phrase_smoothing: str = option(
        "none", "Smoothing of the phrase probabilities; Moses has none", choices=("none", "kneser-ney")
    )
    pb_optimizer: str = option("mert", "Tunes the phrase-based systems", choices=("mert", "simplex"))
    nb_optimizer: str = option(
        AS_PAPER, "Tunes the n-gram-based systems", choices=(AS_PAPER, "mert", "simplex")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in PAPER_VALUES[self.design].items():
            if getattr(self, name) == AS_PAPER:
                object.__setattr__(self, name, value)
        AlignSettings(method="ibm4", schedule=self.schedule)
        _parse_fractions(self.fractions)

    @property
    def all_seeds(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    @property
    def systems(self) -> dict[str, str]:
        """The first design's two, by family."""
        return {"NB": self.nb_system, "PB": self.pb_system}

    @property
    def parts(self) -> list[float]:
        """The fractions of the corpus to run on, from the whole one down."""
        return sorted({1.0, *_parse_fractions(self.fractions)}, reverse=True)


def _parse_fractions(text: str) -> list[float]:
    try:
        fractions = [round(float(word), 4) for word in text.replace(",", " ").split()]
    except ValueError:
        fractions = [0]
    if len(fractions) > MAX_FRACTIONS or not all(0 < fraction <= 1 for fraction in fractions):
        raise InputError(
            f"The fractions {text!r} cannot be used. Give up to {MAX_FRACTIONS} numbers from 0.0001 to 1, "
            "such as 0.25 and 0.5."
        )
    return fractions


class StudySetup(NamedTuple):
    """A study's own settings, and the others that all of its systems share."""

    study: StudySettings
    systems: SystemSettings

    @staticmethod
    def options() -> dict[str, Option]:
        own = StudySettings.options()
        decided = {*own, "system", "optimizer"}
        return own | {name: spec for name, spec in SystemSettings.options().items() if name not in decided}

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> "StudySetup":
        """From a study file, a form or a record. The settings of the other design are passed over."""
        design = StudySettings.pick({"design": values.get("design")}).design
        used = {name: values.get(name) for name in cls.options() if applies(name, design)}
        shared = {name: value for name, value in used.items() if name not in StudySettings.options()}
        return cls(StudySettings.pick(used), SystemSettings.pick(shared))

    def record(self) -> dict[str, Any]:
        values = self.systems.record() | self.study.record()
        return {name: values[name] for name in self.options() if applies(name, self.study.design)}

    def system(self, name: str, seed: int) -> SystemSettings:
        study = self.study
        return replace(
            self.systems,
            system=name,
            seed=seed,
            truecase=study.truecase,
            optimizer=study.pb_optimizer if name.startswith("pb") else study.nb_optimizer,
            lm_smoothing=study.lm_smoothing,
            phrase_smoothing=study.phrase_smoothing,
        )


def applies(name: str, design: str) -> bool:
    return ONLY_FOR.get(name, design) == design
