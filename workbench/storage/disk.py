"""Freeing the data folder's files.

A result's folder is removed only if it bears a mark and no row needs it. The lack of a row alone proves
nothing: its request may be under way, or the database may have been lost.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import portalocker
from django.apps import apps
from django.conf import settings
from django.db import transaction

from workbench.core import store

ABANDONED_SECONDS = 24 * 3600  # no request, draft or cancelled job lasts this long
UNSAVED, FREED = "unsaved", "freed"  # the kinds of mark: empty files, named <key> or <key>.<part>
SCRATCH = f"{store.DRAFT}archive-"  # starts the name of a folder in which an archive is made or unpacked
ARCHIVES_LOCK = "archives.lock"


def result_models() -> list[Any]:
    """The models whose rows each own a folder, named by their `key`."""
    return [model for model in apps.get_models() if hasattr(model, "folder")]


def result_folders(database: str = "default") -> set[Path]:
    """The folder of each of a database's results, whether or not it has files."""
    results = (model._base_manager.using(database).only("key") for model in result_models())
    return {result.folder for found in results for result in found}


def stored_results() -> set[Path]:
    """The results' folders on the disk, apart from those that are being stored or freed."""
    marked = {mark.name for mark in settings.DATA_DIR.glob("marks/*/*")}
    return {folder for folder in settings.DATA_DIR.glob("results/[!.]*") if folder.name not in marked}


@contextmanager
def storing(*folders: Path) -> Iterator[None]:
    """Write new results' folders and then their rows. If the rows never come, the folders go."""
    marks = [_mark(UNSAVED, folder) for folder in folders]
    try:
        yield
    except BaseException:
        for folder in folders:
            store.remove(folder)
        raise
    for mark in marks:
        transaction.on_commit(partial(mark.unlink, missing_ok=True))


@contextmanager
def archiving() -> Iterator[None]:
    """Nothing is freed during the block, so a snapshot's rows keep their files.

    The system holds the lock, and so releases it however this process ends.
    """
    with (settings.DATA_DIR / ARCHIVES_LOCK).open("a+b") as file:
        portalocker.lock(file, portalocker.LockFlags.SHARED)
        yield


def free(path: Path) -> None:
    """Remove a deleted result's folder, or a part that a finished result has no use for, after the commit.

    The mark stays for `sweep`, in case this process dies first, or a cancelled job writes there again.
    """
    with suppress(OSError):  # deleting must work on a full disk
        _mark(FREED, path)
    transaction.on_commit(partial(_remove, path))


def sweep() -> None:
    """Remove what killed processes and cancelled jobs left."""
    root = settings.DATA_DIR
    for scratch in list(root.glob(f"{SCRATCH}*")):
        _remove(scratch)
    for place in (".", "broker", "results", "results/*", "shared", "shared/*"):
        for draft in filter(is_abandoned, root.glob(f"{place}/{store.DRAFT}*")):
            store.remove(draft)
    for mark in list(root.glob("marks/*/*")):
        if _archive_is_open():  # its rows may be committed just after `_needed` has looked for them
            break
        key, _, part = mark.name.partition(".")
        path, abandoned = root / "results" / key / part, is_abandoned(mark)
        if (abandoned or mark.parent.name == FREED) and path.exists() and not _needed(key, part):
            _remove(path)
        elif abandoned:
            mark.unlink(missing_ok=True)


def _mark(kind: str, path: Path) -> Path:
    """Mark a result's folder or one of its parts, and give the mark's path."""
    mark = (
        settings.DATA_DIR / "marks" / kind / ".".join(path.relative_to(settings.DATA_DIR / "results").parts)
    )
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    return mark


def _needed(key: str, part: str) -> bool:
    """Whether a row owns a marked folder. A marked part is needed only until its result is ready."""
    results = (result for model in result_models() for result in model.objects.filter(key=key))
    return any(not (part and result.ready) for result in results)


def _remove(path: Path) -> None:
    if not _archive_is_open():
        store.remove(path)


def _archive_is_open() -> bool:
    try:
        with (settings.DATA_DIR / ARCHIVES_LOCK).open("r+b") as file:
            portalocker.lock(file, portalocker.LockFlags.EXCLUSIVE | portalocker.LockFlags.NON_BLOCKING)
    except FileNotFoundError:
        return False
    except portalocker.LockException:
        return True
    return False


def is_abandoned(path: Path) -> bool:
    """Whether nothing has changed a file or folder for so long that nobody can still be writing it."""
    try:
        return time.time() - path.stat().st_mtime > ABANDONED_SECONDS
    except FileNotFoundError:
        return False
