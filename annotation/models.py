"""Django finds an app's models here. Code imports each from its feature."""

from annotation.campaigns.models import Campaign, Correction, Entrant, Item, Participant, Task
from annotation.campaigns.schemes import ProjectScheme
from annotation.campaigns.trail import Decision, Revision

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
