"""The code by which a hired person shows that they finished."""

import base64
import hashlib

from annotation.campaigns.models import Campaign, Participant

LENGTH = 10  # letters of base 32: 50 bits


def completion_code(participant: Participant) -> str:
    """Made of the account's key, which its person never sees. A restore or an import keeps it."""
    assert participant.user
    digest = hashlib.sha256(f"completion {participant.user.key}".encode()).digest()
    code = base64.b32encode(digest).decode()[:LENGTH]
    return f"{code[: LENGTH // 2]}-{code[LENGTH // 2 :]}"


def holders_of_codes(campaign: Campaign) -> dict[str, Participant]:
    """The campaign's hired people, by their code as `as_typed` gives it."""
    hired = campaign.participants.filter(hired=True).select_related("user")
    return {as_typed(completion_code(participant)): participant for participant in hired}


def as_typed(code: str) -> str:
    """Forgives case, a lost hyphen, and the digits that base 32 lacks because they look like letters."""
    return code.upper().translate(str.maketrans("018", "OIB", "-"))
