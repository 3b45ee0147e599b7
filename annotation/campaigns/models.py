"""Campaigns and the human work in them. A task protects what it refers to, so no cascade reaches work.

An answer is JSON, in the shape that its kind's `answers.py` gives. It counts an item's outputs in the item's
order, wherever on the screen a person saw them.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet
from annotation.campaigns.fields import SentenceField, SentenceListField, no_text
from annotation.campaigns.records import CampaignRecord
from annotation.campaigns.settings import CampaignSettings
from annotation.engine.retokenising import Edit, checked
from translation.outputs.models import Output
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.lineage import Input, Use
from workbench.jobs.models import Job, Result
from workbench.jobs.records import RecordField

T = TypeVar("T")

SETTING_NAMES = tuple(CampaignSettings.options())


class Purpose(models.TextChoices):
    """Why an item was given. Results and gold sets are made of regular work and adjudications alone."""

    REGULAR = "regular"
    PRACTICE = "practice"
    CHECK = "check"
    REPEAT = "repeat"
    ADJUDICATION = "adjudication"
    EXCLUDED = "excluded"  # only of items: a researcher took it out, so it is neither dealt nor counted


@lru_cache(64, typed=True)
def _checked_settings(*values: object) -> CampaignSettings:
    """A save asks for its campaign's settings several times, and a draw for each item."""
    return CampaignSettings.pick(dict(zip(SETTING_NAMES, values, strict=True)))


class Campaign(Result):
    """Only researchers see its name, which may give systems away. Its job builds the items and opens it."""

    class State(models.TextChoices):
        PREPARING = "preparing"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    uses = {"corpus": Use.READ, "gold": Use.READ, "entrants__output": Use.READ}
    bulky_fields = ("guidelines", "scheme", "rows", "doubts")

    record = RecordField(CampaignRecord)
    kind = models.CharField(max_length=16)  # a key of annotation.kinds.table.KINDS
    state = models.CharField(max_length=16, choices=State, default=State.PREPARING)
    imported = models.BooleanField(default=False)
    source_language = models.CharField(max_length=35)
    target_language = models.CharField(max_length=35)
    settings = models.JSONField(default=dict)
    guidelines = models.TextField(blank=True)
    scheme = models.JSONField(null=True, blank=True)  # a copy, so that later edits leave the tags readable
    everyone = models.BooleanField(default=True)  # members with the role may join, without being added
    corpus = models.ForeignKey(ParallelCorpus, models.RESTRICT, null=True, related_name="+")
    rows = models.JSONField(default=list)  # if any, items come from these rows of the corpus alone
    gold = models.ForeignKey(GoldSet, models.RESTRICT, null=True, related_name="+")  # for practice and checks
    alignment = models.ForeignKey(AlignmentSet, models.RESTRICT, null=True, related_name="+")  # to correct
    learning = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # renews suggestions
    learned_from = models.PositiveIntegerField(default=0)  # finished dev pairs, when that job was queued
    revises = models.ForeignKey(GoldSet, models.RESTRICT, null=True, related_name="+")  # in place of a corpus
    doubting = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # fills `doubts`
    doubts = models.JSONField(default=list)  # rows of kinds.links.doubts.Doubt
    decisions = models.PositiveIntegerField(default=0)  # counts them, so that kept figures follow each

    def get_absolute_url(self) -> str:
        return reverse("annotation:campaign", args=[self.project_id, self.pk])

    @property
    def options(self) -> CampaignSettings:
        return _checked_settings(*map(self.settings.get, SETTING_NAMES))

    def recorded_inputs(self) -> Iterator[Input]:
        yield from super().recorded_inputs()
        if self.record.trace:
            yield Input("traced", UUID(self.record.trace.output), Use.TRACED)

    def enter(self, name: str, output: Output | None = None) -> "Entrant":
        """Add a system under judgment."""
        return self.entrants.create(number=self.entrants.count(), name=name, output=output)


