"""Queueing the job that builds a system."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from translation.engine.settings import SystemSettings
from translation.systems.models import ProjectSystem
from workbench.core import store
from workbench.core.corpus import pack_words
from workbench.jobs import queue


class InputFile(NamedTuple):
    name: str  # as the user knows it
    lines: Sequence[str]


def start_system(
    system: ProjectSystem, settings: SystemSettings, files: Mapping[str, InputFile]
) -> ProjectSystem:
    """Save a system that has its project and inputs, and queue it. One without a name gets its kind's.

    `files` are by role, such as "arpa". Call it within `system.storing()`, so that a failure leaves none.
    """
    system.kind = settings.system
    system.name = system.name or system.free_name(system.kind)
    system.record.settings, system.record.version = settings.record(), store.product_version()
    system.record.files = {role: file.name for role, file in files.items()}
    with store.writing_folder(system.inputs_folder) as draft:
        for role, file in files.items():
            (draft / role).write_bytes(pack_words(file.lines).tobytes())
    return queue.start(system, "translation.build_system", f"Build {system}", [system.alignment, system.mert])
