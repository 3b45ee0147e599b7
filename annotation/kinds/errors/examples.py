"""The sentences behind a count of errors, or behind a system's score."""

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any

from django.http import QueryDict

from annotation.campaigns.collected import Examples, Work, key_of
from annotation.engine.human_scores import output_scores, uses_scale
from annotation.engine.ratings.contents import RatedTexts
from annotation.engine.schemes import Tag
from annotation.engine.tagging import Reading, by_output, counted
from annotation.kinds.errors.readings import readings
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence


def sentences(work: Work, query: QueryDict) -> Examples:
    """One system's outputs with an error: of any kind, in a category, or with `exact` at that very node.

    With `order=worst` they are all of its judged outputs instead, the worst first.
    """
    name, path, exact = query.get("system", ""), query.get("category", ""), bool(query.get("exact"))
    system = key_of(work.systems, name, "system")
    if path and path not in work.scheme.by_path:
        raise InputError(f"The scheme has no category “{path}”. Follow a link from the results.")
    wanted = (
        {other.path for other in work.scheme.by_path[path].walk()} if path else {"", *work.scheme.by_path}
    )
    wanted = {path} if exact else wanted
    own = (reading for reading in readings(work) if reading.system == name)
    read = {line: counted(group) for (_, line), group in by_output(own).items()}
    if query.get("order") == "worst":
        title, lines = "Judged outputs, the worst first", _worst_first(work, name)
    else:
        title = (path.replace("/", " › ") or "All errors") + ", not further specified" * exact
        lines = [
            line
            for line, group in sorted(read.items())
            if any(tag.category in wanted for reading in group for tag in reading.tags)
        ]

    def fetch(page: Sequence[int]) -> list[dict[str, Any]]:
        texts = {
            item.line_number: RatedTexts(item.source, item.outputs[item.systems.index(system)], item.target)
            for item in work.items.filter(line__in=[line - 1 for line in page])
            if system in item.systems
        }
        return [_row(line, texts[line], read[line], wanted) for line in page]

    return Examples(f"{name}: {title}", lines, fetch)


def _worst_first(work: Work, system: str) -> list[int]:
    sign = 1 if uses_scale(work.scheme, readings(work)) else -1
    scores = output_scores(readings(work), work.scheme).items()
    return [
        line for _, line in sorted((sign * score, line) for (name, line), score in scores if name == system)
    ]


def _row(line: int, texts: RatedTexts, group: Sequence[Reading], wanted: Collection[str]) -> dict[str, Any]:
    """Each side stands there twice: as tokens with their `marked` places, and in `raw` as people read it."""
    tags = [(reading, tag) for reading in group for tag in reading.tags if tag.category in wanted]
    on_side = {side: [tag for _, tag in tags if tag.side == side] for side in RatedTexts._fields}
    return {
        "line": line,
        **{side: texts.of(side).words for side in on_side},
        "marked": {
            side: sorted({word for tag in own for word in range(tag.start, tag.end)})
            for side, own in on_side.items()
        },
        "raw": {side: _pieces(texts.of(side), own) for side, own in on_side.items()},
        "scores": [{"tagger": each.tagger, "score": each.score} for each in group if each.score is not None],
        "tags": [
            {
                **tag._asdict(),
                "words": texts.of(tag.side).words[tag.start : tag.end],
                "text": tag.text(texts.of(tag.side)),
                "tagger": reading.tagger,
                "adjudicated": reading.adjudicated,
                "share": 1 / len(group),
            }
            for reading, tag in tags
        ],
    }


def _pieces(sentence: Sentence, tags: Sequence[Tag]) -> list[dict[str, Any]]:
    """The raw string, cut where the marks begin and end."""
    marked = {place for tag in tags for place in range(*tag.characters(sentence))}
    runs = groupby(enumerate(sentence.raw), lambda character: character[0] in marked)
    return [{"text": "".join(letter for _, letter in run), "marked": is_marked} for is_marked, run in runs]
