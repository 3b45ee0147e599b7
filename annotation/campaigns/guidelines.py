"""Guidelines are plain text: paragraphs, lines that start with "# " as headings and with "- " as a list."""

from importlib.resources import files
from itertools import groupby

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotation.engine.schemes import VILAR


def default_guidelines(kind: str, scheme: object = None) -> str:
    """Examples of error categories come only with the scheme that they are about."""
    names = [kind, "vilar"] if scheme == VILAR.record else [kind]
    return "\n".join(
        files("annotation").joinpath(f"guidelines/{name}.txt").read_text("utf-8") for name in names
    )


def guidelines_html(text: str) -> SafeString:
    blocks = []
    for mark, run in groupby((line.strip() for line in text.split("\n")), _mark):
        lines = [line.removeprefix(mark) for line in run]
        if mark == "- ":
            entries = format_html_join("", "<li>{}</li>", zip(lines))
            blocks.append(format_html('<ul dir="auto">{}</ul>', entries))
        elif mark == "# ":
            blocks.append(format_html('<h3 dir="auto">{}</h3>', " ".join(lines)))
        elif lines[0]:
            blocks.append(format_html('<p dir="auto">{}</p>', " ".join(lines)))
    return format_html_join("\n", "{}", zip(blocks))


def _mark(line: str) -> str:
    """What a line starts with. Lines of a paragraph have "", and empty lines a line end."""
    return next((mark for mark in ("# ", "- ") if line.startswith(mark)), "" if line else "\n")
