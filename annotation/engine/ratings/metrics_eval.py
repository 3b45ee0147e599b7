"""mt-metrics-eval's `NAME.seg.rating`: a system and JSON for each segment in order, system after system.

A file holds one rating of a segment at most, so a campaign is a file for each judge. There is no text.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath

from pydantic import BaseModel, FiniteFloat, NonNegativeInt, ValidationError

from annotation.engine.ratings.contents import (
    RatedOutput,
    RatedTexts,
    Rating,
    Ratings,
    TextFinder,
    placed,
    require_few_judges,
    require_few_rows,
    require_name,
    systems_of,
)
from annotation.engine.ratings.labels import Labels, says_no_error
from annotation.engine.schemes import ESA, MISSING, MQM, PUBLISHED_MQM, SOURCE_ERRORS, Scheme, Tag
from workbench.core.errors import InputError
from workbench.core.progress import note

ROW = re.compile(r"(?P<system>[^\t]+)\t(?P<rating>None|\{.*\})(?:\t(?P<judge>[^\t]*))?\s*")
SUFFIX = ".seg.rating"
MAX_LINES = 5_000_000  # written in all; most say None where each judge saw a small part


class Error(BaseModel):
    start: NonNegativeInt  # in code points
    end: NonNegativeInt  # exclusive
    category: str | None = None
    severity: str | None = None
    score: FiniteFloat | None = None  # its weight
    is_source_error: bool = False


class SegmentRating(BaseModel):
    errors: list[Error]
    score: FiniteFloat | None = None  # ours: the judge's, on the scheme's scale


def is_metrics_eval(lines: Sequence[str]) -> bool:
    return bool(ROW.fullmatch(next((line for line in lines if line.strip()), "")))


def read_metrics_eval(
    files: Mapping[str, Sequence[str]],
    scheme: Scheme | None = None,
    find_texts: TextFinder | None = None,
    segments: int | None = None,
) -> Ratings:
    """Read files' lines, by file name. `segments` is the length of the test set, if one is named."""
    entries = {file: list(_entries(lines, file, segments)) for file, lines in files.items()}
    labels = Labels(scheme or _likely_scheme(entry for rows in entries.values() for *_, entry in rows), "")
    outputs: dict[tuple[int, str], RatedOutput] = {}
    count = other_weights = 0
    for file, rows in entries.items():
        labels.file = file
        for number, line, system, judge, entry in rows:
            require_few_rows(count := count + 1, file, number)
            if (line, system) not in outputs:
                texts = find_texts(system, line) if find_texts else RatedTexts()
                outputs[line, system] = RatedOutput(
                    system, line, texts, texts.source.document, texts.source.domain
                )
            rated = outputs[line, system]
            if any(rating.judge == judge for rating in rated.ratings):
                raise InputError.at(file, number, f"{judge} rates this output twice", "Give each file once")
            errors = [error for error in entry.errors if not says_no_error(error.category or "")]
            tags = [_tag(error, rated.texts, labels, number) for error in errors]
            weights = zip(errors, map(labels.scheme.weight, tags), strict=True)
            other_weights += sum(error.score not in (None, weight) for error, weight in weights)
            rated.ratings.append(Rating(judge, tags, entry.score))
            require_few_judges(len(rated.ratings), file, number)
    if not outputs:
        raise InputError.at(", ".join(files), None, "every segment has None", "Give a file with ratings")
    labels.note_additions()
    if other_weights:
        note(f"{other_weights:,} of the errors weigh otherwise in the file than in the scheme, which counts.")
    ordered = [outputs[key] for key in sorted(outputs)]
    return Ratings(ordered, labels.scheme, systems_of(ordered))


