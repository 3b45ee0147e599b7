"""What a kind supplies to read another tool's file as a closed campaign."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django import forms

from annotation.campaigns.models import Campaign
from annotation.kinds.answers import Answer
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose
from workbench.projects.models import Project

Files = Mapping[str, Sequence[str]]  # each file's lines, by its name


class AnsweredItem(NamedTuple):
    """An item, and each person's answer to it."""

    systems: Sequence[str]
    fields: dict[str, Any]  # of the Item. Every entry of a file has the same ones
    answers: Sequence[tuple[str, Answer]]


@dataclass(frozen=True)
class Contents:
    entries: Sequence[AnsweredItem]
    fields: Mapping[str, Any]  # of the campaign
    systems: Sequence[str]  # in the order of the campaign's tables
    numbered_from: int = 1  # the file's first sentence number, which an export gives back
    outputs: Mapping[str, int] = field(default_factory=dict)  # the id of the output behind a system, if known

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
    def recognises(self, lines: Sequence[str]) -> bool:
        """Whether a file seems to have this format. `read` says what is wrong with one that only seems to."""

    @abstractmethod
    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        """Its own fields of the import form. Formats that use one name share that field."""

    @abstractmethod
    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> None:
        """Keep in an unsaved campaign whatever `read` needs of the form's values."""

    @abstractmethod
    def read(self, campaign: Campaign, files: Files) -> Contents:
        """Called for the form's preview, and again by the job that stores the rows."""


def judged_set_field() -> forms.Field:
    return CorpusField(
        CorpusPurpose.EVALUATION,
        needs_target=False,
        required=False,
        help_text="The one that was judged, whose outputs have the names of the file's systems. "
        "The judgments then appear with the outputs' text. An MQM file needs none",
    )


def languages_field() -> forms.Field:
    return forms.CharField(
        required=False, label="Language pair", help_text="If the file holds several, such as fre-eng"
    )
