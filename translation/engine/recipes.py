"""Building a system and tuning an aligner. Commands, jobs, studies and the library all call these."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from alignment.engine.links import Gold, Links
from alignment.engine.tuning.checkpoint import Checkpoint
from alignment.engine.tuning.result import TuningResult
from alignment.engine.tuning.run import tune
from alignment.engine.tuning.settings import F_OBJECTIVE, TuneSettings
from translation.engine.bleu_objective import BleuObjective
from translation.engine.evalset import EvalSet
from translation.engine.settings import SystemSettings
from translation.engine.system import System
from translation.engine.training import Trainer, TrainingText
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.progress import stage


def build_system(
    text: TrainingText,
    links: Links,
    settings: SystemSettings,
    *,
    mert: EvalSet | None = None,
    weights: Mapping[str, float] | Path | None = None,
    other_seed: System | None = None,
) -> System:
    """Train a translation system on a text and its links.

    mert: tunes the feature weights to BLEU. Without it, the first weights stay.
    weights: the first weights, by feature or as a moses.ini, in place of the model's defaults.
    other_seed: a system that differs from this one only in its seed. Its models spare the training.
    """
    if other_seed:
        system = replace(other_seed, settings=settings, weights=other_seed.model.default_weights, rounds=())
    else:
        with stage("Preparing the text", 0.15):
            trainer = Trainer(text, settings)
        with stage("Building the model", 0.25 if mert else 0.85):
            system = trainer.system(links)
    if isinstance(weights, Path):
        system = system.with_moses_weights(weights)
    elif weights:
        system = replace(system, weights={name: weights[name] for name in system.weights})
    if mert is None:
        return system
    with stage("Tuning", 1):
        return system.tuned(mert)


def tune_aligner(
    text: TrainingText,
    settings: TuneSettings,
    *,
    gold: Gold | None = None,
    mert: EvalSet | None = None,
    dev: EvalSet | None = None,
    system: SystemSettings | None = None,
    extra: Links | None = None,
    checkpoint: Checkpoint | None = None,
) -> TuningResult:
    """Tune an aligner to F on `gold`, or to the BLEU of the system that the settings' objective names.

    mert, dev: for BLEU. Each system is tuned on the first and scored on the second.
    system: that system's settings. By default they are its own defaults, with the run's seed.
    For the rest, see `alignment.engine.tuning.run.tune`.
    """
    objective = None
    if settings.objective != F_OBJECTIVE:
        if mert is None or dev is None:
            raise InputError("Tuning to BLEU needs a MERT set and a development set. Give mert and dev.")
        system = replace(system or SystemSettings(seed=settings.seed), system=settings.objective)
        objective = BleuObjective(text, mert, dev, system)
    with TemporaryDirectory() as folder, store.sharing_work(Path(folder)):
        result = tune(
            text.bitext, settings, gold=gold, objective=objective, extra=extra, checkpoint=checkpoint
        )
    if objective:
        result.system = objective.settings.record()
    return result
