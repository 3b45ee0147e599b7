"""A save is bound to what its person saw."""

import pytest

from annotation.campaigns.models import Task
from annotation.campaigns.trail import Revision
from tests.annotation.campaigns.people import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_a_save_for_other_text_is_refused_and_enters_no_history(open_campaign, worker, kind):
    person = worker(open_campaign(kind))
    seen, other = person.hand()["tasks"]
    reply = person.save(other, fingerprint=seen["fingerprint"])
    assert (reply.status_code, reply.json()["code"], Revision.objects.count()) == (409, "replaced", 0)
    assert person.save(seen, fingerprint=seen["fingerprint"]).status_code == 200
    assert person.save(other).status_code == 200  # a program need not send one
    assert Task.objects.counted().count() == 2


def test_a_fingerprint_outlasts_the_servers_secret(open_campaign, worker, settings):
    person = worker(open_campaign("judgments"))
    task = person.draw()
    settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY = [settings.SECRET_KEY], "another"
    assert person.load(task)["fingerprint"] == task["fingerprint"]


def test_only_its_people_can_locate_a_campaign_by_its_key(open_campaign, worker):
    campaign = open_campaign("links")
    person, stranger = worker(campaign), worker(campaign)
    url = f"/api/unsent-work/?campaign={person.hand()['campaign_key']}"
    assert person.client.get(url).json()["campaign"]["tasksUrl"] == f"{person.api}/tasks/"
    assert stranger.client.get(url).json() == {"person": stranger.membership.person_id, "campaign": None}
