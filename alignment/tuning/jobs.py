"""The job of a tuning run."""

from alignment.engine.gold import join_gold
from alignment.engine.tuning.history import tuning_record
from alignment.engine.tuning.run import Tuning
from alignment.engine.tuning.settings import TuneSettings
from alignment.sets.evaluation import linked_part
from alignment.tuning.models import TuningRun
from alignment.tuning.registry import REGISTERED
from workbench.core.progress import skip, stage
from workbench.jobs.running import Run


def tune(run: Run) -> None:
    """Checkpoints after each evaluation, and pauses there if another job waits."""
    row = run.result(TuningRun)
    settings = TuneSettings.pick(row.record["settings"])
    with stage("Preparing", 0):
        tuning = _prepare(row, settings)
    skip(len(row.history) / settings.evaluations)
    while len(row.history) < settings.evaluations:
        with stage("", 1 / settings.evaluations):
            row.history.append(tuning.evaluate_next(row.history))
        row.weights = tuning_record(settings, row.history)
        pause = len(row.history) < settings.evaluations and run.others_wait
        with run.checkpoint({"evaluations": len(row.history)}, pause):
            row.save()
        if pause:
            return


def _prepare(row: TuningRun, settings: TuneSettings) -> Tuning:
    text, gold = row.corpus.text.bitext, row.gold.gold if row.gold else None
    extra = None
    if row.extra:
        joined = join_gold(text, gold).text
        extra = linked_part(row.extra, joined).links
        if len(extra) < len(joined):  # links for some of the gold pairs would stand in the wrong rows
            extra = row.extra.links
    return Tuning(
        text,
        settings,
        gold=gold,
        objective=REGISTERED[row.objective].prepare(row) if row.objective in REGISTERED else None,
        extra=extra,
    )
