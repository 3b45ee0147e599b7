"""A gold set as the one file to publish, and such a file as a gold set."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.http import HttpResponse

from alignment.engine.publishing.anonymity import without_names
from alignment.engine.publishing.contents import Description, Publication
from alignment.engine.publishing.writing import write_publication
from alignment.gold.models import GoldSet
from workbench.core.errors import InputError
from workbench.core.languages import base_language
from workbench.projects.models import OWNER_NAME, Project
from workbench.web.views import download


def without_people(text: str, project: Project, former_names: Iterable[str]) -> str:
    """The text without the names of the project's members, nor those of people who may have left."""
    members = project.memberships.values_list("person__name", flat=True)
    return without_names(text, {*members, *former_names} - {OWNER_NAME})


def publication_file(gold_set: GoldSet) -> HttpResponse:
    project, record = gold_set.project, gold_set.record
    # A set may have its name from one that other people made.
    annotators = (name for other in GoldSet.of(project) for name in other.record.annotators)
    description = Description(
        name=without_people(gold_set.name, project, annotators),
        languages=(project.source_language, project.target_language),
        version=record.number,
        changes=record.changes,
        making=gold_set.making(),
    )
    publication = Publication(description, gold_set.gold, (gold_set.sentences(0), gold_set.sentences(1)))
    return download(write_publication(publication), f"{description.name}.zip", "application/zip")


def require_languages_of(project: Project, description: Description, filename: str) -> None:
    own = project.source_language, project.target_language
    if list(map(base_language, description.languages)) != list(map(base_language, own)):
        cause = (
            f"its pairs are {' to '.join(description.languages)}, but this project's are {' to '.join(own)}"
        )
        raise InputError.at(filename, None, cause, "Upload it to a project with its languages")


def store_publication(
    project: Project, name: str, publication: Publication, origin: Mapping[str, Any]
) -> GoldSet:
    """With all that it says of its making, so that it can be published again."""
    description, gold, sentences = publication
    origin = {**origin, "number": description.version, "changes": description.changes}
    return GoldSet.freeze(project, name, gold, origin, sentences, making=description.making)
