"""Django finds an app's models here. Code imports each from its feature."""

from annotation.campaigns.models import (
    Campaign,
    Correction,
    Decision,
    Entrant,
    Item,
    Participant,
    Revision,
    Task,
)
from annotation.campaigns.schemes import ProjectScheme

__all__ = [
    "Campaign",
    "Correction",
    "Decision",
    "Entrant",
    "Item",
    "Participant",
    "ProjectScheme",
    "Revision",
    "Task",
]
