"""WMT's ranking files as campaigns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from annotation.campaigns.models import Campaign
from annotation.engine.groups import group_members, ungroup
from annotation.engine.judgments import VERDICTS, Judgments
from annotation.engine.wmt import choose_languages, is_ranking_file, read_rankings
from annotation.kinds.imports import (
    AnsweredItem,
    Contents,
    Files,
    Importer,
    judged_set_field,
    languages_field,
)
from workbench.core.errors import InputError
from workbench.projects.models import Project


class RankingImporter(Importer):
    label = "WMT ranking CSV, pairwise or five-way"

    def recognises(self, lines: Sequence[str]) -> bool:
        return is_ranking_file(lines)

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        return {
            "test_set": judged_set_field(),
            "languages": languages_field(),
            "groups": forms.BooleanField(
                required=False,
                initial=True,
                label="Read A+B as two systems with identical output, as WMT does",
            ),
        }

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> None:
        campaign.corpus = values["test_set"]
        campaign.record.languages, campaign.record.groups = values["languages"], values["groups"]

    def read(self, campaign: Campaign, files: Files) -> Contents:
        (file_name, lines), *others = files.items()
        if others:
            raise InputError("Pairwise rankings come as one file. Join the files, or import each.")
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
        entries = [
            AnsweredItem(systems, {"line": line}, own) for (line, systems), own in sorted(answers.items())
        ]
        named = zip(("source_language", "target_language"), languages, strict=True)
        return Contents(
            entries=entries,
            fields={field: language[:35] for field, language in named if language},
            systems=sorted({system for entry in entries for system in entry.systems}),
            numbered_from=first_number,
        )
