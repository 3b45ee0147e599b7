"""Error tags to suggest, from the automatic error classes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from annotation.engine.schemes import Scheme, Tag
from translation.engine.analysis.differences import MAX_COMPARED_TOKENS, Tokens, automatic_classes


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


def _runs(classes: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    end = 0
    for name, run in groupby(classes):
        start, end = end, end + len(list(run))
        yield name, start, end