class Entrant(models.Model):
    """A system under judgment. An imported one has only a name."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="entrants")
    number = models.PositiveIntegerField()  # from 0. Items name it so, since importing a project changes ids
    name = models.TextField()
    output = models.ForeignKey(Output, models.RESTRICT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "number"], name="one_entrant_per_number")]

    def __str__(self) -> str:
        return self.name

    @property
    def part_of(self) -> Campaign:
        return self.campaign


class Participant(models.Model):
    """A person in one campaign. An imported judge has no account."""

    class Status(models.TextChoices):
        WORKING = "working"
        STOPPED = "stopped", "stopped after failed checks"
        LEFT = "left", "left"
        SET_ASIDE = "set_aside", "set aside"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True)
    name = models.CharField(max_length=200)
    active = models.BooleanField(default=True)  # matters if the campaign is not for everyone
    status = models.CharField(max_length=16, choices=Status, default=Status.WORKING)
    hired = models.BooleanField(default=False)  # they came by a join link
    completed = models.BooleanField(default=False)  # they have been given their completion code
    forgiven = models.PositiveIntegerField(default=0)  # failed checks, when a researcher let them go on

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "user"], name="one_participant_per_user")]

    def __str__(self) -> str:
        return self.name

    @property
    def gone(self) -> bool:
        return self.status in (self.Status.LEFT, self.Status.SET_ASIDE)

    def failed_checks(self) -> int:
        return self.tasks.filter(purpose=Purpose.CHECK, passed=False).count()

    def has_failed(self) -> bool:
        """Whether failed checks keep them from getting more items."""
        limit = self.campaign.options.stop_after
        return self.status == self.Status.STOPPED or (
            limit > 0 and self.failed_checks() >= limit + self.forgiven
        )


class Item(models.Model):
    """What a person sees at one time, with its own copy of the text."""

    class Split(models.TextChoices):
        DEV = "dev"
        TEST = "test"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items")
    line = models.PositiveIntegerField()  # in the corpus, from 0
    purpose = models.CharField(max_length=16, choices=Purpose, default=Purpose.REGULAR)
    split = models.CharField(max_length=4, choices=Split, blank=True)
    source = SentenceField(default=no_text)
    target = SentenceField(default=no_text)  # the side to link, or the reference
    outputs = SentenceListField(default=list)
    systems = models.JSONField(default=list)  # each output's Entrant.number; none if the outputs were changed
    passage = models.PositiveIntegerField(
        null=True, blank=True
    )  # shared by one document's items on its systems
    context = models.JSONField(
        null=True, blank=True
    )  # nearby lines that are no items: [line, source, *outputs]
    links = models.JSONField(null=True, blank=True)  # for each output, pairs [source token, output token]
    identical = models.BooleanField(default=False)  # a tie that no judge is shown
    wanted = models.PositiveSmallIntegerField(default=1)  # how many people should see it
    vacancies = models.IntegerField(default=0)  # `wanted`, less those who hold it or have finished it
    disputed = models.BooleanField(default=False)  # its finished answers differ, and can be adjudicated
    suggestion = models.JSONField(null=True, blank=True)
    expected = models.JSONField(null=True, blank=True)  # the answer to a practice or check item
    # Of a check that was made for one person: the item of which it is a damaged copy.
    original = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="copies")
    extra = models.JSONField(default=dict, blank=True)  # what an imported file says besides
    draft = models.JSONField(null=True, blank=True)  # the answer that people start from, if not a blank one
    text_version = models.PositiveIntegerField(default=0)  # how many corrections its text has had
    exclusion = models.JSONField(null=True, blank=True)  # the reason, and its earlier `purpose` and `wanted`

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["campaign", "id"], condition=Q(vacancies__gt=0), name="item_pool"),
            models.Index(
                fields=["campaign", "passage"], condition=Q(passage__isnull=False), name="item_passage"
            ),
            models.Index(
                fields=["campaign", "purpose", "identical", "wanted", "vacancies"], name="item_figures"
            ),
        ]

    def __str__(self) -> str:
        return f"Line {self.line_number}"

    @property
    def line_number(self) -> int:
        return self.line + 1

    @property
    def document(self) -> str:
        return self.source.document

    @property
    def domain(self) -> str:
        return self.source.domain

    def raw_texts(self) -> dict[str, Any]:
        outputs = [output.raw for output in self.outputs]
        return {"source": self.source.raw, "target": self.target.raw, "outputs": outputs}

    def checked(self, edit: Edit) -> Edit:
        """A correction of its text as it would be made, by the rules of case of that side's language."""
        return checked(edit, getattr(self, edit.side), getattr(self.campaign, f"{edit.side}_language"))

    def corrections_since(self, text_version: int) -> list["Correction"]:
        """Oldest first. An item that has had none since costs no query."""
        if text_version >= self.text_version:
            return []
        return [own for own in self.corrections.all() if text_version < own.number <= self.text_version]

    def as_of(self, text_version: int) -> "Item":
        """A copy with the source and the target that it had then. It must not be saved."""
        earlier = copy(self)
        for correction in reversed(self.corrections_since(text_version)):
            setattr(earlier, correction.side, correction.before)
        earlier.text_version = text_version
        return earlier

    def copied(self) -> "Item":
        """An unsaved check that looks the same, and belongs to no system."""
        shown = ("line", "source", "target", "passage", "context", "links")
        return Item(
            campaign=self.campaign,
            purpose=Purpose.CHECK,
            original=self,
            wanted=0,
            outputs=list(self.outputs),
            suggestion=self.suggestion and list(self.suggestion),
            **{name: getattr(self, name) for name in shown},
        )

    def counted_tasks(self) -> list["Task"]:
        """Its people's finished work, which an adjudication judges."""
        return list(self.tasks.counted().select_related("participant").order_by("participant"))


