from django import template
from django.urls import reverse

from annotation.campaigns.models import Campaign
from annotation.kinds.table import kind_of

register = template.Library()


@register.filter
def kind_label(campaign: Campaign) -> str:
    return kind_of(campaign).label


@register.filter
def scheme_url(campaign: Campaign) -> str:
    """The page of the campaign's own copy of its scheme."""
    return reverse("annotation:scheme", args=[campaign.project_id, f"campaign-{campaign.pk}"])
