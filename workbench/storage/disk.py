"""Freeing the data folder's files.

A result's folder is removed only if it bears a mark and no row needs it. The lack of a row alone proves
nothing: a process that was given the wrong database sees no rows at all.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import transaction

from workbench.core import store
from workbench.projects.models import Project

ABANDONED_SECONDS = 24 * 3600  # no request, draft or cancelled job lasts this long
UNSAVED, FREED = "unsaved", "freed"  # the kinds of mark: empty files, named <key> or <key>.<part>
SCRATCH = f"{store.DRAFT}archive-"


def result_models() -> list[Any]:
    """The models whose rows each own a folder, named by their `key`."""
    return [model for model in apps.get_models() if hasattr(model, "folder")]


def shared_folder(project_id: int) -> Path:
    return settings.DATA_DIR / "shared" / str(project_id)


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
def archiving() -> Iterator[Path]:
    """A scratch folder. While it exists nothing is freed, so a snapshot's rows keep their files."""
    with TemporaryDirectory(prefix=SCRATCH, dir=settings.DATA_DIR) as scratch:
        yield Path(scratch)


def free(path: Path) -> None:
    """Remove a deleted result's folder, or a part that a finished result has no use for, after the commit.

    The mark stays for `sweep`, in case this process dies first, or a cancelled job writes there again.
    """
    with suppress(OSError):  # deleting must work on a full disk
        _mark(FREED, path)
    transaction.on_commit(partial(_remove, path))


def free_shared(project_id: int) -> None:
    """Remove the work that a project's runs share, unless one of them may be using it."""
    if not Project.objects.filter(pk=project_id, jobs__status__in=("queued", "running")).exists():
        store.remove(shared_folder(project_id))


def sweep() -> None:
    """Remove what killed processes and cancelled jobs left, and shared work that has lain idle."""
    root = settings.DATA_DIR
    for place in (".", "broker", "results", "results/*", "shared", "shared/*"):
        for draft in filter(_abandoned, root.glob(f"{place}/{store.DRAFT}*")):
            store.remove(draft)
    for mark in list(root.glob("marks/*/*")):
        if _archive_is_open():  # its rows may be committed just after `_needed` has looked for them
            break
        key, _, part = mark.name.partition(".")
        path, abandoned = root / "results" / key / part, _abandoned(mark)
        if (abandoned or mark.parent.name == FREED) and path.exists() and not _needed(key, part):
            _remove(path)
        elif abandoned:
            mark.unlink(missing_ok=True)
    projects = {shared_folder(pk): pk for pk in Project.objects.values_list("pk", flat=True)}
    for folder in list(root.glob("shared/[!.]*")):
        if folder not in projects:
            store.remove(folder)
        elif _abandoned(folder):
            free_shared(projects[folder])


def _mark(kind: str, path: Path) -> Path:
    mark = (
        settings.DATA_DIR / "marks" / kind / ".".join(path.relative_to(settings.DATA_DIR / "results").parts)
    )
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    return mark


def _needed(key: str, part: str) -> bool:
    results = (result for model in result_models() for result in model.objects.filter(key=key))
    return any(not (part and result.ready) for result in results)


def _remove(path: Path) -> None:
    if not _archive_is_open():
        store.remove(path)


def _archive_is_open() -> bool:
    return any(settings.DATA_DIR.glob(f"{SCRATCH}*"))


def _abandoned(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime > ABANDONED_SECONDS
    except FileNotFoundError:
        return False
