"""Queueing a system's translation of a test set."""

from translation.outputs.models import Output
from translation.systems.models import ProjectSystem
from workbench.core.errors import InputError
from workbench.corpora.models import ParallelCorpus
from workbench.jobs import queue


def start_output(system: ProjectSystem, test_set: ParallelCorpus) -> Output:
    if system.outputs.filter(test_set=test_set).exists():
        raise InputError(f"“{system}” has an output for “{test_set}” already. The system's page links to it.")
    output = Output(project=system.project, system=system, test_set=test_set)
    output.name = output.free_name(system.name)
    return queue.start(
        output, "translation.make_output", f"Translate {test_set} with {system}", [system, test_set]
    )
