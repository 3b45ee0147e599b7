"""The folder of work that a project's runs share, such as IBM model 1. What is missing is made again."""

from pathlib import Path

from django.conf import settings

from workbench.core import store
from workbench.projects.models import Project
from workbench.storage.disk import is_abandoned


def folder_of(project_id: int) -> Path:
    return settings.DATA_DIR / "shared" / str(project_id)


def free(project_id: int) -> None:
    """Remove a project's shared work, unless one of its runs may be using it."""
    if not Project.objects.filter(pk=project_id, jobs__status__in=("queued", "running")).exists():
        store.remove(folder_of(project_id))


def sweep() -> None:
    """Remove the work of deleted projects, and work that has lain idle."""
    folders = list(settings.DATA_DIR.glob("shared/[!.]*"))
    projects = {folder_of(pk): pk for pk in Project.objects.values_list("pk", flat=True)}
    for folder in folders:
        if folder not in projects:
            store.remove(folder)
        elif is_abandoned(folder):
            free(projects[folder])
