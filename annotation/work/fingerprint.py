"""Binds a save to what its person saw.

A task's id is not enough: after a restore, the same id may be dealt again for another item, or with the
systems on other sides. And once an item's tokens are corrected, the old indices mean other words.
"""

import hashlib
import json

from annotation.campaigns.models import Task

LENGTH = 32


def fingerprint(task: Task, text_version: int | None = None) -> str:
    """A hash of a task's texts and tokens, in the order shown: as they are, or as they were.

    It is made of what the person sees anyway, so it gives no system away. That leaves a reference out, which
    may be hidden. No secret enters it, since a restore into a new folder replaces the server's.
    """
    item = task.item if text_version is None else task.item.as_of(text_version)
    sentences = [item.source, *(task.as_seen(item.outputs) or [item.target])]
    texts = [(sentence.raw, sentence.words) for sentence in sentences]
    return hashlib.sha256(json.dumps([item.campaign.key.hex, texts]).encode()).hexdigest()[:LENGTH]


def text_version_of(task: Task, seen: str) -> int | None:
    """Which version of its item's text has the fingerprint `seen`, if any. The latest of several."""
    versions = range(task.item.text_version, -1, -1)
    return next((version for version in versions if fingerprint(task, version) == seen), None)
