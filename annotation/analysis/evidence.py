"""What people have said of the outputs of one test set, in all of its campaigns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q

from annotation.campaigns.collected import Work, kept
from annotation.campaigns.models import Campaign, Entrant, Item, Purpose
from annotation.engine.groups import group_members, ungroup
from annotation.engine.human_scores import output_scores, uses_scale
from annotation.engine.judgments import VERDICTS, Judgments, majority, tally
from annotation.engine.schemes import Tag
from annotation.engine.tagging import Reading, by_output, counted
from annotation.kinds.table import kind_of
from translation.engine.analysis.differences import counterparts
from translation.engine.metrics.significance import DECIMALS
from translation.engine.score_files import system_among
from translation.outputs.comparison import Comparison
from translation.tracing.trace import shown_sides
from workbench.core.compute.arrays import Array

VERDICT = np.dtype([(name, np.int64) for name in ("row", "first", "second", "verdict")])


class Tagged(NamedTuple):
    """The readings that count of one output's line in one campaign."""

    work: Work
    entrant: int  # its number
    output: int
    row: int
    readings: Sequence[Reading]

    @property
    def tags(self) -> Iterator[tuple[Reading, Tag]]:
        return ((reading, tag) for reading in self.readings for tag in reading.tags)


class HumanEvidence:
    """Outputs go by their ids. Practice, checks, repeats and ties between identical outputs stay out."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.outputs = {output.pk: output for output in comparison.finished}
        entered = Q(pk__in=Entrant.objects.filter(output__in=self.outputs).values("campaign"))
        found = Campaign.objects.filter(entered | Q(imported=True), corpus=comparison.test_set)
        self.campaigns = [own for own in found.select_related("job").order_by("pk") if own.ready]
        self._works = Work.of_each(self.campaigns)

    @cached_property
    def _tagging_works(self) -> list[Work]:
        return [work for work in self._works if kind_of(work.campaign).error_readings]

    @cached_property
    def _judged(self) -> list[tuple[Work, Judgments, list[int]]]:
        """Each campaign's judgments, and the output behind each of their systems, or else 0."""
        found = []
        for work in self._works:
            if (judgments := _single_judgments(work)) is None:
                continue
            named = map(self._output_named, judgments.systems)
            outputs = named if work.campaign.imported else _outputs_of(work).values()
            found.append((work, judgments, list(outputs)))
        return found

    def _output_named(self, system: str) -> int:
        ids = {output.name: pk for pk, output in self.outputs.items()}
        return ids.get(system_among(system, [output.name for output in self.outputs.values()]) or "", 0)

    @property
    def imports(self) -> list[dict[str, Any]]:
        """Which output each system of each imported campaign is taken for."""
        return [
            {
                "campaign": work.campaign.pk,
                "name": work.campaign.name,
                "outputs": {
                    name: self.outputs[pk].name if pk else None
                    for name, pk in zip(judgments.systems, outputs, strict=True)
                },
            }
            for work, judgments, outputs in self._judged
            if work.campaign.imported
        ]

    @cached_property
    def verdicts(self) -> Array:
        """A VERDICT for each judgment."""
        parts = [np.empty(0, VERDICT)]
        for _, found, outputs in self._judged:
            first, second = np.take(outputs, found.first), np.take(outputs, found.second)
            rows = np.rec.fromarrays((found.sentence - 1, first, second, found.verdict), dtype=VERDICT)
            parts.append(rows[(first != second) & (first > 0) & (second > 0)])
        return np.concatenate(parts)

    def verdicts_of_scores(self) -> Iterator[tuple[Campaign, Array]]:
        """For each campaign with scores, a VERDICT for each two outputs of a line, by which scored better."""
        for work in self._tagging_works:
            if len(verdicts := _verdicts_of_scores(work)):
                yield work.campaign, verdicts

    @property
    def judged_outputs(self) -> list[int]:
        return np.union1d(self.verdicts["first"], self.verdicts["second"]).tolist()

    @cached_property
    def tagged(self) -> list[Tagged]:
        found = []
        for work in self._tagging_works:
            entrants, outputs = {name: number for number, name in work.systems.items()}, _outputs_of(work)
            for (system, line), group in _counted_readings(work).items():
                entrant = entrants[system]
                found.append(Tagged(work, entrant, outputs[entrant], line - 1, group))
        return found

    @property
    def categories(self) -> list[str]:
        """The paths of the campaigns' schemes, in their order."""
        return list(dict.fromkeys(path for work in self._tagging_works for path in work.scheme.by_path))

    def add_to(self, rows: Sequence[dict[str, Any]]) -> None:
        """Give each of the browser's rows its `verdicts`, and each translation its `tags` or None."""
        wanted, tagged = {row["line"] - 1 for row in rows}, defaultdict(list)
        for found in self.tagged:
            if found.row in wanted:
                tagged[found.row, found.output].append(found)
        frozen = _frozen_sides(self._tagging_works, wanted) if tagged else {}
        tallies = self._tallies(wanted)
        for row in rows:
            outputs = [own["output"] for own in row["translations"]]
            row["verdicts"] = [
                found
                for found in tallies[row["line"] - 1]
                if found["first"]["id"] in outputs and found["second"]["id"] in outputs
            ]
            for own in row["translations"]:
                groups = tagged[row["line"] - 1, own["output"]]
                tags = [
                    tag
                    for found in groups
                    for tag in self._tags(found, frozen[found.work.campaign.pk, found.entrant, found.row])
                ]
                own["tags"] = tags if groups else None

    def _tallies(self, rows: set[int]) -> defaultdict[int, list[dict[str, Any]]]:
        """By row: for each judged pair of outputs, the judges' votes and the verdict of their majority."""
        given = self.verdicts[np.isin(self.verdicts["row"], list(rows))]
        pairs = np.sort([given["first"], given["second"]], axis=0)  # each with its lower id first
        judged, groups = np.unique(np.column_stack([given["row"], *pairs]), axis=0, return_inverse=True)
        votes = tally(groups.ravel(), np.sign(given["second"] - given["first"]) * given["verdict"])
        words = {verdict: word for word, verdict in VERDICTS.items()}
        found = defaultdict(list)
        for row, first, second, *counts, verdict in np.column_stack(
            [judged, votes, majority(votes)]
        ).tolist():
            found[row].append(
                {
                    "first": {"id": first, "name": self.outputs[first].name},
                    "second": {"id": second, "name": self.outputs[second].name},
                    **dict(zip(("first_better", "equal", "second_better"), counts, strict=True)),
                    "verdict": words[verdict],
                }
            )
        return found

    def _tags(self, found: Tagged, frozen: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
        """`word` is where to trace each from: its first token, in the form that the outputs have now."""
        now = shown_sides(self.comparison, self.outputs[found.output], found.row)
        for reading, tag in found.tags:
            tokens, word = frozen.get(tag.side, []), None  # the omission mark has none
            if tag.start < tag.end and now[tag.side]:
                word = 1 + counterparts(tokens, now[tag.side])[tag.start]
            yield {
                **tag._asdict(),
                "words": tokens[tag.start : tag.end],
                "tagger": reading.tagger,
                "word": word,
            }


def _outputs_of(work: Work) -> dict[int, int]:
    """The output behind each entrant's number, or else 0."""
    return {entrant.number: entrant.output_id or 0 for entrant in work.campaign.entrants.all()}


@kept
def _single_judgments(work: Work) -> Judgments | None:
    """What people judged, with a group of systems as each of its members, if its kind compares outputs."""
    if not (preferences := kind_of(work.campaign).preferences):
        return None
    found = preferences(work)
    return ungroup(found, group_members(found) if work.campaign.record.groups else {}).counted


@kept
def _counted_readings(work: Work) -> dict[tuple[str, int], Sequence[Reading]]:
    readings = kind_of(work.campaign).error_readings
    return {output: counted(group) for output, group in by_output(readings(work) if readings else []).items()}


@kept
def _verdicts_of_scores(work: Work) -> Array:
    readings, outputs = kind_of(work.campaign).error_readings, _outputs_of(work)
    output_of = {name: outputs[number] for number, name in work.systems.items() if outputs[number]}
    if not readings or not (work.scheme.weighted or work.scheme.scale):
        return np.empty(0, VERDICT)
    found = readings(work)
    scores = output_scores(found, work.scheme)
    lines = sorted({line for _, line in scores})
    sign = 1 if uses_scale(work.scheme, found) else -1
    merit = {
        name: sign * np.array([scores.get((name, line), np.nan) for line in lines]) for name in output_of
    }
    parts = [np.empty(0, VERDICT)]
    for one, other in combinations(output_of, 2):
        lead = np.round(merit[one] - merit[other], DECIMALS)
        part = np.empty(np.count_nonzero(shared := ~np.isnan(lead)), VERDICT)
        part["row"], part["verdict"] = np.array(lines, int)[shared] - 1, np.sign(lead[shared])
        part["first"], part["second"] = output_of[one], output_of[other]
        parts.append(part)
    return np.concatenate(parts)


def _frozen_sides(works: Sequence[Work], rows: set[int]) -> dict[tuple[int, int, int], dict[str, list[str]]]:
    """The tokens that taggers saw, by campaign, entrant and row."""
    campaigns = [work.campaign for work in works]
    return {
        (item.campaign_id, entrant, item.line): {
            "source": item.source.words,
            "reference": item.target.words,
            "output": output.words,
        }
        for item in Item.objects.filter(campaign__in=campaigns, purpose=Purpose.REGULAR, line__in=rows)
        for entrant, output in zip(item.systems, item.outputs, strict=False)
    }
