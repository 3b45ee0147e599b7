"""A study as a list of steps, each after those that it needs. `runner` goes through it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from alignment.engine.discriminative.entry import DISCRIMINATIVE
from alignment.engine.joint.entry import JOINT
from alignment.engine.neural.entry import NEURAL
from alignment.engine.settings import AlignSettings
from alignment.engine.tuning.result import TuningResult
from alignment.engine.tuning.settings import CONFIRMED, DECODING_EVALUATIONS, F_OBJECTIVE, TuneSettings
from translation.engine.settings import SystemSettings
from translation.engine.studies.settings import COMPARISON, TUNING, StudySetup
from workbench.core.errors import InputError

KEPT_RUNS = 2
BASELINES = {"I": "intersection", "U": "union", "GDF": "grow-diag-final"}
COMPARED = ("pb-distance", "pb-msd", "pbf-distance", "pbf-msd", "nb-smr", "nb-graph")
# Rough costs relative to one another, for the progress bar and the estimate.
F_EVALUATION, BLEU_EVALUATION, ALIGNING, DISCRIMINATIVE_ALIGNING, BUILDING = 1.5, 15, 20, 4, 20


@dataclass(frozen=True)
class Step:
    name: str
    fraction: float  # of the training corpus

    @property
    def label(self) -> str:
        """Unique in a plan."""
        return self.name if self.fraction == 1 else f"{self.name}, on {percent(self.fraction)}"

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def cost(self) -> float:
        return 0


@dataclass(frozen=True)
class Sample(Step):
    """Draw a part of the corpus. A smaller part lies within a larger one."""

    @property
    def title(self) -> str:
        return f"Draw {percent(self.fraction)} of the corpus"


@dataclass(frozen=True)
class Tune(Step):
    settings: TuneSettings
    system: SystemSettings | None  # whose BLEU is the objective

    @property
    def title(self) -> str:
        return f"Tune the aligner to {self.label}"

    @property
    def cost(self) -> float:
        return self.settings.scorings * (BLEU_EVALUATION if self.system else F_EVALUATION) * self.fraction


@dataclass(frozen=True)
class Align(Step):
    settings: AlignSettings
    runs: tuple[Tune, ...] = ()  # one of which gives the weights
    rank: int = 0

    @property
    def title(self) -> str:
        return f"Align {self.label}"

    @property
    def cost(self) -> float:
        return (DISCRIMINATIVE_ALIGNING if self.runs else ALIGNING) * self.fraction

    @property
    def learns(self) -> bool:
        """Whether the aligner itself is taught by the development gold, if there is any. Tuning never is."""
        return self.settings.entry.learns_from_gold and not self.runs

    def winner(self, result_of: Callable[[Tune], TuningResult]) -> Tune:
        """The run of this rank by its score on development data. Of equal ones, the earlier seed leads."""
        return sorted(self.runs, key=lambda run: -result_of(run).final_score)[self.rank]


@dataclass(frozen=True)
class Build(Step):
    """Build a system, tune it, and translate `sets`."""

    settings: SystemSettings
    alignment: Align
    sets: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Build {self.label}"

    @property
    def cost(self) -> float:
        return BUILDING * (1 + self.fraction) / 2


S = TypeVar("S", bound=Step)


@dataclass(frozen=True)
class Plan:
    setup: StudySetup
    steps: tuple[Step, ...]

    def of(self, kind: type[S], fraction: float | None = None) -> list[S]:
        return [step for step in self.steps if isinstance(step, kind) and fraction in (None, step.fraction)]

    @property
    def cost(self) -> float:
        return sum(step.cost for step in self.steps)


def make_plan(setup: StudySetup, given: Iterable[str]) -> Plan:
    """`given` names the inputs that the study has, such as dev and gold_dev."""
    inputs = set(given)
    if setup.study.design == COMPARISON:
        return Plan(setup, tuple(_comparison(setup, "dev" if "dev" in inputs else "mert")))
    if "dev" not in inputs:
        raise InputError(f"The design {TUNING} needs a dev set, on which it tunes the aligner to BLEU.")
    parts = (_tuning(setup, fraction, "gold_dev" in inputs) for fraction in setup.study.parts)
    return Plan(setup, tuple(step for part in parts for step in part))


def _tuning(setup: StudySetup, fraction: float, has_gold: bool) -> Iterator[Step]:
    study = setup.study
    if fraction < 1:
        yield Sample("sample", fraction)
    objectives = {"F": F_OBJECTIVE} if has_gold else {}
    sets = []
    for family, objective in (objectives | study.systems).items():
        runs = tuple(_run(setup, family, objective, seed, fraction) for seed in study.all_seeds)
        yield from runs
        for rank in range(min(KEPT_RUNS, study.seeds)):
            sets.append(
                Align(f"{family}{rank + 1}", fraction, AlignSettings(method=DISCRIMINATIVE.name), runs, rank)
            )
    sets += [Align(name, fraction, _ibm4(setup, heuristic)) for name, heuristic in BASELINES.items()]
    sets.append(Align(JOINT.name, fraction, AlignSettings(method=JOINT.name)))
    if study.tuned_joint:
        for family, system in study.systems.items():
            yield (run := _joint_run(setup, family, system, fraction))
            sets.append(Align(f"{JOINT.name}-{family}", fraction, AlignSettings(JOINT.name), (run,)))
    if study.neural:
        sets.append(Align(NEURAL.name, fraction, AlignSettings(NEURAL.name)))
    yield from sets
    for alignment in sets:
        for system in study.systems.values():
            yield from _builds(setup, f"{system} on {alignment.name}", system, alignment, ("test",))


def _run(setup: StudySetup, family: str, objective: str, seed: int, fraction: float) -> Tune:
    study, to_f = setup.study, objective == F_OBJECTIVE
    settings = TuneSettings(
        features=study.features,
        objective=objective,
        evaluations=study.evaluations,
        seed=seed,
        choose=study.choose,
    )
    name = f"{family}{'' if to_f else ' BLEU'}, seed {seed}"
    return Tune(name, fraction, settings, None if to_f else setup.system(objective, seed))


def _joint_run(setup: StudySetup, family: str, system: str, fraction: float) -> Tune:
    """One run is enough, since it is always confirmed with fresh seeds."""
    seed, evaluations = setup.study.seed, min(setup.study.evaluations, DECODING_EVALUATIONS)
    settings = TuneSettings(
        method=JOINT.name, objective=system, evaluations=evaluations, seed=seed, choose=CONFIRMED
    )
    return Tune(f"{family} BLEU, {JOINT.name}", fraction, settings, setup.system(system, seed))


def _comparison(setup: StudySetup, chosen_on: str) -> Iterator[Step]:
    study = setup.study
    heuristics = {"pb": study.pb_symmetrize, "nb": study.nb_symmetrize}
    sets = {family: Align(f"IBM4 {name}", 1.0, _ibm4(setup, name)) for family, name in heuristics.items()}
    if study.aligner != "ibm4":
        sets = dict.fromkeys(sets, Align(study.aligner, 1.0, AlignSettings(study.aligner)))
    yield from dict.fromkeys(sets.values())
    for system in COMPARED:
        yield from _builds(setup, system, system, sets[system[:2]], (chosen_on, "test"))


def _ibm4(setup: StudySetup, heuristic: str) -> AlignSettings:
    return AlignSettings(method="ibm4", schedule=setup.study.schedule, symmetrize=heuristic)


def _builds(
    setup: StudySetup, name: str, system: str, alignment: Align, sets: tuple[str, ...]
) -> Iterator[Build]:
    for seed in setup.study.all_seeds:
        yield Build(f"{name}, seed {seed}", alignment.fraction, setup.system(system, seed), alignment, sets)


def percent(fraction: float) -> str:
    return f"{100 * fraction:g}%"


def seconds_left(seconds: float, done: float, total: float) -> float | None:
    """The time that the rest of a plan's cost takes, if `done` of it took `seconds`."""
    return seconds * (total - done) / done if done else None
