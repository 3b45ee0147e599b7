import uuid
import zipfile
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.db.models import Model

from workbench.core.errors import InputError
from workbench.core.progress import steps
from workbench.projects.archive import rows

DATABASE = "workbench.sqlite3"
DRAFT = "draft"  # the alias of the database being written
BACKUP, EXPORT = b"Alignment Workbench backup", b"Alignment Workbench project"  # the zip's comment


def result_models() -> list[type[Model]]:
    """The models whose rows each own a folder, named by their `key`."""
    return [model for model in apps.get_models() if hasattr(model, "folder")]


def write_archive(path: Path, project: int | None = None) -> None:
    """Write everything, or one project. Work that runs share is left out, since it is made again."""
    if path.exists():
        raise InputError.at(path, None, "it exists already", "Remove it, or choose another name")
    draft = path.with_name(f".draft-{uuid.uuid4().hex}")
    try:
        draft.touch(mode=0o600)
        with TemporaryDirectory(dir=settings.DATA_DIR) as scratch, zipfile.ZipFile(draft, "w") as archive:
            archive.comment = BACKUP if project is None else EXPORT
            folders = _write_database(Path(scratch) / DATABASE, project)
            archive.write(Path(scratch) / DATABASE, DATABASE, zipfile.ZIP_DEFLATED)
            for folder in steps(folders):
                _add(archive, folder.rglob("*"))
        if not set(folders) <= set(_folders(project)):
            raise InputError("A result was deleted while the archive was being written. Try again.")
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_database(path: Path, project: int | None) -> list[Path]:
    with rows.archive_database(path, DRAFT), transaction.atomic(DRAFT), rows.snapshot():
        for model in rows.own_models():
            rows.copy(rows.rows_of(model, project), DRAFT)
        return _folders(project)


def _folders(project: int | None) -> list[Path]:
    return [result.folder for model in result_models() for result in rows.rows_of(model, project).only("key")]


def _add(archive: zipfile.ZipFile, files: Iterable[Path]) -> None:
    for file in sorted(files):
        name = file.relative_to(settings.DATA_DIR)
        if file.is_file() and not any(part.startswith(".draft-") for part in name.parts):
            archive.write(file, name, zipfile.ZIP_DEFLATED, compresslevel=1)
