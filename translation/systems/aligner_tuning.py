"""The BLEU of each kind of system, as an objective for the alignment app's tuning runs."""

from collections.abc import Callable

from alignment.engine.links import Links
from alignment.tuning.models import TuningRun
from alignment.tuning.registry import REGISTERED, Objective
from translation.engine.settings import SYSTEMS, SystemSettings
from translation.systems.texts import eval_set, factored


def register() -> None:
    for name in SYSTEMS:
        REGISTERED[name] = Objective(f"BLEU of {name}", _prepare)


def _prepare(run: TuningRun) -> Callable[[Links], float]:
    from translation.engine.bleu_objective import BleuObjective
    from translation.engine.preprocessing import Side

    assert run.mert and run.dev
    own = {"system": run.objective, "seed": run.record["settings"]["seed"]}
    settings = SystemSettings.pick(run.record.get("system", own))  # a study gives all of them
    corpus = run.corpus
    source, target = (
        Side(factored(corpus, side), corpus.language(side), tokeniser=corpus.tokeniser) for side in (0, 1)
    )
    return BleuObjective((source, target), eval_set(run.mert), eval_set(run.dev), settings)
