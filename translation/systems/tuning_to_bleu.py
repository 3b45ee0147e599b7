"""The BLEU of each kind of system, as an objective for the alignment app's tuning runs."""

from alignment.engine.tuning.objective import Objective
from alignment.tuning.models import TuningRun
from alignment.tuning.registry import REGISTERED, OfferedObjective
from translation.engine.settings import SYSTEMS, SystemSettings
from translation.systems.engine_inputs import eval_set, training_side


def register() -> None:
    for name in SYSTEMS:
        REGISTERED[name] = OfferedObjective(f"BLEU of {name}", _prepare)


def _prepare(run: TuningRun) -> Objective:
    from translation.engine.bleu_objective import BleuObjective
    from translation.engine.training import TrainingText

    assert run.mert and run.dev
    own = {"system": run.objective, "seed": run.settings.seed}
    if run.record.system or not run.record.version:  # a study's run, or one that the first release began
        settings = SystemSettings.from_stored(run.record.system or own)
    else:
        settings = SystemSettings.pick(own)
    text = TrainingText(training_side(run.corpus, 0), training_side(run.corpus, 1))
    mert, dev = (eval_set(own, run.corpus.tokeniser) for own in (run.mert, run.dev))
    return BleuObjective(text, mert, dev, settings)
