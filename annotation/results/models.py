from django.db import models
from django.urls import reverse

from annotation.engine.schemes import Scheme
from workbench.projects.models import Project


class ProjectScheme(models.Model):
    """A project's own error scheme. Campaigns take a copy, so it may change or go at any time."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    definition = models.JSONField()

    class Meta:
        ordering = ["id"]
        verbose_name = "error scheme"

    def __str__(self) -> str:
        return self.definition["name"]

    def get_absolute_url(self) -> str:
        return reverse("annotation:scheme", args=[self.project_id, self.pk])

    @property
    def scheme(self) -> Scheme:
        return Scheme.from_record(self.definition)
