"""What the first design measures of each alignment set."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from alignment.engine.links import Links
from alignment.engine.scores import score_links
from alignment.engine.statistics import link_statistics
from translation.engine.studies.measures import Seeded, StudyScorer
from translation.engine.studies.plan import Align, Build, Plan
from workbench.core.formats.report_tables import Cell

GOLD_SCORES = {"recall": "Recall", "precision": "Precision", "f": "F"}
SHAPE = {
    "link_length": "Link length",
    "crossings": "Crossings per pair",
    "distortion": "Distortion",
    "embedded_source": "Embedded source words",
    "embedded_target": "Embedded target words",
}


class SetRow(NamedTuple):
    """An alignment set and its two systems."""

    step: Align
    statistics: Mapping[str, Any]  # of its links of the training corpus
    gold_links: Links | None  # that it gives the test gold's pairs
    shape: Mapping[str, Any]  # the statistics of Table 2: of those links, or else of the corpus
    values: dict[str, Any]  # `statistics`, gold scores, and each system's figures as "PB_units"
    bleu: dict[str, Seeded]  # by family
    builds: dict[str, list[Build]]
    untuned: bool  # it was to be tuned, but its run never left its start

    @property
    def cell(self) -> Cell:
        return Cell(value=self.step.name, link=self.step.label)


def set_row(step: Align, plan: Plan, scoring: StudyScorer) -> SetRow:
    results, gold = scoring.results, scoring.data.gold.get("gold_test")
    statistics, links, _ = results.aligned(step)
    untuned = bool(step.runs) and not results.tuned(step.winner(results.tuned)).left_its_start
    row = SetRow(step, statistics, links, statistics, {"name": step.name, **statistics}, {}, {}, untuned)
    if gold and links is not None:
        row = row._replace(shape=link_statistics(links, gold.text)._asdict())
        row.values.update(score_links(links, gold.links)._asdict())
    for family, system in plan.setup.study.systems.items():
        builds = [own for own in plan.of(Build) if (own.alignment, own.settings.system) == (step, system)]
        built = [results.built(own) for own in builds]
        bleu = scoring.measure(builds, "test")["bleu"]
        figures = {
            **built[0].summary["statistics"],
            "untranslated": sum(each.untranslated for each in built) / len(built),
            "bleu": bleu.mean,
            "bleu_low": min(bleu.scores),
            "bleu_high": max(bleu.scores),
        }
        row.values.update({f"{family}_{name}": value for name, value in figures.items()})
        row.bleu[family], row.builds[family] = bleu, builds
    return row


def distinct(rows: Iterable[SetRow]) -> list[SetRow]:
    """One of each group of sets with equal links, as when two runs never leave their start."""
    return list({repr(row.statistics): row for row in rows}.values())
