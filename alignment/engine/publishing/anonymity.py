"""Taking people's names out of what a researcher wrote, such as guidelines and titles."""

import unicodedata
from collections.abc import Iterable

import regex

HIDDEN = "[name]"
ADDRESS = regex.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
# Scripts without spaces have no boundary to look for. Underscores part words, as in file names.
SPACED_LETTER = (
    r"[\p{L}\p{M}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
)
NAME_PART = regex.compile(r"[\p{L}\p{M}]{3,}|[\p{Lo}\p{M}]{2}|\p{Lu}\p{Ll}")


def without_names(text: str, names: Iterable[str]) -> str:
    """The text without e-mail addresses and without these names.

    A whole name goes in any case. One word of a longer name goes unless it stands in lower case, so that
    Will Long does not take "will" and "long" out of the guidelines.
    """
    text = ADDRESS.sub("[address]", unicodedata.normalize("NFC", text))
    whole = {" ".join(unicodedata.normalize("NFC", name).split()) for name in names} - {""}
    whole = {name for name in whole if len(name) > 1}  # a person called A must not take the article away
    parts = {part for name in whole for part in NAME_PART.findall(name)}
    patterns = [
        r"[\s_.-]+".join(map(regex.escape, name.split())) for name in sorted(whole, key=len, reverse=True)
    ]
    patterns += [rf"(?-i:(?!\p{{Ll}})){regex.escape(part)}" for part in sorted(parts, key=len, reverse=True)]
    if not patterns:
        return text
    anyone = f"(?<!{SPACED_LETTER})(?:{'|'.join(patterns)})(?!{SPACED_LETTER})"
    return regex.sub(anyone, HIDDEN, text, flags=regex.IGNORECASE | regex.V1)
