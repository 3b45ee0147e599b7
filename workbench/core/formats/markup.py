"""Reading XML safely and in little memory, and taking the text out of a segment's inline markup."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import regex
from lxml import etree

from workbench.core.errors import InputError
from workbench.core.formats.sides import File

Element: TypeAlias = Any  # lxml ships no types
Events: TypeAlias = Iterator[tuple[str, Element]]

# In TMX and XLIFF these elements stand for the original file's formatting, and hold no text of the segment.
PLACEHOLDERS = frozenset({"ph", "x", "ut"})
PAIRED_CODES = frozenset({"bpt", "ept", "it", "bx", "ex", "sc", "ec"})
BREAK_TYPE = regex.compile(r"(x-|xlf:)?(lb|pb|br|tab|newline)", regex.IGNORECASE)
BREAK_CODE = regex.compile(r"</?(w:)?(br|p|li|td|div|tab)\d*\b|\\(n|t|line|par|tab)\b", regex.IGNORECASE)
PLACEHOLDER = "\0"  # marks where one stood, since XML cannot hold this character
SPACED_LETTER = r"(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{N}]"
BETWEEN_WORDS = regex.compile(rf"(?<={SPACED_LETTER}[.,;:!?]?){PLACEHOLDER}+(?={SPACED_LETTER})")


@contextmanager
def parsing(file: File) -> Iterator[tuple[Element, Events]]:
    """The root element, and the starts and ends of the others. Faulty XML is refused with its line.

    No DTD or outside entity is loaded, and libxml2 refuses nesting past 256 levels and entity bombs.
    """
    try:
        events = etree.iterparse(
            io.BytesIO(file.data),
            ("start", "end"),
            resolve_entities="internal",
            load_dtd=False,
            no_network=True,
        )
        yield next(events)[1], events
    except etree.XMLSyntaxError as error:
        cause = f"the XML is faulty ({error.msg.partition(', line')[0].strip()})"
        raise InputError.at(file.name, error.lineno or None, cause, "Export the file again") from error


def local_name(element: Element) -> str:
    """An element's name without its namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def finished(events: Events, *names: str) -> Iterator[Element]:
    """Each element of these names once it is whole. It is then emptied, so that the tree stays small."""
    for event, element in events:
        if event == "end" and local_name(element) in names:
            yield element
            element.clear()


def segment_text(segment: Element) -> str:
    """A segment without its formatting. A break, or a placeholder that alone parts two words, is a space."""
    if not len(segment):
        return segment.text or ""
    return BETWEEN_WORDS.sub(" ", "".join(_pieces(segment))).replace(PLACEHOLDER, "")


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = local_name(child)
        if name in PLACEHOLDERS or name in PAIRED_CODES:
            yield "\n" if _is_break(child) else PLACEHOLDER if name in PLACEHOLDERS else ""
        elif name:
            yield from _pieces(child)
        yield child.tail or ""


def _is_break(code: Element) -> bool:
    types = (code.get(attribute, "") for attribute in ("type", "ctype", "subType"))
    return any(map(BREAK_TYPE.fullmatch, types)) or bool(BREAK_CODE.search(code.text or ""))
