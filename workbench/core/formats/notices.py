"""Signs that a text is not in the form that its uploader says."""

from collections.abc import Iterator

import regex

from workbench.core.formats.sides import FileSide

SAMPLE_LINES = 1000
MOSES_ESCAPE = regex.compile(r"&(?:apos|quot|amp|lt|gt|#124|#91|#93);|(?<= )@-@(?= )")
FULL_STOP = regex.compile(r"[^.](?P<stop>[.。।۔])\s*$")  # not ? and !, which French spaces


def form_notices(side: FileSide, is_raw: bool) -> Iterator[str]:
    """What to tell someone who calls this side raw, or else tokenised."""
    step = max(1, len(side.lines) // SAMPLE_LINES)
    sample = side.lines[::step]
    endings = [ending[0] for line in sample if (ending := FULL_STOP.search(line[-20:]))]
    spaced = sum(ending[0] == " " for ending in endings)
    if is_raw and 2 * spaced > len(endings):
        yield f"{side.name} looks tokenised already: its full stops stand apart. If so, choose “Tokenised”."
    if not is_raw and len(endings) >= 3 and 10 * spaced < len(endings):
        yield f"{side.name} looks raw: its full stops touch the word before them. If so, choose “Raw”."
    for index, line in enumerate(sample):
        if escape := MOSES_ESCAPE.search(line):
            yield (
                f"{side.name} has Moses's escapes, such as {escape[0]} in line {index * step + 1:,}. "
                "They stay as they are, so undo them first if they are not part of the text."
            )
            return
