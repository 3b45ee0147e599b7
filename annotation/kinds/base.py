"""What a kind of campaign supplies. Each kind is a package here, with an entry in `table.py`."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from annotation.campaigns.building import BuiltItems
from annotation.campaigns.collected import Examples, Work
from annotation.campaigns.models import Campaign, Item, Task
from annotation.engine.judgments import Judgments
from annotation.engine.pairs import FinishedPair
from annotation.engine.retokenising import Edit
from annotation.engine.tagging import Reading
from annotation.kinds.answers import Answer
from annotation.kinds.imports import Importer
from translation.outputs.models import Output
from workbench.projects.base import ProjectForm
from workbench.projects.models import Project, Role

Row = Sequence[object]  # of a spreadsheet


class Feedback(NamedTuple):
    passed: bool
    notes: list[str]


class AnswerDifference(NamedTuple):
    """Between two answers, in words."""

    added: list[str]
    removed: list[str]


class Proposals(NamedTuple):
    """What a person asks a researcher to do about an item's text."""

    edits: Sequence[Edit] = ()
    unrelated: bool = False  # its sentences do not translate each other


class Rules(ABC):
    """What a person is shown, and what makes an answer.

    Answers are stored in the item's order of outputs, and are shown and read in the person's.
    """

    title: str  # stands in for the campaign's name, which may give systems away
    editor: str  # in static/annotation/work.js

    @abstractmethod
    def blank(self, task: Task) -> Answer:
        """The stored answer of a new task."""

    @abstractmethod
    def content(self, task: Task) -> dict[str, Any]:
        """What the editor shows. It must not tell systems, checks or repeats apart."""

    def offered(self, item: Item) -> Any:
        """The suggestions that a new task gets."""
        return item.suggestion

    def proposals(self, answer: Answer) -> Proposals:
        """Those that a stored answer holds."""
        return Proposals()

    def carried(self, answer: Answer, edit: Edit) -> Answer:
        """An answer, stored or as it was sent, on the tokens that a correction leaves."""
        raise NotImplementedError("only the text of a kind with `mending` is corrected")

    def difference(self, task: Task, before: Answer, after: Answer) -> AnswerDifference:
        old, new = (Counter(self.describe(task, answer)) for answer in (before, after))
        return AnswerDifference(list((new - old).elements()), list((old - new).elements()))

    def title_of(self, campaign: Campaign) -> str:
        return self.title

    def editor_settings(self, campaign: Campaign) -> dict[str, Any]:
        """What the editor needs to know of the whole campaign."""
        return {}

    def shown(self, task: Task, answer: Answer) -> Answer:
        """A stored answer as its person sees it."""
        return answer

    @abstractmethod
    def read(self, task: Task, answer: Answer, finished: bool) -> Answer:
        """Check an answer as its person sent it, and give the one to store."""

    @abstractmethod
    def describe(self, task: Task, answer: Answer) -> list[str]:
        """A stored answer in words, as its person saw it."""

    @abstractmethod
    def grade(self, task: Task, expected: Answer) -> Feedback:
        """Compare the task's answer with that of its practice or check item."""


class Adjudication(Rules):
    """The rules for somebody who decides between several people's answers."""

    @abstractmethod
    def claims(self, answer: Answer) -> frozenset[Hashable]:
        """What an answer says that can be disputed. An item is disputed if its answers' claims differ."""

    def grounds(self, answer: Answer) -> Hashable:
        """What an adjudication rests on. It lapses when this changes in one of the answers."""
        return self.claims(answer)

    @abstractmethod
    def resumed(self, task: Task, answer: Answer, basis: Sequence[Answer]) -> Answer:
        """Where to start again, now that the answers are no longer the `basis` that `answer` judged.

        Decisions on disputes stay. What people had agreed on was never decided, so it must not seem so.
        """


class Setup(ABC):
    """How a researcher asks for a campaign, and how its items are made."""

    settings: tuple[str, ...] = ()  # those of CampaignSettings that only some kinds use, and this one does

    @abstractmethod
    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        """Its own fields of the form. Kinds that use one name share that field."""

    @abstractmethod
    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> Sequence[Output]:
        """Check the form's values, and set an unsaved campaign's corpus and other inputs from them.

        Gives the outputs that it judges.
        """

    @abstractmethod
    def guidelines(self, campaign: Campaign) -> str:
        """The default guidelines, in Markdown."""

    @abstractmethod
    def build(self, campaign: Campaign) -> BuiltItems:
        """Make the items, without saving them. It runs in a job."""

    def answers_changed(self, campaign: Campaign) -> None:  # noqa: B027
        """Called with the campaign locked, whenever the answers that count have changed."""

    def renew_suggestions(self, campaign: Campaign) -> list[Item]:
        """For the job that `answers_changed` may queue: items with new suggestions, not yet saved."""
        return []


