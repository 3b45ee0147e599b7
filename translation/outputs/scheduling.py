"""Which scores and error classes a test set's outputs still lack, and when they are computed."""

from collections.abc import Sequence

from django.db.models import QuerySet

from translation.engine.metrics.table import METRICS
from translation.outputs import scores
from translation.outputs.comparison import Comparison
from translation.outputs.error_classes import CLASSES_PART, store_classes
from translation.outputs.models import Output
from workbench.core.progress import tracked
from workbench.jobs import queue
from workbench.jobs.models import ACTIVE, Job, Status

JOB = "translation.rescore"
AT_ONCE = "bleu"  # stored within a request, so that comparing waits for no worker
SMALL_CHARACTERS = 100_000  # so little text gets all its parts in about a second


def parts(comparison: Comparison) -> list[str]:
    """What is stored for each output, in the order in which it is made: the slowest last."""
    if not comparison.has_references:
        return []
    return [*sorted(METRICS, key=lambda name: name == "ter"), CLASSES_PART]


def lacking(comparison: Comparison, outputs: Sequence[Output] | None = None) -> dict[str, list[Output]]:
    """By part, the outputs that lack it: among these, or among all that are finished."""
    found = {
        part: [
            output
            for output in (comparison.finished if outputs is None else outputs)
            if not scores.part_folder(comparison, output, part).exists()
        ]
        for part in parts(comparison)
    }
    return {part: waiting for part, waiting in found.items() if waiting}


def store_part(comparison: Comparison, outputs: Sequence[Output], part: str) -> None:
    if part == CLASSES_PART:
        for output in tracked(outputs):
            store_classes(comparison, output)
    else:
        scores.store_scores(comparison, outputs, part)


def store_all(comparison: Comparison, outputs: Sequence[Output] | None = None) -> None:
    for part, waiting in tracked(lacking(comparison, outputs).items()):
        store_part(comparison, waiting, part)


def store_first(comparison: Comparison, outputs: Sequence[Output] | None = None) -> None:
    if waiting := lacking(comparison, outputs).get(AT_ONCE):
        store_part(comparison, waiting, AT_ONCE)


def _jobs(comparison: Comparison) -> QuerySet[Job]:
    """Those that score this view of the test set, newest first."""
    test_set = comparison.test_set
    jobs = Job.objects.filter(project=test_set.project_id, kind=JOB, arguments__test_set=test_set.key.hex)
    ignoring = {"arguments__has_key": "ignore_case"}
    return jobs.filter(**ignoring) if comparison.ignore_case else jobs.exclude(**ignoring)


def active_job(comparison: Comparison) -> Job | None:
    return _jobs(comparison).filter(status__in=ACTIVE).first()


def request_scores(comparison: Comparison) -> None:
    """Queue a job for whatever is lacking, unless one is on its way."""
    if not lacking(comparison) or active_job(comparison):
        return
    test_set = comparison.test_set
    url = comparison.get_absolute_url()
    title = f"Score the outputs of {test_set}"
    arguments: dict[str, object] = {"test_set": test_set.key.hex}
    if comparison.ignore_case:
        arguments["ignore_case"] = True
        title, url = f"{title} without case", f"{url}?ignore_case=on"
    queue.enqueue(test_set.project, JOB, title, arguments=arguments, result_url=url)


def catch_up(comparison: Comparison) -> Comparison:
    """Start on the scores that nobody has asked for yet: a new view's, a new metric's, an older version's.

    Call it before showing scores. It leaves them to a job that is active, and respects one that was stopped.
    """
    waiting = {output for outputs in lacking(comparison).values() for output in outputs}
    if not waiting or ((last := _jobs(comparison).first()) and last.status != Status.DONE):
        return comparison
    if sum(len(line) for output in waiting for line in output.lines) <= SMALL_CHARACTERS:
        store_all(comparison)
    else:
        store_first(comparison)
        request_scores(comparison)
    return comparison
