"""What people have said of the outputs of one test set, in all of its campaigns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotation.engine.judgments import EQUAL, FIRST
from annotation.engine.schemes import Tag
from annotation.engine.tagging import Reading, by_output, counted
from annotation.models import Campaign, Entrant, Kind
from annotation.results.errors import readings
from annotation.results.judgments import columns_of
from annotation.results.work import Work, kept
from translation.comparison import Comparison
from translation.engine.analysis.differences import counterparts
from translation.tracing.trace import shown_sides
from workbench.core.arrays import Array

VERDICT = np.dtype([(name, np.int64) for name in ("row", "first", "second", "verdict")])


class Tagged(NamedTuple):
    """The readings that count of one output's line in one campaign."""

    work: Work
    entrant: int
    output: int
    row: int
    readings: Sequence[Reading]

    @property
    def tags(self) -> Iterator[tuple[Reading, Tag]]:
        return ((reading, tag) for reading in self.readings for tag in reading.tags)


class Evidence:
    """Outputs go by their ids. Practice, checks, repeats and ties between identical outputs stay out."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.outputs = {output.pk: output for output in comparison.finished}
        entrants = Entrant.objects.filter(output__in=self.outputs).select_related("campaign__job")
        self._output_of = {entrant.pk: entrant.output_id for entrant in entrants}
        self.campaigns = [own for own in dict.fromkeys(entrant.campaign for entrant in entrants) if own.ready]

    def works(self, kind: Kind) -> list[Work]:
        return [Work(campaign) for campaign in self.campaigns if campaign.kind == kind]

    @cached_property
    def verdicts(self) -> Array:
        """A VERDICT for each judgment."""
        parts = [np.empty(0, VERDICT)]
        for work in self.works(Kind.JUDGMENTS):
            found, outputs = columns_of(work), np.array([self._output_of[pk] for pk in work.systems])
            found = found.take(~found.repeat & ~found.identical)
            columns = found.sentence - 1, outputs[found.first], outputs[found.second], found.verdict
            parts.append(np.rec.fromarrays(columns, dtype=VERDICT))
        return np.concatenate(parts)

    @cached_property
    def tagged(self) -> list[Tagged]:
        found = []
        for work in self.works(Kind.ERRORS):
            entrants = {name: pk for pk, name in work.systems.items()}
            for (system, line), group in _counted_readings(work).items():
                entrant = entrants[system]
                found.append(Tagged(work, entrant, self._output_of[entrant] or 0, line - 1, group))
        return found

    @property
    def categories(self) -> list[str]:
        """The paths of the campaigns' schemes, in their order."""
        return list(dict.fromkeys(path for work in self.works(Kind.ERRORS) for path in work.scheme.by_path))

    def add_to(self, rows: Sequence[dict[str, Any]]) -> None:
        """Give each of the browser's rows its `verdicts`, and each translation its `tags` or None."""
        wanted, tagged = {row["line"] - 1 for row in rows}, defaultdict(list)
        for found in self.tagged:
            if found.row in wanted:
                tagged[found.row, found.output].append(found)
        frozen = _frozen_sides(self.campaigns, wanted) if tagged else {}
        for row in rows:
            row["verdicts"] = self._tallies(row["line"] - 1, [own["output"] for own in row["translations"]])
            for own in row["translations"]:
                groups = tagged[row["line"] - 1, own["output"]]
                tags = [
                    tag for found in groups for tag in self._tags(found, frozen[found.entrant, found.row])
                ]
                own["tags"] = tags if groups else None

    def _tallies(self, row: int, outputs: Sequence[int]) -> list[dict[str, Any]]:
        """For each judged pair of these outputs, how many judges found either better or both equal."""
        tallies: dict[tuple[int, int], list[int]] = defaultdict(lambda: [0, 0, 0])
        for _, first, second, verdict in self.verdicts[self.verdicts["row"] == row].tolist():
            if first in outputs and second in outputs:
                pair, verdict = ((first, second), verdict) if first < second else ((second, first), -verdict)
                tallies[pair][2 if verdict == EQUAL else verdict != FIRST] += 1
        return [
            {
                **{
                    side: {"id": pk, "name": self.outputs[pk].name}
                    for side, pk in zip(("first", "second"), pair, strict=True)
                },
                **dict(zip(("first_better", "second_better", "equal"), counts, strict=True)),
            }
            for pair, counts in sorted(tallies.items())
        ]

    def _tags(self, found: Tagged, frozen: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
        """`word` is where to trace each from: its first token, in the form that the outputs have now."""
        now = shown_sides(self.comparison, self.outputs[found.output], found.row)
        for reading, tag in found.tags:
            tokens, word = frozen[tag.side], None
            if tag.start < tag.end and now[tag.side]:
                word = 1 + counterparts(tokens, now[tag.side])[tag.start]
            yield {
                **tag._asdict(),
                "words": tokens[tag.start : tag.end],
                "tagger": reading.tagger,
                "word": word,
            }


@kept
def _counted_readings(work: Work) -> dict[tuple[str, int], Sequence[Reading]]:
    return {output: counted(group) for output, group in by_output(readings(work)).items()}


def _frozen_sides(
    campaigns: Sequence[Campaign], rows: set[int]
) -> dict[tuple[int, int], dict[str, list[str]]]:
    """The tokens that taggers saw, by entrant and row."""
    items = (Work(own).items.filter(line__in=rows) for own in campaigns if own.kind == Kind.ERRORS)
    return {
        (entrant or 0, item.line): {"source": item.source, "reference": item.target, "output": tokens}
        for found in items
        for item in found
        for entrant, tokens in zip((item.first_id, item.second_id), item.outputs, strict=False)
    }
