"""People who come by a join link."""

from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from annotation.campaigns.models import Task
from tests.annotation.campaigns.people import KINDS, Worker
from tests.web import signed_in
from workbench.projects.models import JoinLink, Membership, Person


def call(client, campaign, action, **values):
    address = f"/api/projects/{campaign.project_id}/campaigns/{campaign.pk}/{action}/"
    reply = client.post(address, values, format="json")
    assert reply.status_code < 300, reply.content
    return reply.json()


def press(link, browser=None):
    """Open a join link and press its button. Gives the browser and the reply."""
    browser = browser or APIClient()
    browser.get("/join/")
    return browser, browser.post("/join/", {"link": link["link"]})


def hire(campaign, link):
    browser, _ = press(link)
    person = Worker(campaign, Membership.objects.get(person=browser.get("/api/account/").json()["id"]))
    person.client = browser
    return person


def record_of(person):
    return person.client.get(f"{person.api}/work/").json()["results"][0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_visitor_does_their_quota_and_gets_a_code(open_campaign, researcher, member, kind):
    campaign = open_campaign(kind, quota=2, people=[member("annotator", "judge").pk])
    person = hire(campaign, call(researcher, campaign, "join-links"))
    assert (record_of(person)["left"], record_of(person)["completion_code"]) == (2, "")
    person.save(person.draw(), state="skipped")
    assert len(person.finish_all()) == 2
    code = record_of(person)["completion_code"]
    assert person.hand()["message"].endswith(code)
    claims = call(researcher, campaign, "codes", codes=f"{code.lower()}, AAAAA-AAAAA\n{code}")["codes"]
    assert [(own["person"] and own["person"]["done"], own["repeated"]) for own in claims] == [
        (2, False),
        (None, False),
        (2, True),
    ]


def test_skipping_earns_no_code(open_campaign, researcher):
    campaign = open_campaign("links", quota=3)
    person = hire(campaign, call(researcher, campaign, "join-links"))
    person.save(person.draw())
    while task := person.draw():
        person.save(task, state="skipped")
    assert not record_of(person)["completion_code"]


def test_a_link_has_a_cap_an_expiry_and_a_revoke(open_campaign, researcher):
    campaign = open_campaign("links")
    full, expired, revoked = (call(researcher, campaign, "join-links", places=1) for _ in range(3))
    press(full)
    JoinLink.objects.filter(pk=expired["id"]).update(expires=timezone.now() - timedelta(seconds=1))
    researcher.post(f"/api/projects/{campaign.project_id}/join-links/{revoked['id']}/revoke/")
    for link, word in (
        (full, "full"),
        (expired, "expired"),
        (revoked, "revoked"),
        ({"link": "x"}, "unknown"),
    ):
        assert f"This link is {word}" in press(link)[1].text
    assert Membership.objects.exclude(confined_to=None).count() == 1


def test_coming_back_makes_no_second_account(open_campaign, researcher):
    campaign = open_campaign("links")
    link, other = (call(researcher, campaign, "join-links", places=1) for _ in range(2))
    APIClient().get("/join/")  # a preview
    assert "needs cookies" in APIClient().post("/join/", {"link": link["link"]}).text
    person = hire(campaign, link)
    person.save(task := person.draw())
    for again in (link, other):
        person.client.post("/signout/")
        assert press(again, person.client)[1].status_code == 302
        assert person.load(task)["state"] == "done"
    phone = APIClient()
    phone.post("/signin/", {"link": person.client.get("/", follow=True).context["personal_link"]})
    press(other, phone)
    assert phone.get("/api/account/").json()["id"] == person.membership.person_id
    assert list(JoinLink.objects.values_list("joined", flat=True)) == [1, 0]

    researcher.post(f"/api/projects/{campaign.project_id}/members/{person.membership.pk}/revoke/")
    assert "joined before" in press(other, person.client)[1].text


def test_failed_checks_stop_a_person_until_they_are_let_go_on(open_campaign, researcher):
    campaign = open_campaign("judgments", size=20, checks=50, stop_after=2)
    person = hire(campaign, call(researcher, campaign, "join-links"))
    dealt = person.finish_all(lambda task: {"verdict": "equal"})
    assert Task.objects.filter(passed=False).count() in (2, 3)
    assert "has ended" in person.hand()["message"]
    assert (record_of(person)["left"], record_of(person)["completion_code"]) == (0, "")
    assert person.save(person.load(dealt[0])).json()["code"] == "removed"
    call(researcher, campaign, "person-status", participant=campaign.participants.get().pk, status="working")
    assert len(person.finish_all(lambda task: {"verdict": "equal"})) >= 3


def test_revoking_a_researcher_ends_their_links_only(open_campaign, researcher, member):
    campaign, colleague = open_campaign("links"), member("researcher")
    theirs, owners = (call(own, campaign, "join-links") for own in (signed_in(colleague.person), researcher))
    person = hire(campaign, theirs)
    researcher.post(f"/api/projects/{campaign.project_id}/members/{colleague.pk}/revoke/")
    assert [press(link)[1].status_code for link in (theirs, owners)] == [403, 302]
    assert person.draw()


def test_a_hired_account_is_given_nothing_more(open_campaign, researcher, member):
    campaign = open_campaign("links")
    person = hire(campaign, call(researcher, campaign, "join-links"))
    roles = researcher.patch(f"{person.api}/members/{person.membership.pk}/", {"roles": ["researcher"]})
    assert roles.status_code == 400
    edited = researcher.patch(f"{person.api}/campaigns/{campaign.pk}/", {"people": [member("annotator").pk]})
    assert edited.status_code == 200
    assert person.draw()
    assert researcher.delete(f"{person.api}/campaigns/{campaign.pk}/").status_code == 204
    assert not JoinLink.objects.exists()
    assert not Person.objects.get(pk=person.membership.person_id).projects()


def test_on_a_phone_only_the_button_takes_a_place(site, new_page, open_campaign, researcher, settings):
    settings.PUBLIC_URL = site
    link = call(researcher, open_campaign("judgments", quota=1), "join-links")["link"]
    page = new_page(viewport={"width": 390, "height": 780}, has_touch=True)
    page.goto(link)
    page.reload()
    assert JoinLink.objects.get().joined == 0
    page.get_by_role("button", name="Continue").tap()
    page.get_by_role("link", name="Start").wait_for()
    assert "#" not in page.url
    page.get_by_role("link", name="Start").tap()
    page.wait_for_selector("#stage .sentence")
    page.keyboard.press("1")
    code = page.get_by_text("Your completion code is").inner_text().split()[-1]
    page.goto(link)
    page.get_by_role("button", name="Continue").tap()
    assert page.get_by_label("Completion code").input_value() == code
    assert JoinLink.objects.get().joined == 1
