"""Error tags on one output, or on several side by side."""

from annotation.kinds.base import Kind, Report
from annotation.kinds.errors import examples, exports, report, scores
from annotation.kinds.errors.damaged_copies import copy_checks
from annotation.kinds.errors.importing import IMPORTERS
from annotation.kinds.errors.readings import readings, superseded
from annotation.kinds.errors.rules import ErrorAdjudication, ErrorRules
from annotation.kinds.errors.setup import ErrorSetup
from annotation.kinds.output_growth import OutputGrowth
from workbench.projects.models import Role

ERRORS = Kind(
    name="errors",
    label="Error tags or scores",
    protocols="ESA, MQM, direct assessment, Vilar",
    role=Role.JUDGE,
    setup=ErrorSetup(),
    rules=ErrorRules(),
    adjudication=ErrorAdjudication(),
    report=Report(
        summary=report.summary,
        template="annotation/results/errors.html",
        products=scores.products,
        page_context=report.page_context,
        examples=examples.sentences,
        examples_template="annotation/results/errors_sentences.html",
        exports=exports.EXPORTS,
        columns=exports.COLUMNS,
        rows=exports.task_rows,
        marks=report.marks,
        scores=report.given_scores,
        superseded=superseded,
    ),
    growth=OutputGrowth(ErrorSetup()),
    copy_checks=copy_checks,
    importers=IMPORTERS,
    error_readings=readings,
)
