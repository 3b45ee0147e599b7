"""What differs between the three kinds of campaign: what is shown, and what makes an answer."""

from annotation.campaigns.models import Kind, Purpose, Task
from annotation.kinds.base import Rules
from annotation.kinds.errors.kind import ErrorAdjudication, ErrorRules
from annotation.kinds.judgments.kind import JudgmentRules
from annotation.kinds.links.kind import LinkAdjudication, LinkRules

RULES: dict[str, Rules] = {
    Kind.LINKS: LinkRules(),
    Kind.JUDGMENTS: JudgmentRules(),
    Kind.ERRORS: ErrorRules(),
}
ADJUDICATION: dict[str, Rules] = {Kind.LINKS: LinkAdjudication(), Kind.ERRORS: ErrorAdjudication()}


def rules_of(task: Task) -> Rules:
    return (ADJUDICATION if task.purpose == Purpose.ADJUDICATION else RULES)[task.item.campaign.kind]
