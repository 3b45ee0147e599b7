"""WMT's ranking files as campaigns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from annotation.campaigns.models import Campaign
from annotation.engine.groups import group_members, ungroup
from annotation.engine.judgments import VERDICTS, Judgments
from annotation.engine.wmt import choose_languages, read_rankings
from annotation.kinds.imports import Contents, Entry, Importer
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import Purpose
from workbench.projects.models import Project


class RankingImporter(Importer):
    label = "WMT ranking CSV, pairwise or five-way"

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        return {
            "test_set": CorpusField(
                Purpose.EVALUATION,
                required=False,
                help_text="If the file judges its outputs, the verdicts appear beside them and test the "
                "metrics. Sentence numbers must be its line numbers, and systems must have the outputs' "
                "names",
            ),
            "languages": forms.CharField(
                required=False, label="Language pair", help_text="If the file holds several, such as fre-eng"
            ),
            "groups": forms.BooleanField(
                required=False,
                initial=True,
                label="Read A+B as two systems with identical output, as WMT does",
            ),
        }

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> None:
        campaign.corpus = values["test_set"]
        campaign.record.languages, campaign.record.groups = values["languages"], values["groups"]

    def read(self, campaign: Campaign, lines: Sequence[str], file_name: str) -> Contents:
        rankings = read_rankings(lines, file_name)
        remedy = "Name one as the language pair"
        languages = choose_languages(rankings, campaign.record.languages, file_name, remedy)
        rows = rankings[languages]
        columns = Judgments.from_rows(rows)
        groups = group_members(columns) if campaign.record.groups else {}
        ungroup(columns, groups)  # refuses now what no page could show later
        first_number = min(1, *(row.sentence for row in rows))
        answer_for = {verdict: {"verdict": word} for word, verdict in VERDICTS.items()}
        answers = defaultdict(list)
        for row in rows:
            in_order = row.first < row.second
            systems = (row.first, row.second) if in_order else (row.second, row.first)
            answer = answer_for[row.verdict if in_order else -row.verdict]
            answers[row.sentence - first_number, systems].append((row.judge, answer))
        entries = [Entry(systems, {"line": line}, own) for (line, systems), own in sorted(answers.items())]
        named = zip(("source_language", "target_language"), languages, strict=True)
        return Contents(
            entries, {field: language[:35] for field, language in named if language}, first_number
        )
