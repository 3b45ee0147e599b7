"""The human half of a system comparison: its two campaigns, and Tables 3 and 4 of Khalilov et al. (2010)."""

from collections.abc import Iterable
from statistics import fmean
from urllib.parse import urlencode

from django.db import transaction
from django.urls import reverse

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign
from annotation.campaigns.settings import MAX_SENTENCES
from annotation.engine.ranking import wins_per_pair
from annotation.engine.tagging import Reading, by_output, counted, error_table
from annotation.kinds.table import KINDS
from annotation.managing.forms import CampaignForm
from translation.engine.studies.claims import Finding, claims_table, outnumbers
from translation.engine.studies.khalilov import (
    EXTRA_WORDS,
    JUDGED_CLAIMS,
    MISSING_WORDS,
    PREFERENCE,
    WORD_ORDER,
)
from translation.engine.studies.sections import Section, StudyReport, section
from translation.studies.models import Study
from translation.studies.pages import report_of
from workbench.core.errors import InputError
from workbench.core.formats.report_tables import Cell, Table, Value, column, table

PREFERRING = next(kind for kind in KINDS.values() if kind.preferences)  # for Table 3
TAGGING = next(kind for kind in KINDS.values() if kind.error_readings)  # for Table 4
SIZES = {PREFERRING.name: MAX_SENTENCES, TAGGING.name: 100}
TITLE = "Human evaluation"


