"""The error schemes that a project may use."""

import json
from functools import lru_cache

from django import forms
from django.db import models
from django.urls import reverse

from annotation.campaigns.models import Campaign
from annotation.engine.schemes import BUILT_IN, Scheme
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


def scheme_of(campaign: Campaign) -> Scheme:
    """The campaign's own copy. Each save needs it, so it is checked only once."""
    return _checked_scheme(json.dumps(campaign.scheme))


@lru_cache(32)
def _checked_scheme(text: str) -> Scheme:
    return Scheme.from_record(json.loads(text))


def project_schemes(project: Project | None) -> dict[str, Scheme]:
    """The built-in schemes by name, then the project's own by number."""
    own = ProjectScheme.objects.filter(project=project) if project else ProjectScheme.objects.none()
    return BUILT_IN | {str(stored.pk): stored.scheme for stored in own}


def scheme_field(project: Project | None, initial: str, help_text: str = "") -> forms.ChoiceField:
    """A choice among the keys of `project_schemes`."""
    choices = [(key, scheme.name) for key, scheme in project_schemes(project).items()]
    return forms.ChoiceField(choices=choices, initial=initial, help_text=help_text)
