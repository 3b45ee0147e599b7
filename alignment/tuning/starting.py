"""Starting a tuning run, and ending one early."""

from django.db import transaction

from alignment.engine.tuning.settings import TuneSettings
from alignment.tuning.models import TuningRun
from workbench.core import store
from workbench.core.errors import InputError
from workbench.jobs import queue
from workbench.jobs.models import Job, Status


def start_tuning(run: TuningRun, settings: TuneSettings) -> TuningRun:
    """Save a run that has its project and inputs, and queue it. One without a name gets a default."""
    run.objective = settings.objective
    run.record.settings, run.record.version = settings.record(), store.product_version()
    aligner = "" if settings.is_discriminative else f"{settings.method} to "
    run.name = run.name or run.free_name(f"{aligner}{run.measure}, seed {settings.seed}")
    needs = [run.corpus, run.gold, run.mert, run.dev, run.extra]
    return queue.start(run, "alignment.tune", f"Tune the aligner: {run}", needs)


@transaction.atomic
def stop_and_use(run: TuningRun) -> None:
    """End a run with its best weights so far, and let the alignments that wait for it go on."""
    assert run.job_id is not None
    job = Job.objects.select_for_update().get(pk=run.job_id)
    run.refresh_from_db()  # an evaluation may have ended meanwhile
    if job.status == Status.DONE:
        return
    if run.weights is None:
        raise InputError(f"“{run}” has made no evaluation yet, so it has no weights to use.")
    run.record.stopped_early = True
    run.save(update_fields=["record"])
    queue.end_early(job, f"Stopped after {len(run.history):,} evaluations, with the best weights so far.")
    run.refresh_from_db()
