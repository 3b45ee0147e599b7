import zipfile
from pathlib import Path

from django.conf import settings
from django.db import transaction

from workbench.archives import rows
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.formats.zipping import add_folder
from workbench.core.progress import steps
from workbench.storage import disk

DATABASE = "workbench.sqlite3"
DRAFT = "draft"  # the alias of the database being written
BACKUP, EXPORT = b"Alignment Workbench backup", b"Alignment Workbench project"  # the zip's comment


def write_archive(path: Path, project: int | None = None) -> None:
    """Write everything, or one project. Work that runs share is left out, since it is made again."""
    if path.exists():
        raise InputError.at(path, None, "it exists already", "Remove it, or choose another name")
    draft = store.draft_beside(path)
    try:
        draft.touch(mode=0o600)
        with disk.archiving() as scratch, zipfile.ZipFile(draft, "w") as archive:
            archive.comment = BACKUP if project is None else EXPORT
            folders = _write_database(scratch / DATABASE, project)
            archive.write(scratch / DATABASE, DATABASE, zipfile.ZIP_DEFLATED)
            for folder in steps(folders):
                for part in sorted(folder.glob("[!.]*")):  # drafts start with a dot
                    add_folder(archive, part, settings.DATA_DIR)
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_database(path: Path, project: int | None) -> list[Path]:
    with rows.archive_database(path, DRAFT), transaction.atomic(DRAFT), rows.snapshot():
        for model in rows.own_models():
            rows.copy(rows.rows_of(model, project), DRAFT)
        results = (rows.rows_of(model, project).only("key") for model in disk.result_models())
        return [result.folder for found in results for result in found]
