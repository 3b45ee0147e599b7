"""An analysis as one HTML file. It needs no settings and no database, so commands can make it."""

from collections.abc import Iterable
from typing import Any

from django.template import Context, Engine

from translation.engine.findings.analysis import Analysis
from translation.engine.findings.settings import KINDS
from translation.engine.markup import omissions_html, raw_of, sentence_html
from workbench.core.tokenising import is_right_to_left
from workbench.web.assets import ASSETS

STYLES = (
    "workbench/base.css",
    "workbench/parts.css",
    "translation/translation.css",
    "translation/analysis.css",
)
SCRIPTS = ("translation/lighting.js", "translation/report.js")


def report_html(analysis: Analysis, title: str) -> str:
    survey, check = analysis.survey, analysis.glossary
    shown = [*survey.outputs, *survey.references]
    source_direction, target_direction = (
        "rtl" if is_right_to_left(language, " ".join(sentence.raw for sentence in text[:50])) else "ltr"
        for language, text in zip(
            analysis.languages, (analysis.source, analysis.translations[0]), strict=True
        )
    )
    context = {
        "title": title,
        "method": survey.finder.method,
        "styles": _joined(STYLES),
        "scripts": [_joined([name]) for name in SCRIPTS],
        "source_direction": source_direction,
        "target_direction": target_direction,
        "misfits": [(name, misfit) for name, own in analysis.misfits.items() for misfit in own],
        "outputs": [survey.members[number] for number in survey.outputs],
        "report": {
            "kinds": {name: kind.plural for name, kind in KINDS.items()},
            "baseline": 0,
            "counts": survey.counts(shown, baseline=0),
            "disputed": survey.disputed(survey.outputs),
            "inconsistent": survey.unsteady(survey.outputs),
            "glossary": check and {"accuracy": check.accuracy(shown)},
        },
        "page": check
        and [check.describe(number, use) for number in survey.outputs for use in check.missed(number)],
        "lines": [
            _line(analysis, row, source_direction, target_direction) for row in range(len(analysis.source))
        ],
    }
    template = Engine(dirs=[str(ASSETS / "templates")]).get_template("translation/findings/standalone.html")
    return template.render(Context(context, use_l10n=False, use_tz=False))


def _joined(names: Iterable[str]) -> str:
    return "\n".join((ASSETS / "static" / name).read_text(encoding="utf-8") for name in names)


def _line(analysis: Analysis, row: int, source_direction: str, target_direction: str) -> dict[str, Any]:
    """What report.js draws a line from. A browser would choke on all lines at once."""
    survey = analysis.survey
    source, raws = raw_of(analysis.source[row]), [raw_of(text[row]) for text in analysis.translations]
    survey.decorate(row, source, list(enumerate(raws)))
    translations = [
        {
            **survey.members[number]._asdict(),
            "html": sentence_html(raws[number], target_direction)
            + omissions_html(raws[number], source_direction),
            "scores": {
                kind: round(float(marks.line_scores[row]), 3)
                for kind, marks in survey.finder.findings(number).items()
                if marks.counts[row]
            },
        }
        for number in (*survey.references, *survey.outputs)
    ]
    return {
        "line": row + 1,
        "document": analysis.source[row].document,
        "text": source["text"],
        "html": sentence_html(source, source_direction),
        "translations": translations,
    }
