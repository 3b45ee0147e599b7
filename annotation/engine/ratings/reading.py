"""Telling a file of human evaluation by its contents, and reading ratings in any of their formats."""

from collections.abc import Mapping, Sequence

from annotation.engine.ratings.appraise import delimiter_of, read_appraise
from annotation.engine.ratings.contents import Ratings, TextFinder
from annotation.engine.ratings.metrics_eval import is_metrics_eval, read_metrics_eval
from annotation.engine.ratings.mqm import read_mqm
from annotation.engine.schemes import Scheme
from workbench.core.errors import InputError
from workbench.core.formats.spreadsheets import HEADER_SEARCH_LINES, column_name

MQM_TSV, APPRAISE, METRICS_EVAL = "mqm", "esa", "ratings"
FORMATS = {
    MQM_TSV: "MQM TSV",
    APPRAISE: "Appraise's CSV of ESA or direct assessment",
    METRICS_EVAL: "mt-metrics-eval's ratings",
}


def format_of(lines: Sequence[str]) -> str | None:
    """The format of ratings that a file seems to have, if any."""
    if is_metrics_eval(lines):
        return METRICS_EVAL
    if delimiter_of(lines):
        return APPRAISE
    for line in map(column_name, lines[:HEADER_SEARCH_LINES]):
        if sum(column in line for column in ("rater", "category", "severity")) > 1:
            return MQM_TSV
    return None


def read_ratings(
    files: Mapping[str, Sequence[str]],
    format: str,
    scheme: Scheme | None = None,
    languages: str = "",
    find_texts: TextFinder | None = None,
    segments: int | None = None,
) -> Ratings:
    """Read files' lines, given by file name.

    Without a `scheme`, each format has its usual one. `languages` chooses among a file's language pairs.
    `find_texts` and `segments` come from a test set, for the formats that hold no text.
    """
    if format == METRICS_EVAL:
        return read_metrics_eval(files, scheme, find_texts, segments)
    if len(files) > 1:
        raise InputError(f"{FORMATS[format]} comes as one file. Join the {len(files)} files, or import each.")
    ((file, lines),) = files.items()
    if format == APPRAISE:
        return read_appraise(lines, file, scheme, languages, find_texts)
    return read_mqm(lines, file, scheme)
