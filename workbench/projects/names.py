"""People's names. Work is shown by name, so nobody may pass for the owner or for a colleague."""

import unicodedata
from collections.abc import Iterable

import regex

from workbench.core.errors import InputError
from workbench.projects.models import OWNER_NAME, Person, Project

INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\s]")


def require_free_name(name: str, projects: Iterable[Project], bearer: Person | None = None) -> None:
    """Refuse a name that reads like the owner's, or like that of anyone but `bearer` in these projects."""
    wanted = _as_read(name)
    if not wanted:
        raise InputError("Give a name with visible letters.")
    if wanted == _as_read(OWNER_NAME) and not (bearer and bearer.is_owner):
        raise InputError(f"The name “{OWNER_NAME}” is kept for the server's owner. Choose another.")
    colleagues = Person.objects.filter(memberships__project__in=projects)
    if any(other != bearer and _as_read(other.name) == wanted for other in colleagues):
        raise InputError(f"Someone named {name} is in this project already. Choose another name.")


def _as_read(name: str) -> str:
    return INVISIBLE.sub("", unicodedata.normalize("NFKC", name).casefold())
