"""Binds a save to what its person saw.

A task's id is not enough: after a restore, the same id may be dealt again for another item, or with the
systems on other sides. And once an item's tokens are corrected, the old indices mean other words.
"""

import hashlib
import json

from annotation.campaigns.models import Task

LENGTH = 32


def fingerprint(task: Task) -> str:
    """A hash of a task's texts and tokens, in the order shown.

    It is made of what the person sees anyway, so it gives no system away. That leaves a reference out, which
    may be hidden. No secret enters it, since a restore into a new folder replaces the server's.
    """
    item = task.item
    sentences = [item.source, *(task.as_seen(item.outputs) or [item.target])]
    texts = [(sentence.raw, sentence.words) for sentence in sentences]
    return hashlib.sha256(json.dumps([item.campaign.key.hex, texts]).encode()).hexdigest()[:LENGTH]
