"""The neural aligner through the API, the pages and a campaign."""

import pytest

from alignment.engine.neural.catalogue import LABSE, MINILM
from alignment.sets.models import AlignmentSet
from annotation.managing.forms import CampaignForm
from tests.alignment.neural.sentences import animal_gold
from workbench.core.errors import InputError

GOLD = animal_gold(4)


@pytest.fixture
def animals(make_corpus):
    return make_corpus(list(GOLD.text.source.lines()), list(GOLD.text.target.lines()))


@pytest.fixture
def start(researcher, project, animals):
    url = f"/api/projects/{project.pk}/alignments/"
    return lambda **values: researcher.post(url, {"corpus": animals.pk, "method": "neural", **values})


def test_a_set_records_its_encoder_and_lends_it_with_its_aligner(encoder, start, run_jobs, settings):
    first = start(encoder="minilm").json()["id"]
    second = start(model=first).json()["id"]
    run_jobs()
    for made in AlignmentSet.objects.filter(pk__in=[first, second]):
        assert made.links.digest == GOLD.links.digest
        assert made.record.settings["encoder"] == MINILM.name
        assert made.record.encoder["revision"] == MINILM.revision
    settings.ENCODERS = ["labse"]
    assert "which this server does not allow" in start(model=first).text


def test_web_users_choose_only_among_the_owners_encoders(
    start, researcher, project, settings, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORKBENCH_ENCODER_CACHE", str(tmp_path / "empty"))
    page = f"/projects/{project.pk}/alignments/new/"
    assert "LaBSE (downloads 1.9 GB on first use)" in researcher.get(page).text
    for name in ("someone/other", str(tmp_path)):
        assert "This server allows only" in start(encoder=name).text
    settings.ENCODERS = ["minilm"]
    assert LABSE.name not in researcher.get(page).text
    assert start(encoder="labse").status_code == 400
    assert start().json()["record"]["settings"]["encoder"] == MINILM.name


def test_a_campaign_takes_its_suggestions_from_neural(encoder, project, animals, run_jobs):
    values = {
        "kind": "links",
        "corpus": animals.pk,
        "test_share": 0,
        "aligner": "neural",
        "encoder": "minilm",
    }
    with pytest.raises(InputError, match="would only make suggestions"):
        CampaignForm.filled(values, project=project).submit()
    campaign = CampaignForm.filled(values | {"suggestions": True}, project=project).submit()
    run_jobs()
    right = [list(link[:2]) for link in GOLD.links.row(0)]
    assert [item.suggestion for item in campaign.items.all()] == [right] * 4
