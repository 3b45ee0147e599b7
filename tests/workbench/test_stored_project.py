"""What an earlier version stored must open whole. The archive holds invented text and scripted answers.

Never regenerate it: add a migration, or a reader for the older folder format.
"""

from pathlib import Path

import pytest

from alignment.sets.forms import AlignForm
from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from annotation.campaigns.models import Campaign, Task
from tests.web import signed_in
from translation.systems.models import ProjectSystem
from workbench.projects.models import Project
from workbench.storage.disk import result_models

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_project_of_format_1_opens_whole(archives, owner, command, run_jobs):
    assert command("import_project", Path(__file__).with_name("format-1.zip"))[0] == 0
    client = signed_in(owner)
    pages = [result.get_absolute_url() for model in result_models() for result in model.objects.all()]
    pages += [f"{campaign.get_absolute_url()}results/" for campaign in Campaign.objects.all()]
    assert [client.get(page).status_code for page in pages] == [200] * 20

    links, verdict, errors = (task.answer for task in Task.objects.counted())
    assert [link[:3] for link in links["links"]] == [[0, 0, True], [1, 2, False]]
    assert verdict["verdict"] in ("first", "second")
    assert errors["outputs"][0]["tags"][0]["category"] == "Punctuation"

    for system in ProjectSystem.objects.all():
        reply = client.post(
            f"/api{system.get_absolute_url()}translate/", {"text": "la casa roja ve una flor ."}
        )
        assert "house" in reply.text, system

    old = AlignmentSet.objects.get()
    for values in ({"model": old.pk}, {"method": "discriminative", "tuning": TuningRun.objects.get().pk}):
        new = AlignForm.filled({"corpus": old.corpus_id, **values}, project=Project.objects.get()).submit()
        run_jobs()
        assert (3, 3, True) in AlignmentSet.objects.get(pk=new.pk).links.row(0)
