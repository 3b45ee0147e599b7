"""A span as MQM files write it: between `<v>` and `</v>` in running text."""

import re

MARK = re.compile(r"</?v>")
ESCAPED_MARK = re.compile(r"&((?:amp;)*)lt;(/?v)&gt;")


def marked(text: str, start: int = 0, end: int = 0) -> str:
    """The text with its code points `start:end` marked, if there are any."""
    if start == end:
        return _escaped(text)
    return f"{_escaped(text[:start])}<v>{_escaped(text[start:end])}</v>{_escaped(text[end:])}"


def unmarked(cell: str) -> str:
    return ESCAPED_MARK.sub(_unescaped, MARK.sub("", cell))


def span_in(text: str, cell: str) -> tuple[int, int] | None:
    """Where the words that `cell` marks stand in `text`, or None if the cell holds another text.

    Raters' tools move spaces about, so only the other characters are compared and counted. A cell without a
    mark gives (0, 0), and a mark that is never closed runs to the end.
    """
    pieces = ["".join(unmarked(piece).split()) for piece in MARK.split(cell)]
    if len(pieces) == 1:
        return 0, 0
    if "".join(pieces) != "".join(text.split()):
        return None
    before, inside = len(pieces[0]), sum(map(len, pieces[1 : max(2, len(pieces) - 1)]))
    places = [place for place, character in enumerate(text) if not character.isspace()]
    return (places[before], places[before + inside - 1] + 1) if inside else (0, 0)


def _escaped(text: str) -> str:
    """Keep a literal `<v>`, and text that looks like an escaped one, apart from our marks."""
    text = ESCAPED_MARK.sub(r"&amp;\1lt;\2&gt;", text)
    return MARK.sub(lambda mark: f"&lt;{mark[0][1:-1]}&gt;", text)


def _unescaped(match: re.Match[str]) -> str:
    return f"&{match[1].removeprefix('amp;')}lt;{match[2]}&gt;" if match[1] else f"<{match[2]}>"
