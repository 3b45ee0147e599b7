"""Loading backups and project exports."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Max, Model
from django.utils import timezone

from workbench.archives import rows
from workbench.archives.keeping_access import carry_access_into
from workbench.archives.writing import BACKUP, DATABASE, EXPORT, drafting
from workbench.core import store
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.jobs.models import Job
from workbench.projects.models import Person, Project
from workbench.storage import disk, stamp
from workbench.storage.database import refresh_statistics, sole_writer
from workbench.storage.full_disk import is_full_disk

ARCHIVE = "archive"  # the alias of the database being read


@contextmanager
def _opened(path: Path, kind: bytes) -> Iterator[Path]:
    """Unpack an archive beside the data, and open its database."""
    with disk.archiving(), TemporaryDirectory(prefix=disk.SCRATCH, dir=settings.DATA_DIR) as name:
        scratch = Path(name)
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.comment != kind or DATABASE not in archive.namelist():
                    remedy = (
                        "Give `restore` the file of `backup`, and `import_project` that of `export_project`"
                    )
                    raise InputError.at(path, None, f"this is no {kind.decode()} archive", remedy)
                if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(scratch).free:
                    raise InputError.at(path, None, "it unpacks to more than the disk has free", "Make room")
                archive.extractall(scratch)  # which keeps every name inside the folder
            with rows.archive_database(scratch / DATABASE, ARCHIVE):
                yield scratch
        except (zipfile.BadZipFile, zlib.error, EOFError, DatabaseError) as error:
            if is_full_disk(error):
                raise
            raise InputError.at(path, None, f"it cannot be loaded ({error})", "Try another copy") from error


@contextmanager
def _moving_in(unpacked: Path) -> Iterator[None]:
    """Put the files in place for the rows that the block writes. A part that is here already is the same."""
    folders = disk.result_folders(ARCHIVE)
    with disk.storing(*(folder for folder in folders if not folder.exists())):
        for folder in folders:
            for part in list(unpacked.glob(f"results/{folder.name}/*")):
                if not (folder / part.name).exists():
                    folder.mkdir(parents=True, exist_ok=True)
                    part.rename(folder / part.name)
        yield
    stamp.renew()


def restore(path: Path, replace: bool) -> str:
    """Make the server hold what the backup holds, and give a line on what that is.

    What the server held is backed up first. Writers wait from that copy until the replacement, so a save is
    either in the copy or made on the restored rows.
    """
    _require_leave(replace)
    kept = settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    with _opened(path, BACKUP) as unpacked, drafting(kept) as safety_copy:
        safety_copy.add_files(disk.result_folders())  # the slow part, for which nobody needs to wait
        with _moving_in(unpacked), sole_writer(rows.own_models()):
            _require_leave(replace)
            if Project.objects.exists():
                safety_copy.add_rows()
                safety_copy.finish()
                note(f"What the server held is in {kept}.")
            before = disk.result_folders()
            carry_access_into(ARCHIVE)
            _replace_rows()
    refresh_statistics(*rows.own_models())
    for folder in before - disk.result_folders():
        disk.free(folder)
    store.remove(settings.DATA_DIR / "shared")
    return f"Restored {rows.summary('default')} to {settings.DATA_DIR}."


def _require_leave(replace: bool) -> None:
    if not replace and Project.objects.exists():
        raise InputError("This server holds projects. Add --replace to put the backup in their place.")


def _replace_rows() -> None:
    last_attempt = Job.objects.aggregate(last=Max("attempt", default=0))["last"]
    rows.empty_database()
    for model in rows.own_models():
        rows.copy(model._base_manager.using(ARCHIVE), "default")
    Job.objects.update(attempt=last_attempt + 1)  # so that no run from before can write


def import_project(path: Path) -> Project:
    """Add an exported project under new ids. Its owner's work becomes this owner's; others need new links."""
    with _opened(path, EXPORT) as unpacked:
        if disk.result_folders() & disk.result_folders(ARCHIVE):
            raise InputError.at(path, None, "this project is on this server already", "Delete it first")
        with _moving_in(unpacked):
            project = _add_rows()
    refresh_statistics(*rows.own_models())
    return project


@transaction.atomic
def _add_rows() -> Project:
    """Copy an export's rows. Each table's ids are shifted past those that the server has."""
    owner, former_owner = Person.owner(), Person.objects.using(ARCHIVE).get(is_owner=True)
    shifts = {
        model: model._base_manager.aggregate(last=Max("pk", default=0))["last"] for model in rows.own_models()
    }

    def new_id(model: type[Model], pk: int) -> int:
        return owner.pk if model is Person and pk == former_owner.pk else pk + shifts[model]

    for model in shifts:
        stored = model._base_manager.using(ARCHIVE)
        rows.copy(stored.exclude(pk=former_owner.pk) if model is Person else stored, "default", new_id)
    project = Project.objects.get(pk=new_id(Project, Project.objects.using(ARCHIVE).get().pk))
    _renumber_jobs(project)
    return project


def _renumber_jobs(project: Project) -> None:
    """Point each job at its result's new id. Jobs without one only renew what pages can ask for again."""
    project.jobs.update(result_url="")
    for model in disk.result_models():
        for result in rows.rows_of(model, project.pk).exclude(job=None).reverse():
            project.jobs.filter(pk=result.job_id).update(**result.job_fields())
    project.jobs.filter(result_url="").delete()