class Growth(ABC):
    """How a running campaign gets `sentences` more, chosen `among` these rows if any, and more `outputs`."""

    @abstractmethod
    def check(
        self, campaign: Campaign, sentences: int, among: Sequence[int], outputs: Sequence[Output]
    ) -> None:
        """Raise InputError if it cannot. The form asks, and the job asks again."""

    @abstractmethod
    def plan(
        self, campaign: Campaign, sentences: int, among: Sequence[int], outputs: Sequence[Output]
    ) -> Callable[[], BuiltItems]:
        """Do the slow part while people work. What it gives is called with the campaign locked."""


class CopyChecks(ABC):
    """Checks without a known answer: a person must find a damaged copy worse than they find its original."""

    @abstractmethod
    def copies(self, originals: Sequence[Item], chance: random.Random) -> list[Item]:
        """Unsaved copies of a document's items, if it will do. The damaged ones have an `expected`."""

    @abstractmethod
    def passes(self, copy: Task, original: Task) -> bool | None:
        """Compare one person's two finished tasks. None if they show nothing."""


class ResultFile(NamedTuple):
    label: str
    write: Callable[[Work], str | bytes]
    suits: Callable[[Campaign], bool] = lambda campaign: True  # otherwise it is not offered


@dataclass(frozen=True)
class Report:
    """A kind's results, for pages, API and downloads."""

    summary: Callable[[Work], dict[str, Any]]  # kept until the work changes
    template: str  # shows the summary as `results`
    examples: Callable[[Work, QueryDict], Examples]  # the sentences behind a figure
    examples_template: str
    exports: Mapping[str, ResultFile]  # by file name
    columns: Sequence[str]  # that all.csv has for this kind, after the common ones
    rows: Callable[[Item, Task, Sequence[str | None]], Iterable[Row]]  # those cells, given the systems' names
    marks: Callable[[Answer], Iterable[Hashable]]  # a repeat is compared with the first answer by these
    scores: Callable[[Answer], Sequence[float]] = lambda answer: ()  # and by these, if it has any
    page_context: Callable[[dict[str, Any]], dict[str, Any]] = lambda results: {}  # more for `template`
    products: Callable[[Work], dict[str, Any]] = lambda work: {}  # what was made of the work; never kept
    tie: Answer | None = None  # the answer that an item with identical outputs has without being shown
    # Tasks' ids, each with a system whose part of the task does not count. `columns` then needs "system".
    superseded: Callable[[Work], set[tuple[int, str]]] = lambda work: set()


@dataclass(frozen=True)
class Mending:
    """What a researcher needs to mend the sentence pairs of a campaign that makes gold."""

    carried_suggestion: Callable[[Any, Edit], Any]  # as `Rules.carried`, for an item's or a task's
    final_rules: Rules  # of a researcher whose own answer replaces everybody's
    merged_answer: Callable[[Item], Answer]  # what the item's work amounts to so far
    figure: Callable[[Item, Answer, str], str]  # as SVG, with one word in bold
    inconsistencies: Callable[[Work, str], Examples]  # those of one word, or with "" all
    doubted: Callable[[Work], Examples]  # of the finished links, as of the campaign's `doubts`
    doubts_form: type[ProjectForm]  # queues the job that calls `find_doubts`, for its `campaign` argument
    find_doubts: Callable[[Campaign, Mapping[str, Any]], list[Any]]  # given that job's arguments


@dataclass(frozen=True)
class Kind:
    """A kind of campaign. What it cannot do is None, and the rest of the product asks just that."""

    name: str
    label: str
    role: Role  # of the people who do the work
    setup: Setup
    rules: Rules
    report: Report
    protocols: str = ""  # names by which people may look for it in the form
    adjudication: Adjudication | None = None
    mending: Mending | None = None
    growth: Growth | None = None
    copy_checks: Callable[[Campaign], CopyChecks | None] | None = None  # in place of check items
    importers: Mapping[str, Importer] = field(default_factory=dict)  # by format
    freeze_form: type[ProjectForm] | None = None  # makes gold sets of its `work` argument
    linked_pairs: Callable[[Work], list[FinishedPair]] | None = (
        None  # on the corpus's own tokens, to correct an alignment with
    )
    preferences: Callable[[Work], Judgments] | None = None  # between outputs
    error_readings: Callable[[Work], list[Reading]] | None = None  # of outputs
