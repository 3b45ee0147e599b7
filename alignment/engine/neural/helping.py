"""What a worker with no job of its own does for another worker's neural alignment."""

from collections.abc import Callable
from pathlib import Path

from alignment.engine.neural.entry import REQUEST
from workbench.core.errors import InputError
from workbench.core.store import sharing_work

_finished: set[Path] = set()  # requests that this worker has been through, or has failed at


def help_with_pieces(shared: Path, idle: Callable[[], bool]) -> None:
    """Compute pieces of the texts posted in any project's folder under `shared`, while `idle()` holds."""
    posted = set(shared.glob(f"[!.]*/{REQUEST}*"))
    _finished.intersection_update(posted)
    for folder in sorted(posted - _finished):
        _finished.add(folder)
        if not _help_with(folder, idle):
            _finished.remove(folder)


def _help_with(folder: Path, idle: Callable[[], bool]) -> bool:
    """Whether nothing is left to do for this request."""
    from alignment.engine.neural import pieces  # a worker that never meets a request need not load these
    from alignment.engine.neural.model import NeuralModel

    request = pieces.Request(folder)
    if not (idle() and request.wanted):
        return False
    try:
        model, text = NeuralModel.load(request.model_folder), request.text()
        with sharing_work(folder.parent):
            for rows in pieces.pieces_of(text):
                if not (idle() and request.wanted):
                    return False
                request.compute_if_free(model, text, rows)
    except (InputError, FileNotFoundError):
        if request.wanted:  # otherwise its job has ended, and has removed the files
            raise
    return True