class Judging:
    """A finished study's best two outputs. Its campaigns are the first of each kind that opened on those."""

    def __init__(self, study: Study) -> None:
        self.study, self.report = study, report_of(study)
        self.outputs = [study.made[label][-1] for label in self.report["winners"]]
        if not self.outputs:
            raise InputError(f"“{study}” compares alignments. Only a comparison of systems has campaigns.")
        self.urls: dict[str, str] = {}  # of the sentences behind the cells made so far
        self.findings: dict[str, Finding] = {}  # for the paper's claims, by the keys of JUDGED_CLAIMS

    def campaign(self, kind: str) -> Campaign | None:
        wanted = {output.pk for output in self.outputs}
        found = Campaign.of(self.study.project).filter(kind=kind, entrants__output=self.outputs[0])
        for campaign in found.order_by("id"):
            entered = [entrant.output_id for entrant in campaign.entrants.all()]
            if set(entered[: len(wanted)]) == wanted and (
                len(entered) == len(wanted) or campaign.record.amendments
            ):
                return campaign
        return None

    @transaction.atomic
    def open_campaigns(self) -> None:
        """Open those that do not exist yet."""
        Study.objects.select_for_update().get(pk=self.study.pk)
        for kind, size in SIZES.items():
            if not self.campaign(kind):
                name = f"{KINDS[kind].label} for {self.study}"[:100]
                values = {"kind": kind, "outputs": [own.pk for own in self.outputs], "size": size}
                CampaignForm.filled({**values, "name": name}, project=self.study.project).submit()

    def section(self) -> Section:
        """A table appears with the first finished item of its campaign."""
        tables, notes, self.findings = [], [], {}
        for number, kind, make in ((3, PREFERRING.name, self._preferences), (4, TAGGING.name, self._errors)):
            campaign = self.campaign(kind)
            if campaign and campaign.ready and _has_results(work := Work(campaign)) and (made := make(work)):
                tables.append(made)
            elif campaign:
                notes.append(f"Table {number} waits for the first finished item of “{campaign}”.")
        if self.findings:
            claims = ((*JUDGED_CLAIMS[key], finding) for key, finding in self.findings.items())
            tables.append(
                claims_table(claims, "judged-claims", "Each verdict is the sign test's, over sentences.")
            )
        return section(TITLE, tables, notes=notes)

    def whole_report(self) -> StudyReport:
        """With the human evaluation, once it has a campaign."""
        own = self.section()
        added = [own] if own["tables"] or own["notes"] else []
        return {**self.report, "findings": [*self.report["findings"], *added]}

    def _counted(self, work: Work, count: float, query: dict[str, str], strong: bool = False) -> Cell:
        page = reverse("annotation:result-sentences", args=[work.campaign.project_id, work.campaign.pk])
        link = f"{work.campaign.kind}?{urlencode(query)}"
        if count:
            self.urls[link] = f"{page}?{urlencode(query)}"
        return Cell(value=count, strong=strong, link=link)

    def _names(self, work: Work) -> list[str]:
        """What a campaign calls the two outputs, which may have been renamed since it opened."""
        numbers = {entrant.output_id: entrant.number for entrant in work.campaign.entrants.all()}
        return [work.systems[numbers[output.pk]] for output in self.outputs]

    def _headings(self, work: Work, names: Iterable[str]) -> list[str]:
        """The kinds of the systems that have these names in a campaign."""
        kinds = {name: own.system.kind for name, own in zip(self._names(work), self.outputs, strict=True)}
        return [kinds[name] for name in names]

    def _preferences(self, work: Work) -> Table | None:
        assert PREFERRING.preferences
        names = set(self._names(work))  # the campaign may have grown by other outputs
        pairs = wins_per_pair(PREFERRING.preferences(work))
        wins = next((own for own in pairs if {own.first, own.second} == names), None)
        if wins is None:
            return None
        won = {wins.first: wins.first_better, wins.second: wins.second_better}
        self.findings[PREFERENCE] = outnumbers(*(won[name] for name in reversed(self._names(work))))
        verdicts = {"first": wins.first_better, "second": wins.second_better, "equal": wins.equal}
        pair = {"first": wins.first, "second": wins.second}
        counts = [
            self._counted(work, count, {"verdict": verdict, **pair})
            for verdict, count in (verdicts | {"identical": wins.identical}).items()
        ]
        columns = [
            column(""),
            *(column(label, 0) for label in (*self._headings(work, pair.values()), "Equal", "Identical")),
        ]
        entrants = work.items.filter(identical=False).values_list("systems", flat=True)
        wanted = sum({work.systems[number] for number in own} == names for own in entrants)
        note = (
            f"{sum(verdicts.values()):,} of {wanted:,} sentences are "
            "judged, each counted by its majority. Identical outputs are not shown to judges, and are "
            "counted as far as the judges have come."
        )
        rows: list[list[Cell | Value]] = [["Preference", *counts, wins.split.p]]
        return table(
            "table-3", "Table 3: Pairwise judgments", [*columns, column("Sign test p", 3)], rows, note
        )

    def _errors(self, work: Work) -> Table:
        assert TAGGING.error_readings
        phrases, tuples = self._names(work)
        systems = [name for name in work.systems.values() if name in (phrases, tuples)]
        readings = [reading for reading in TAGGING.error_readings(work) if reading.system in systems]
        found = error_table(readings, work.scheme, systems)
        for category, more, fewer in (
            (MISSING_WORDS, phrases, tuples),
            (WORD_ORDER, tuples, phrases),
            (EXTRA_WORDS, phrases, tuples),
        ):
            if any(row.path == category for row in found.rows):
                self.findings[category] = _has_more(readings, category, more, fewer)
        rows: list[list[Cell | Value]] = []
        for row in found.rows:
            main, query = (
                row.depth == 0,
                {"category": row.path, **({"exact": "1"} if row.unspecified else {})},
            )
            counts = [
                self._counted(work, cell.errors, {"system": system, **query}, main)
                for system, cell in zip(systems, row.cells, strict=True)
            ]
            subtype = " / ".join([*row.path.split("/")[1:-1], row.label])
            rows.append([row.label if main else "", "" if main else subtype, *counts])
        rows.append(
            [
                "Total",
                "",
                *(
                    self._counted(work, own.total.errors, {"system": own.system}, True)
                    for own in found.columns
                ),
            ]
        )
        rows.append(["Sentences", "", *(own.sentences for own in found.columns)])
        whole = all(float(cell.errors).is_integer() for row in found.rows for cell in row.cells)
        columns = [
            column("Type"),
            column("Subtype"),
            *(column(name, 0 if whole else 1) for name in self._headings(work, systems)),
        ]
        note = "Where several people tagged an output, their counts are averaged."
        if not found.same_sentences:
            note += " The systems’ tagged sentences differ so far, so their counts cannot be compared yet."
        return table("table-4", "Table 4: Errors by type", columns, rows, note)


def _has_more(readings: Iterable[Reading], category: str, system: str, other: str) -> Finding:
    """That a system has more errors in a category than another, on the lines tagged for both."""
    errors = {
        output: fmean(
            sum(f"{tag.category}/".startswith(f"{category}/") for tag in own.tags) for own in counted(group)
        )
        for output, group in by_output(readings).items()
    }
    leads = [
        count - errors[other, line]
        for (name, line), count in errors.items()
        if name == system and (other, line) in errors
    ]
    return outnumbers(sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads))


def _has_results(work: Work) -> bool:
    """Two systems whose outputs are all identical leave nothing to wait for."""
    return work.finished().exists() or not work.items.filter(identical=False).exists()
