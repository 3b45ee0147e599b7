"""What a kind supplies to read another tool's file as a closed campaign."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django import forms

from annotation.campaigns.models import Campaign
from annotation.kinds.answers import Answer
from workbench.projects.models import Project


class Entry(NamedTuple):
    """An item, and each person's answer to it."""

    systems: Sequence[str]
    fields: dict[str, Any]  # of the Item. Every entry of a file has the same ones
    answers: Sequence[tuple[str, Answer]]


@dataclass(frozen=True)
class Contents:
    entries: Sequence[Entry]
    fields: Mapping[str, Any]  # of the campaign
    numbered_from: int = 1  # the file's first sentence number, which an export gives back

    @property
    def systems(self) -> list[str]:
        return sorted({system for entry in self.entries for system in entry.systems})

    @property
    def people(self) -> list[str]:
        return sorted({person for entry in self.entries for person, _ in entry.answers})

    def counts(self) -> dict[str, int]:
        return {
            "sentences": len({entry.fields["line"] for entry in self.entries}),
            "answers": sum(len(entry.answers) for entry in self.entries),
            "people": len(self.people),
        }


class Importer(ABC):
    label: str

    @abstractmethod
    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        """Its own fields of the import form. Formats that use one name share that field."""

    @abstractmethod
    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> None:
        """Keep in an unsaved campaign whatever `read` needs of the form's values."""

    @abstractmethod
    def read(self, campaign: Campaign, lines: Sequence[str], file_name: str) -> Contents:
        """Called for the form's preview, and again by the job that stores the rows."""
