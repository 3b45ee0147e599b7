"""Writing backups and project exports. Work that runs share is left out, since it is made again."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import OperationalError, transaction
from django.template.defaultfilters import filesizeformat

from workbench.archives import rows
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.formats.zipping import add_folder
from workbench.core.progress import tracked
from workbench.projects.models import Person
from workbench.storage import disk
from workbench.storage.full_disk import is_full_disk

DATABASE = "workbench.sqlite3"
DRAFT = "draft"  # the alias of the database being written
BACKUP, EXPORT = b"Alignment Workbench backup", b"Alignment Workbench project"  # the zip's comment


class Draft:
    """An archive that is being written. It needs room beside `path` only, and gets that name when whole."""

    def __init__(self, path: Path, project: int | None, scratch: Path, archive: zipfile.ZipFile) -> None:
        self.path, self.project, self.scratch, self.archive = path, project, scratch, archive
        self._parts: set[Path] = set()

    def add_files(self, folders: set[Path]) -> None:
        """Add those parts of results' folders that are not in yet. A part never changes."""
        for folder in tracked(sorted(folders)):
            for part in sorted(set(folder.glob("[!.]*")) - self._parts):  # drafts start with a dot
                add_folder(self.archive, part, settings.DATA_DIR)
                self._parts.add(part)

    def add_rows(self) -> None:
        """Call within a transaction that sees the server's database as of one moment."""
        with transaction.atomic(DRAFT):
            for model in rows.own_models():
                rows.copy(rows.rows_of(model, self.project), DRAFT)

    def finish(self) -> None:
        """Add what the rows still need, and put the archive safely on the disk under its name."""
        self.add_files(disk.result_folders(DRAFT))
        self.archive.write(self.scratch / DATABASE, DATABASE, zipfile.ZIP_DEFLATED)
        self.archive.close()
        draft = Path(str(self.archive.filename))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.rename(self.path)


@contextmanager
def drafting(path: Path, project: int | None = None) -> Iterator[Draft]:
    """Start an archive of everything, or of one project. Unless the block finishes it, nothing is left."""
    if path.exists():
        raise InputError.at(path, None, "it exists already", "Remove it, or choose another name")
    if not path.parent.is_dir():
        raise InputError.at(path, None, "its folder does not exist", "Make that, or choose another")
    with disk.archiving(), TemporaryDirectory(prefix=disk.SCRATCH, dir=path.parent) as name:
        scratch = Path(name)
        (file := store.draft_beside(scratch / DATABASE)).touch(mode=0o600)
        with rows.archive_database(scratch / DATABASE, DRAFT), zipfile.ZipFile(file, "w") as archive:
            archive.comment = BACKUP if project is None else EXPORT
            yield Draft(path, project, scratch, archive)


def write_archive(path: Path, project: int | None = None) -> str:
    """Write everything, or one project, without holding up the server. Gives a line on what was saved."""
    if not Person.objects.exists():
        raise InputError(
            f"There is no workbench data in {settings.DATA_DIR}. Check WORKBENCH_DATA and DATABASE_URL."
        )
    try:
        with drafting(path, project) as draft:
            with rows.snapshot():
                draft.add_rows()
            draft.finish()
            contents = rows.summary(DRAFT)
    except (OSError, OperationalError) as error:
        if not is_full_disk(error):
            raise
        raise InputError.at(path, None, "its disk is full", "Make room, or write to another disk") from error
    size = filesizeformat(path.stat().st_size).replace("\N{NO-BREAK SPACE}", " ")
    return f"Saved {contents} from {settings.DATA_DIR} to {path} ({size})."
