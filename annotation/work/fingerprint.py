"""Binds a save to what its person saw.

A task's id is not enough: after a restore, the same id may be dealt again for another item, or with the
systems on other sides. And once an item's tokens are corrected, the old indices mean other words.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from annotation.campaigns.models import Campaign

LENGTH = 32


def fingerprint(campaign: Campaign, content: Mapping[str, Any]) -> str:
    """A hash of a task's texts and tokens, in the order shown.

    It is made of what the person sees anyway, so it gives no system away. No secret enters it, since a
    restore into a new folder replaces the server's.
    """
    sentences = [content.get("source"), content.get("target"), *content.get("outputs", ())]
    texts = [sentence and (sentence.get("raw"), sentence["tokens"]) for sentence in sentences]
    return hashlib.sha256(json.dumps([campaign.key.hex, texts]).encode()).hexdigest()[:LENGTH]
