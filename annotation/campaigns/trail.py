"""The trail of a campaign's work: each change that a person sent, and each researcher's decision."""

from django.db import models

from annotation.campaigns.models import Item, Task


class Revision(models.Model):
    """One change that a person sent. Those that could not be applied are kept too, without a number."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField(null=True)
    writer = models.CharField(max_length=64)  # one page load, or one API client
    sequence = models.PositiveIntegerField()  # rises with each of the writer's changes
    state = models.CharField(max_length=16, choices=Task.State)
    answer = models.JSONField()
    flagged = models.BooleanField()
    comment = models.TextField(blank=True)
    basis = models.JSONField(null=True)  # of an adjudication: the answers that it judged, once they change
    text_version = models.PositiveIntegerField(default=0)  # the item's, whose tokens its answer counts
    carried = models.BooleanField(default=False)  # nobody sent it: it is the work carried over a correction
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["task", "writer", "sequence"], name="one_row_per_change")
        ]

    def __str__(self) -> str:
        return f"Revision {self.number} of task {self.task_id}"


class Decision(models.Model):
    """What a researcher did about an item, and why."""

    class Action(models.TextChoices):
        CORRECT = "correct", "corrected the text"
        DISMISS = "dismiss", "dismissed the remarks"
        EXCLUDE = "exclude", "excluded it"
        INCLUDE = "include", "put it back"
        ASK = "ask", "asked its people to look again"
        WAIVE = "waive", "counted it without a second look"

    item = models.ForeignKey(Item, models.CASCADE, related_name="decisions")
    action = models.CharField(max_length=16, choices=Action)
    note = models.TextField(blank=True)
    by = models.CharField(max_length=200)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.by} {self.get_action_display()}"
