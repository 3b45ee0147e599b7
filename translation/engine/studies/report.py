"""A study's report, computed from the results of its steps."""

from collections.abc import Iterator, Sequence

from alignment.engine.gold import join_gold
from alignment.engine.settings import AlignSettings
from translation.engine.metrics import bootstrap
from translation.engine.metrics.table import METRICS
from translation.engine.studies import alignment_tuning, system_comparison
from translation.engine.studies.data import GOLD, StepResults, StudyData, Time
from translation.engine.studies.departures import departures
from translation.engine.studies.measures import StudyScorer
from translation.engine.studies.plan import Align, Build, Plan, Tune
from translation.engine.studies.sections import StudyReport, section
from translation.engine.studies.settings import PAPERS, TUNING, StudySetup
from workbench.core.corpus import Corpus
from workbench.core.formats.report_tables import Cell, Table, Value, column, table
from workbench.core.store import product_version


def make_report(plan: Plan, data: StudyData, results: StepResults) -> StudyReport:
    design, scoring = plan.setup.study.design, StudyScorer(data, results)
    if design == TUNING:
        findings, winners = list(alignment_tuning.findings(plan, scoring)), []
    else:
        comparison = system_comparison.SixSystems(plan, scoring)
        findings, winners = list(comparison.findings()), [step.label for step in comparison.winners]
    total = _total([results.time(step) for step in plan.steps])
    return StudyReport(
        design=design,
        paper=PAPERS[design],
        languages=f"{data.source.language} to {data.target.language}",
        version=product_version(),
        cpu_seconds=total.cpu,
        seconds=total.elapsed,
        warnings=list(_warnings(plan, data)),
        findings=findings,
        departures=list(departures(plan.setup, data, _tags(plan, results))),
        appendix=[
            section("Settings", [_inputs(data), _settings(plan, results), _signatures(scoring)]),
            section("Steps", [_steps(plan, results)]),
        ],
        winners=winners,
    )


def _warnings(plan: Plan, data: StudyData) -> Iterator[str]:
    if plan.setup.study.seeds == 1:
        yield "With one seed the optimisers' noise is unknown, and only the bootstrap decides each verdict."
    if len(data.gold) == len(GOLD):
        taught, tested = (data.gold[name] for name in GOLD)
        if shared := int((join_gold(taught.text, tested).rows < len(taught.text)).sum()):
            yield f"{shared:,} pairs of the test gold are also in the development gold, and flatter F."
    test = Corpus.from_lines(data.sets["test"].tokens.source)
    others = {name: Corpus.from_lines(own.tokens.source) for name, own in data.sets.items() if name != "test"}
    for name, other in {"train": data.text.source, **others}.items():
        seen = (test.rows_in(other) >= 0) & (test.lengths > 0)
        if count := int(seen.sum()):
            yield f"The set {name} has {count:,} of the {len(test):,} test sentences, which flatters scores."


def _tags(plan: Plan, results: StepResults) -> dict[str, str]:
    tagged = [results.built(step).summary for step in plan.of(Build) if step.settings.uses_tags]
    return {side: own[side]["tags"]["description"] for own in tagged[:1] for side in ("source", "target")}


def _inputs(data: StudyData) -> Table:
    sizes: dict[str, list[Value]] = {"train": [len(data.text), None, None]}
    for name, own in data.sets.items():
        sizes[name] = [len(own.tokens.source), len(own.references), "tokenised" if own.tokenized else "raw"]
    sizes |= {name: [len(gold.text), None, "tokenised"] for name, gold in data.gold.items()}
    rows = [[role, name, *sizes.get(role, [None] * 3)] for role, name in data.names.items()]
    columns = [
        column("Role"),
        column("Name"),
        column("Pairs", 0),
        column("References", 0),
        column("Given as"),
    ]
    left_out = int((~data.text.usable).sum())
    note = f"{left_out:,} training pairs are left out, for an empty or over-long side." if left_out else ""
    return table("inputs", "Inputs", columns, rows, note)


def _settings(plan: Plan, results: StepResults) -> Table:
    options = StudySetup.options()
    rows = [[name, str(value), options[name].help] for name, value in plan.setup.record().items()]
    for run in plan.of(Tune)[:1]:
        used = run.settings.applicable().keys() - {*options, "objective", "method"}
        others = {name: spec for name, spec in run.settings.options().items() if name in used}
        rows += [[name, str(getattr(run.settings, name)), spec.help] for name, spec in others.items()]
    classes = AlignSettings.options()["classes"]
    rows.append(["classes", str(classes.default), classes.help])
    for step in plan.of(Align, fraction=1):
        if step.settings.entry.takes("encoder") and (used_encoder := results.aligned(step).encoder):
            named = f"{used_encoder['name']}, revision {used_encoder['revision']}"
            rows.append(["encoder", named, f"The pretrained model behind the set {step.name}"])
    seeds = ", ".join(map(str, plan.setup.study.all_seeds))
    note = f"The seeds are {seeds}. The bootstrap's seed is {bootstrap.SEED}."
    return table(
        "settings", "Every setting", [column("Setting"), column("Value"), column("Meaning")], rows, note
    )


def _signatures(scoring: StudyScorer) -> Table:
    rows = [
        [name, METRICS[metric].label, signature] for (name, metric), signature in scoring.signatures.items()
    ]
    return table(
        "signatures", "Score signatures", [column("Set"), column("Metric"), column("Signature")], rows
    )


def _total(times: Sequence[Time]) -> Time:
    return Time(sum(own.cpu or 0 for own in times) or None, sum(own.elapsed for own in times))


def _steps(plan: Plan, results: StepResults) -> Table:
    times = [results.time(step) for step in plan.steps]
    rows: list[list[Cell | Value]] = [
        [Cell(value=step.title, link=step.label), *spent]
        for step, spent in zip(plan.steps, times, strict=True)
    ]
    rows.append([Cell(value=total, strong=True) for total in ("All", *_total(times))])
    columns = [column("Step"), column("CPU seconds", 1), column("Elapsed seconds", 1)]
    note = "Work that steps share counts for the first one that needs it."
    return table("steps", "Time taken", columns, rows, note)
