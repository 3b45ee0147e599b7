"""What a worker with no job of its own does for other workers' alignments."""

from collections.abc import Callable
from pkgutil import resolve_name

from django.conf import settings

from alignment.engine.table import METHODS


def help_to_align(idle: Callable[[], bool]) -> None:
    """Do the idle work of each aligner that has any, for as long as `idle()` holds."""
    for method in METHODS.values():
        if method.idle_work:
            resolve_name(method.idle_work)(settings.DATA_DIR / "shared", idle)
