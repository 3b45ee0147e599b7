from django import template

from annotation.campaigns.models import Campaign
from annotation.kinds.table import kind_of

register = template.Library()


@register.filter
def kind_label(campaign: Campaign) -> str:
    return kind_of(campaign).label
