import pytest

from annotation.campaigns.models import Task
from tests.annotation.campaigns.people import KINDS, SYSTEMS, Worker

RESEARCHERS_PAGES = ("", "tasks/", "tasks/?show=flagged&line=x&participant=1", "edit/")


@pytest.mark.parametrize("kind", ["judgments", "errors"])
def test_nothing_that_a_judge_can_fetch_names_a_system_or_marks_a_check(open_campaign, worker, kind):
    campaign = open_campaign(kind, name=" against ".join(SYSTEMS), size=4, checks=50, repeats=50)
    person = worker(campaign)
    dealt = person.finish_all()
    assert set(Task.objects.values_list("purpose", flat=True)) == {"regular", "check", "repeat"}
    pages, api = f"/projects/{campaign.project_id}", person.api
    paths = [f"{base}/work/{end}" for base in (pages, api) for end in ("", f"{campaign.pk}/")]
    paths += [f"{pages}/work/{campaign.pk}/items/", f"{api}/tasks/"]
    paths += [f"{base}/tasks/{task['id']}/" for base in (pages, api) for task in dealt]
    paths += [f"{api}/tasks/{task['id']}/history/" for task in dealt]
    for path in paths:
        reply = person.client.get(path)
        assert reply.status_code == 200, path
        telling = ("secret-", "flipped", "expected", "passed", '"check"', '"repeat"', '"first"', '"line"')
        assert [word for word in telling if word in reply.text] == [], path
    assert {(task["practice"], person.load(task)["feedback"]) for task in dealt} == {(False, None)}


def test_researchers_pages_and_api_are_closed_to_those_who_work(open_campaign, worker):
    campaign = open_campaign("links")
    person, url = worker(campaign), campaign.get_absolute_url()
    for path in (*RESEARCHERS_PAGES, "adjudicate/", "../", "../new/", "../summary/"):
        assert person.client.get(f"{url}{path}".replace(f"{campaign.pk}/../", "")).status_code == 403
    for path in ("", "items/", "tasks/", "progress/"):
        assert person.client.get(f"/api{url}{path}").status_code == 403
    for path in ("state/", "adjudicate/"):
        assert person.client.post(f"/api{url}{path}", {"state": "closed"}).status_code == 403


def test_people_reach_only_their_own_tasks(open_campaign, worker, owner):
    campaign = open_campaign("links")
    first, second = worker(campaign), worker(campaign)
    task = first.draw()
    assert second.save(task).status_code == 404
    assert Worker(campaign, owner.memberships.get()).save(task).status_code == 404
    for path in (
        f"{second.api}/tasks/{task['id']}/history/",
        f"/projects/{campaign.project_id}/tasks/{task['id']}/",
    ):
        assert second.client.get(path).status_code == 404
    assert second.client.get(f"{second.api}/tasks/").json()["count"] == 0


def test_a_campaign_is_offered_to_its_role_only(open_campaign, member):
    campaign = open_campaign("links")
    judge = Worker(campaign, member("judge"))
    assert judge.client.get(f"{judge.api}/work/").json()["count"] == 0
    assert judge.client.post(f"{judge.api}/{judge.draw_path}/").status_code == 404


def test_choosing_people_shuts_others_out_and_frees_their_items(open_campaign, worker, researcher):
    campaign = open_campaign("links", size=1)
    first, second = worker(campaign), worker(campaign)
    task = first.draw()
    researcher.patch(f"/api{campaign.get_absolute_url()}", {"people": [second.membership.pk]}, format="json")
    assert first.save(task).json()["code"] == "removed"
    assert "no longer part" in first.hand()["message"]
    assert second.finish_all()


@pytest.mark.parametrize("kind", KINDS)
def test_the_researcher_sees_progress_time_flags_and_comments(open_campaign, worker, researcher, kind):
    campaign = open_campaign(kind)
    person, url = worker(campaign), campaign.get_absolute_url()
    person.save(person.draw(), seconds=4)
    person.save(person.draw(), seconds=8, flagged=True, comment="<b>odd</b>")
    person.save(person.draw(), state="skipped")
    progress = researcher.get(f"/api{url}progress/").json()
    assert (progress["done"], progress["wanted"]) == (2, 5)
    assert [(row["mean_seconds"], row["flags"], row["skipped"]) for row in progress["people"]] == [(6, 1, 1)]
    assert "&lt;b&gt;odd" in researcher.get(f"{url}tasks/?show=flagged").text
    assert researcher.get(f"/api{url}tasks/?line=2").json()["results"][0]["comment"] == "<b>odd</b>"
    assert researcher.get(f"/api{url}items/").json()["count"] == 5
    assert {researcher.get(f"{url}{path}").status_code for path in RESEARCHERS_PAGES} == {200}
    assert "2 of 5" in researcher.get(f"/projects/{campaign.project_id}/campaigns/").text


def test_revoking_the_chosen_people_does_not_open_a_campaign_to_everyone(open_campaign, member, researcher):
    chosen = member("annotator")
    campaign = open_campaign("links", people=[chosen.pk])
    researcher.post(f"/api/projects/{campaign.project_id}/members/{chosen.pk}/revoke/")
    researcher.patch(f"/api{campaign.get_absolute_url()}", {"name": "Renamed"}, format="json")
    campaign.refresh_from_db()
    assert (campaign.name, campaign.everyone) == ("Renamed", False)
