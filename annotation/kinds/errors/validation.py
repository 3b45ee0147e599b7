"""What a scheme and an item allow of a judge's tags and scores."""

from collections.abc import Mapping, Sequence

from annotation.engine.schemes import MISSING, Scheme
from annotation.kinds.answers import require
from annotation.kinds.errors.answers import Mark, Sheet
from workbench.core.sentences import Sentence


def checked_sheet(sheet: Sheet, sides: Mapping[str, Sentence], scheme: Scheme, finished: bool) -> Sheet:
    """The sheet to store. Of several tags for the same words and category, the last counts."""
    require(scheme.has_spans or not sheet.tags, "this scheme has no tags")
    marks = (_checked_tag(_placed(mark, sides, scheme), scheme) for mark in sheet.tags)
    tags = list({mark.error: mark for mark in marks}.values())
    faultless = all(scheme.is_source_error(mark.category) for mark in tags)
    if scale := scheme.scale:
        in_range = not finished if sheet.score is None else scale.low <= sheet.score <= scale.high
        require(in_range, f"each output needs a `score` from {scale.low} to {scale.high}")
        clean = scheme.has_spans and faultless and sheet.score is not None  # a score shows that it was read
    else:
        require(sheet.score is None, "this scheme has no scale")
        require(faultless or not sheet.clean, "`clean` must be false if there are tags")
        require(sheet.clean or tags or not finished, "each output needs a tag, or “No errors”")
        clean = sheet.clean
    dismissed = dict.fromkeys(_placed(mark, sides, scheme) for mark in sheet.dismissed)
    return Sheet(
        clean=clean, tags=tags, dismissed=[one for one in dismissed if one not in tags], score=sheet.score
    )


def with_source_errors_shared(sheets: Sequence[Sheet], scheme: Scheme) -> list[Sheet]:
    """Every output bears a source error alike, on whichever of them it was sent."""
    shared = {
        mark.error: mark for sheet in sheets for mark in sheet.tags if scheme.is_source_error(mark.category)
    }
    return [
        sheet.model_copy(update={"tags": list(({mark.error: mark for mark in sheet.tags} | shared).values())})
        for sheet in sheets
    ]


def _checked_tag(mark: Mark, scheme: Scheme) -> Mark:
    require(mark.category in (scheme.by_path or [""]), "a tag's category is not in the scheme")
    require(mark.severity in (scheme.severities or [""]), "a tag's severity is not in the scheme")
    on_output = not mark.category or scheme.by_path[mark.category].side == "output"
    place = "the output" if on_output else "the source or the reference"
    fits = on_output == (mark.side == "output") or mark.side == MISSING
    require(fits, f"“{mark.category or mark.severity}” is marked on {place}")
    return mark


def _placed(mark: Mark, sides: Mapping[str, Sentence], scheme: Scheme) -> Mark:
    """A range of code points that narrows nothing is dropped, so that equal marks compare equal."""
    if mark.side == MISSING:
        require(scheme.omission_mark, "this scheme has no omission mark")
        require(mark.place == (MISSING, 0, 0, None, None), "a tag on the omission mark starts and ends at 0")
        return mark
    sentence = sides[mark.side]
    require(mark.start < mark.end <= len(sentence), "a tag lies outside its sentence")
    if mark.start_char is None and mark.end_char is None:
        return mark
    first, last = sentence[mark.start], sentence[mark.end - 1]
    start = first.start if mark.start_char is None else mark.start_char
    end = last.end if mark.end_char is None else mark.end_char
    if (start, end) == (first.start, last.end):
        return mark.model_copy(update={"start_char": None, "end_char": None})
    require(
        first.start <= start < first.end and last.start < end <= last.end and start < end,
        "a tag's characters must start in its first token and end in its last",
    )
    return mark.model_copy(update={"start_char": start, "end_char": end})
