"""The job of a tuning run."""

import time
from contextlib import suppress

from alignment.engine.gold import join_gold
from alignment.engine.links import Links
from alignment.engine.tuning import run as engine
from alignment.engine.tuning.history import RunState
from alignment.engine.tuning.result import tuning_result
from alignment.sets.evaluation import linked_part
from alignment.tuning.models import TuningRun
from alignment.tuning.registry import REGISTERED
from workbench.jobs.running import Run

# A resumed run must gather a decoding aligner's evidence again, so its turn lasts this many first steps.
FIRST_STEPS_IN_A_TURN = 5


class _Paused(Exception):
    """The job has gone to the back of the queue."""


class _JobCheckpoint:
    """Keeps the evaluations in the run's row and the finalists in the job's, and pauses if others wait."""

    def __init__(self, run: Run, row: TuningRun) -> None:
        self.run, self.row = run, row
        self.began, self.first_step = time.monotonic(), 0.0

    def load(self, inputs: object) -> RunState:
        return RunState(self.row.history, self.run.job.checkpoint.get("finalists", []))

    def save(self, state: RunState) -> None:
        row = self.row
        row.history = state.history
        row.weights = tuning_result(row.settings, state, confirmed=False).to_json()
        pause = self._has_had_its_turn(state) and self.run.others_wait
        with self.run.checkpoint({"evaluations": len(state.history), "finalists": state.finalists}, pause):
            row.save()
        if pause:
            raise _Paused

    def _has_had_its_turn(self, state: RunState) -> bool:
        settings, seconds = self.row.settings, time.monotonic() - self.began
        self.first_step = self.first_step or seconds
        if len(state.history) + len(state.finalists) * settings.fresh_seeds >= settings.scorings:
            return False  # it is all but done
        return settings.is_discriminative or seconds >= FIRST_STEPS_IN_A_TURN * self.first_step


def tune(run: Run) -> None:
    row = run.result(TuningRun)
    checkpoint = _JobCheckpoint(run, row)
    with suppress(_Paused):
        result = engine.tune(
            row.corpus.text.bitext,
            row.settings,
            gold=row.gold.gold if row.gold else None,
            objective=REGISTERED[row.objective].prepare(row) if row.objective in REGISTERED else None,
            extra=_extra_links(row),
            checkpoint=checkpoint,
        )
        row.weights = result.to_json()
        with run.finish():
            row.save()


def _extra_links(row: TuningRun) -> Links | None:
    if row.extra is None:
        return None
    joined = join_gold(row.corpus.text.bitext, row.gold.gold if row.gold else None).text
    links = linked_part(row.extra, joined).links
    # Links for only some of the gold pairs would stand in the wrong rows.
    return links if len(links) == len(joined) else row.extra.links
