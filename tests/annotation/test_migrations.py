"""What the release stored and tests/upgrade does not hold."""

import html
import re
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from annotation.campaigns.guidelines import guidelines_html
from annotation.campaigns.trail import Revision
from tests.annotation.finished import Finished, linked

migration = import_module("annotation.migrations.0004_fill_outputs_and_sentences")
EDITOR = SimpleNamespace(connection=connection)


@pytest.mark.parametrize(
    ("stored", "blocks", "unchanged"),
    [
        ("Read it.\n\n# Sure\nA & B\n- a < b", ["p Read it.", "h3 Sure", "p A & B", "li a < b"], True),
        ("*he go* is wrong, and _so_ is `this`", ["p *he go* is wrong, and _so_ is `this`"], False),
        ("- one\nnot in the list", ["li one", "p not in the list"], False),
        ("1. first\n2. second\n\n## no heading", ["p 1. first 2. second", "p ## no heading"], False),
        ("    indented\n---\n\n> a\\.b [c](d)", ["p indented ---", "p > a\\.b [c](d)"], False),
        ("Write &amp; for &", ["p Write &amp; for &"], False),
    ],
)
def test_stored_guidelines_read_as_they_did(project, stored, blocks, unchanged):
    campaign = Finished(project, "links").campaign
    campaign.guidelines = stored
    campaign.save()
    migration.escape_guidelines(apps, EDITOR)
    campaign.refresh_from_db()
    shown = re.findall(r"<(p|h3|li)\b[^>]*>(.*?)</\1>", guidelines_html(campaign.guidelines), re.S)
    assert [f"{tag} {html.unescape(text)}" for tag, text in shown] == blocks
    assert (campaign.guidelines == stored) == unchanged


def test_an_adjudication_that_had_lapsed_starts_afresh_and_a_standing_one_stays(project):
    work = Finished(project, "links")
    tasks = [
        work.answer(work.item(), "Cy", linked("0-0"), purpose="adjudication", state=state, revision=revision)
        for state, revision in (("done", 1), ("abandoned", 2))
    ]
    for task in tasks:
        task.revisions.create(
            number=1, writer="w", sequence=1, state="done", answer=task.answer, flagged=False
        )
    migration.mark_lapsed_adjudications(apps, EDITOR)
    found = Revision.objects.values_list("basis", "task__answer")
    assert [(basis, len(answer["links"])) for basis, answer in found] == [(None, 1), ([], 0)]
