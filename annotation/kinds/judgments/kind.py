"""Which of two outputs is better."""

from annotation.kinds.base import Kind, Report
from annotation.kinds.judgments import exports, report
from annotation.kinds.judgments.importing import RankingImporter
from annotation.kinds.judgments.rules import JudgmentRules
from annotation.kinds.judgments.setup import JudgmentSetup
from annotation.kinds.output_growth import OutputGrowth
from workbench.projects.models import Role

JUDGMENTS = Kind(
    name="judgments",
    label="Pairwise judgments",
    role=Role.JUDGE,
    setup=JudgmentSetup(),
    rules=JudgmentRules(),
    report=Report(
        summary=report.summary,
        template="annotation/results/judgments.html",
        page_context=lambda results: {"judges": {judge.name: judge for judge in results["judges"]}},
        examples=report.sentences,
        examples_template="annotation/results/judgments_sentences.html",
        exports=exports.EXPORTS,
        columns=exports.COLUMNS,
        rows=exports.task_rows,
        marks=lambda answer: [answer["verdict"]],
        tie={"verdict": "equal"},
    ),
    growth=OutputGrowth(JudgmentSetup()),
    importers={"wmt": RankingImporter()},
    preferences=report.columns_of,
)
