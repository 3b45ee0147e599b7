"""Words as Moses's files and its input must spell them."""

import re

ESCAPES = {"|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;", "&": "&amp;"}
RESERVED = re.compile(rf"[][|<>]|&(?={'|'.join(entity[1:] for entity in ESCAPES.values())})")


def escape(word: str) -> str:
    """Spell what Moses reserves as its tokeniser does. `&` changes only where it would be misread."""
    return RESERVED.sub(lambda found: ESCAPES[found[0]], word)
