"""Error tags to suggest, from the automatic error classes or from likely errors."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from annotation.engine.schemes import MISSING, Scheme, Tag
from translation.engine.analysis.differences import MAX_COMPARED_TOKENS, Tokens, automatic_classes

CLASS_OF_FINDING = {"missing": "missing", "added": "extra", "number": "lexical"}
UNTRANSLATED_LABELS = ("untranslated", "source language fragment", "unknown word")  # how they start


def suggest_tags(output: Tokens, reference: Tokens, scheme: Scheme, lemma: Callable[[str], str]) -> list[Tag]:
    """A tag for each run of words in one class, if a category of the scheme claims that class."""
    if not reference or max(len(output), len(reference)) > MAX_COMPARED_TOKENS:
        return []
    paths = {category.automatic: path for path, category in scheme.by_path.items() if category.automatic}
    severity = next(iter(scheme.severities), "")
    in_output, in_reference = automatic_classes(output, reference, lemma)
    missing = [name if name == "missing" else "" for name in in_reference]
    return [
        Tag(side, start, end, paths[name], severity)
        for side, classes in (("output", in_output), ("reference", missing))
        for name, start, end in _runs(classes)
        if name in paths
    ]


def finding_tag(kind: str, start: int, end: int, scheme: Scheme) -> Tag:
    """A likely error as a tag. If the scheme has no category for its kind, the judge chooses one."""
    fitting = (
        path
        for path, category in scheme.by_path.items()
        if category.automatic == CLASS_OF_FINDING.get(kind)
        or (kind == "untranslated" and category.label.casefold().startswith(UNTRANSLATED_LABELS))
    )
    labels = next(fitting, ""), next(iter(scheme.severities), "")
    if kind != "missing":
        return Tag("output", start, end, *labels)
    return Tag(MISSING, 0, 0, *labels) if scheme.omission_mark else Tag("source", start, end, *labels)


def _runs(classes: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    end = 0
    for name, run in groupby(classes):
        start, end = end, end + len(list(run))
        yield name, start, end
