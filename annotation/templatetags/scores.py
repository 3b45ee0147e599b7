"""Links from a ranking of judges' scores to the sentences behind it."""

from collections.abc import Sequence

from django import template
from django.urls import reverse

from translation.engine.metrics.ranks import Standing

register = template.Library()


@register.simple_tag(takes_context=True)
def worst_first_addresses(context: template.Context, standings: Sequence[Standing]) -> dict[str, str]:
    """For each system, the page of its judged outputs, the worst first. It leaves out the same people."""
    campaign, query = context["campaign"], context["request"].GET.copy()
    page = reverse("annotation:result-sentences", args=[campaign.project_id, campaign.pk])
    addresses = {}
    for row in standings:
        query["system"], query["order"] = row.system, "worst"
        addresses[row.system] = f"{page}?{query.urlencode()}"
    return addresses
