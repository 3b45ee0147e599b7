"""The kinds of campaign. Pages, API and jobs follow this table, and name no kind themselves."""

from annotation.campaigns.models import Campaign, Purpose, Task
from annotation.kinds.base import Kind, Rules
from annotation.kinds.errors.kind import ERRORS
from annotation.kinds.judgments.kind import JUDGMENTS
from annotation.kinds.links.kind import LINKS
from workbench.core.errors import InputError

KINDS: dict[str, Kind] = {kind.name: kind for kind in (LINKS, JUDGMENTS, ERRORS)}  # the first is the default


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"There is no kind of campaign “{name}”. The kinds are {', '.join(KINDS)}.")
    return KINDS[name]


def kind_of(campaign: Campaign) -> Kind:
    return kind_named(campaign.kind)


def rules_of(task: Task) -> Rules:
    kind = kind_of(task.item.campaign)
    if kind.mending and task.final:
        return kind.mending.final_rules
    return kind.adjudication if kind.adjudication and task.purpose == Purpose.ADJUDICATION else kind.rules
