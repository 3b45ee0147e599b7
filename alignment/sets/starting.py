"""Queueing the jobs that make alignment sets."""

from collections.abc import Iterable

from django.db import transaction

from alignment.engine.settings import AlignSettings
from alignment.gold.models import GoldSet
from alignment.sets.fields import require_same_corpus
from alignment.sets.models import AlignmentSet
from workbench.core.errors import InputError
from workbench.jobs import queue
from workbench.jobs.models import Job, Result


@transaction.atomic
def start_alignment(
    alignment: AlignmentSet,
    settings: AlignSettings,
    scored_on: Iterable[GoldSet] = (),
    *,
    kind: str = "alignment.align_corpus",
    needs: Iterable[Result | Job] = (),
) -> AlignmentSet:
    """Save a set that has its project, name and inputs, and queue the aligner.

    It waits for its inputs and for `needs`. A tuning run that was stopped gives its best weights so far.
    """
    alignment.method = settings.method
    alignment.record.settings, alignment.record.chosen = settings.record(), settings.chosen
    alignment.record.threshold = settings.chosen.get("threshold")
    tuning = alignment.tuning
    stopped_with_weights = tuning and tuning.weights and tuning.job and tuning.job.stopped
    inputs = [alignment.corpus, alignment.model_of, alignment.extra, None if stopped_with_weights else tuning]
    _queue(alignment, kind, [*inputs, *needs])
    alignment.scored_on.set(scored_on)
    return alignment


def start_symmetrizing(
    forward: AlignmentSet, reverse: AlignmentSet, heuristic: str, name: str
) -> AlignmentSet:
    if forward == reverse:
        raise InputError(f"“{forward}” is given as both directions. Choose two different sets.")
    require_same_corpus(reverse, forward.corpus)
    alignment = AlignmentSet(project=forward.project, name=name, corpus=forward.corpus, method=heuristic)
    alignment.forward, alignment.reverse = forward, reverse
    return _queue(alignment, "alignment.combine", [forward, reverse])


def _queue(alignment: AlignmentSet, kind: str, needs: Iterable[Result | Job | None]) -> AlignmentSet:
    alignment.name = alignment.free_name(alignment.name)
    return queue.start(alignment, kind, f"Align {alignment.corpus}: {alignment}", needs)