class TaskQuerySet(models.QuerySet["Task"]):
    def counted(self) -> "TaskQuerySet":
        """Finished regular work: no practice, check, repeat, adjudication or skipped item."""
        return self.filter(state=Task.State.DONE, purpose=Purpose.REGULAR)

    def with_items(self, campaign: Campaign) -> list["Task"]:
        """Tasks of one campaign, which they then share. A join would read it again for each."""
        tasks = list(self.select_related("item"))
        for task in tasks:
            task.item.campaign = campaign
        return tasks


class Task(models.Model):
    """One person's work on one item, as it stands now."""

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        SKIPPED = "skipped"
        ABANDONED = "abandoned"

    item = models.ForeignKey(Item, models.PROTECT, related_name="tasks")
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="tasks")
    purpose = models.CharField(max_length=16, choices=Purpose, default=Purpose.REGULAR)
    turn = models.PositiveIntegerField(default=0)  # counts this person's earlier tasks on this item
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    order = models.JSONField(null=True)  # indices of the item's outputs, left to right; unknown for imports
    suggestion = models.JSONField(null=True, blank=True)  # as this person was shown it
    answer = models.JSONField(default=dict)
    flagged = models.BooleanField(default=False)
    comment = models.TextField(blank=True)
    passed = models.BooleanField(null=True)  # whether a practice or check item was answered well
    seconds = models.FloatField(default=0)
    revision = models.PositiveIntegerField(default=0)
    touched = models.DateTimeField(default=timezone.now)
    queued = models.BooleanField(default=False)  # its flag, comment or proposal waits for a researcher
    look_again = models.BooleanField(default=False)  # its person is asked to, and has not finished it since
    final = models.BooleanField(default=False)  # an adjudication of the whole answer, which never lapses

    objects = TaskQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["item", "participant", "turn"], name="one_task_per_turn")
        ]
        indexes = [
            models.Index(fields=["participant", "state"]),
            models.Index(fields=["participant"], condition=Q(queued=True), name="task_queued"),
            models.Index(fields=["participant"], condition=Q(look_again=True), name="task_look_again"),
            models.Index(
                fields=[
                    "participant",
                    "touched",
                    "revision",
                    "purpose",
                    "state",
                    "passed",
                    "flagged",
                    "seconds",
                ],
                name="task_figures",
            ),
        ]

    def __str__(self) -> str:
        return f"Task {self.pk}"

    @property
    def rearranged(self) -> bool | None:
        """Whether the outputs stood in another order than the item's. The API calls this `flipped`."""
        return None if self.order is None else self.order != sorted(self.order)

    def as_seen(self, per_output: Sequence[T]) -> list[T]:
        """Values for the item's outputs, in the order in which this person saw those."""
        return [per_output[output] for output in self.order] if self.order else list(per_output)

    def as_stored(self, per_place: Sequence[T]) -> list[T]:
        """The reverse of `as_seen`: values from left to right, in the order of the item's outputs."""
        order = self.order or range(len(per_place))
        return [per_place[order.index(output)] for output in range(len(per_place))]


class Correction(models.Model):
    """One change to an item's tokens, with the sentence as it was before."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="corrections")
    number = models.PositiveIntegerField()  # the item's `text_version` afterwards
    side = models.CharField(max_length=6)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    words = models.JSONField()
    before = SentenceField()
    by = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="one_correction_per_number")]

    def __str__(self) -> str:
        return self.edit.in_words(self.before)

    @property
    def edit(self) -> Edit:
        return Edit(self.side, self.start, self.end, self.words)