def _likely_scheme(entries: Iterable[SegmentRating]) -> Scheme:
    """MQM's errors have categories and its ratings have no score. Anything else is taken for ESA.

    Source errors weigh as in Google's published scores, unless the file says that they weigh nothing.
    """
    entries = list(entries)
    errors = [error for entry in entries for error in entry.errors]
    is_scored = any(entry.score is not None for entry in entries)
    if is_scored or (errors and not any(error.category for error in errors)):
        return ESA
    weights = {error.score for error in errors if (error.category or "").casefold() in SOURCE_ERRORS}
    return MQM if weights <= {0} else PUBLISHED_MQM


def _entries(
    lines: Sequence[str], file: str, segments: int | None
) -> Iterator[tuple[int, int, str, str, SegmentRating]]:
    """Each rating's line in the file, line in the test set, system, judge and contents.

    A row without a judge is by the one whom the file is named after.
    """
    seen: Counter[str] = Counter()
    named_after = PurePath(file).name.partition(SUFFIX)[0]
    for number, text in enumerate(lines, 1):
        if not text.strip():
            continue
        if not (row := ROW.fullmatch(text)):
            raise InputError.at(file, number, "this is not a system, a tab and a rating", "Mend the line")
        system = require_name(row["system"].strip(), "the system", file, number)
        seen[system] += 1
        if row["rating"] != "None":
            judge = require_name((row["judge"] or "").strip() or named_after, "the judge", file, number)
            yield number, seen[system] - 1, system, judge, _entry(row["rating"], file, number)
    expected = segments or max(seen.values(), default=0)
    for system, count in seen.items():
        if count != expected:
            other = "the test set" if segments else "another system"
            cause = f"{system} has {count:,} lines, but {other} has {expected:,}"
            raise InputError.at(file, None, cause, "Give a line for every segment, with None where unrated")


def _entry(text: str, file: str, number: int) -> SegmentRating:
    try:
        return SegmentRating.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"the rating is faulty ({'.'.join(map(str, first['loc']))}: {first['msg'].lower()})"
        raise InputError.at(file, number, cause, "Mend the line") from error


def _tag(error: Error, texts: RatedTexts, labels: Labels, number: int) -> Tag:
    side = "source" if error.is_source_error else "output"
    label = labels.read(error.category or "", error.severity or "undecided", number)
    if labels.scheme.omission_mark and error.is_source_error and error.start == error.end:
        return Tag(MISSING, 0, 0, *label)
    return placed(Tag(side, 0, 0, *label), texts.of(side), error.start, error.end)


def metrics_eval_files(ratings: Ratings, segments: int) -> Iterator[str]:
    """The text of each file, for a test set of this many segments.

    The first file has each output's first rating, the second its second, and so on. Rows name their judge.
    """
    outputs = {(rated.system, rated.line): rated for rated in ratings.outputs}
    files = max((len(rated.ratings) for rated in ratings.outputs), default=0)
    if files * len(ratings.systems) * segments > MAX_LINES:
        raise InputError(f"This format would need over {MAX_LINES:,} lines. Download MQM TSV instead.")
    for turn in range(files):
        rows = []
        for system in ratings.systems:
            for line in range(segments):
                rated = outputs.get((system, line))
                cells = (
                    _cells(rated, turn, ratings.scheme) if rated and turn < len(rated.ratings) else ["None"]
                )
                rows.append("\t".join(re.sub(r"[\t\r\n]", " ", cell) for cell in [system, *cells]) + "\n")
        yield "".join(rows)


def _cells(rated: RatedOutput, turn: int, scheme: Scheme) -> list[str]:
    """The format has no reference and no omission mark, so such a tag is an empty span of the source."""
    rating, errors = rated.ratings[turn], []
    for tag in rating.tags:
        start, end = (0, 0) if tag.side == "reference" else tag.characters(rated.texts.of(tag.side))
        label = {"category": tag.category or None, "severity": tag.severity.lower() or None}
        errors.append(
            Error(
                start=start, end=end, **label, score=scheme.weight(tag), is_source_error=tag.side != "output"
            )
        )
    entry = SegmentRating(errors=errors, score=rating.score)
    return [entry.model_dump_json(exclude={"score"} if rating.score is None else None), rating.judge]
