from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from tests.web import signed_in
from workbench.projects.models import Credential


@pytest.fixture
def members(project):
    return f"/api/projects/{project.pk}/members/"


def open_link(link, client=None, **values):
    client = client or APIClient()
    client.post("/signin/", {"link": link, **values})
    return client


def name_of(client):
    return client.get("/api/account/").json().get("name")


def invite(client, members, roles=("judge",), **values):
    return client.post(members, {"roles": roles, **(values or {"name": "Judge A"})}, format="json").json()


def second_project(researcher):
    values = {"name": "Second", "source_language": "zh", "target_language": "en"}
    return researcher.post("/api/projects/", values).json()["id"]


def test_a_link_signs_its_person_in_more_than_once(researcher, members):
    link = invite(researcher, members)["link"]
    assert [name_of(open_link(link)) for _ in range(2)] == ["Judge A", "Judge A"]


def test_an_expired_link_is_refused(researcher, members):
    link = invite(researcher, members)["link"]
    Credential.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert name_of(open_link(link)) is None


def test_someone_elses_link_asks_before_switching_accounts(researcher, members):
    link = invite(researcher, members)["link"]
    assert name_of(open_link(link, researcher)) == "Owner"
    assert name_of(open_link(link, researcher, switch="")) == "Judge A"


def test_reissuing_keeps_the_account_and_ends_the_old_link_and_session(researcher, members):
    old = invite(researcher, members)
    session = open_link(old["link"])
    new = researcher.post(f"{members}{old['member']['id']}/reissue/").json()
    assert new["member"]["person"] == old["member"]["person"]
    assert [name_of(session), name_of(open_link(old["link"])), name_of(open_link(new["link"]))] == [
        None,
        None,
        "Judge A",
    ]


def test_revoking_ends_links_sessions_and_tokens(researcher, members):
    invitation = invite(researcher, members)
    session = open_link(invitation["link"])
    program = APIClient(HTTP_AUTHORIZATION=f"Bearer {session.post('/api/tokens/').json()['secret']}")
    assert name_of(program) == "Judge A"
    researcher.post(f"{members}{invitation['member']['id']}/revoke/")
    assert [name_of(session), name_of(program), name_of(open_link(invitation["link"]))] == [None] * 3


def test_a_researcher_gets_no_link_into_other_projects(researcher, members, member, project):
    colleague = signed_in(member("researcher").person)
    judge = invite(colleague, members)
    invite(
        researcher, f"/api/projects/{second_project(researcher)}/members/", account=judge["member"]["person"]
    )
    assert name_of(open_link(judge["link"])) is None
    for membership in (judge["member"]["id"], project.memberships.get(person__is_owner=True).pk):
        assert colleague.post(f"{members}{membership}/reissue/").status_code == 400


def test_people_see_only_their_projects(researcher, member, project):
    other = second_project(researcher)
    judge = signed_in(member("judge").person)
    assert [row["id"] for row in judge.get("/api/projects/").json()["results"]] == [project.pk]
    assert judge.get(f"/projects/{other}/").status_code == 404
    assert judge.post("/api/projects/", {}).status_code == 403


def test_the_page_says_when_links_work_only_here(researcher, project, settings):
    page = f"/projects/{project.pk}/people/"
    assert "Only this computer can connect" in researcher.get(page).text
    settings.PUBLIC_URL = "http://lab.example.org:8000"
    text = researcher.post(page, {"name": "Judge B", "roles": ["judge", "annotator"]}, follow=True).text
    assert "http://lab.example.org:8000/signin/#" in text
    assert "Only this computer" not in text


def test_signing_in_leads_to_no_other_site(owner):
    link = Credential.issue(owner, Credential.Kind.LINK).link
    assert APIClient().post("/signin/?next=//example.org/", {"link": link}).url == "/"


def test_guessing_links_is_throttled(owner):
    codes = [APIClient().post("/signin/", {"link": "guess"}).status_code for _ in range(31)]
    assert codes == [403] * 30 + [429]


def test_only_the_owner_deletes_a_project_and_its_files_go(
    project, corpus, researcher, member, django_capture_on_commit_callbacks
):
    url = f"/api/projects/{project.pk}/"
    assert signed_in(member("researcher").person).delete(url).status_code == 403
    with django_capture_on_commit_callbacks(execute=True):
        assert researcher.delete(url).status_code == 204
    assert not corpus.folder.exists()


@pytest.mark.parametrize("ending", ["revoked", "demoted"])
def test_a_former_researcher_keeps_no_way_in_through_links_they_issued(ending, researcher, members):
    rogue = invite(researcher, members, ["researcher"], name="Rogue")
    bystander = invite(researcher, members, name="Bystander")
    puppet = invite(open_link(rogue["link"]), members, ["researcher"], name="Puppet")
    second = invite(session := open_link(puppet["link"]), members, ["researcher"], name="Second")
    program = APIClient(HTTP_AUTHORIZATION=f"Bearer {session.post('/api/tokens/').json()['secret']}")
    second_session = open_link(second["link"])
    if ending == "revoked":
        researcher.post(f"{members}{rogue['member']['id']}/revoke/")
    else:
        researcher.patch(f"{members}{rogue['member']['id']}/", {"roles": ["judge"]}, format="json")
    ways_in = [session, program, second_session, open_link(puppet["link"]), open_link(second["link"])]
    assert [name_of(way) for way in ways_in] == [None] * 5
    assert name_of(open_link(bystander["link"])) == "Bystander"
    listed = researcher.get(members).json()["results"]
    assert [row["name"] for row in listed if row["needs_link"]] == ["Puppet", "Second"]


def test_a_link_stays_exposed_although_its_issuer_got_a_new_one(researcher, members):
    rogue = invite(researcher, members, ["researcher"], name="Rogue")
    puppet = invite(open_link(rogue["link"]), members, ["researcher"], name="Puppet")
    second = invite(open_link(puppet["link"]), members, name="Second")
    renewed = researcher.post(f"{members}{puppet['member']['id']}/reissue/").json()
    researcher.post(f"{members}{rogue['member']['id']}/revoke/")
    assert [name_of(open_link(own["link"])) for own in (renewed, second)] == ["Puppet", None]


@pytest.mark.parametrize("name", ["Owner", " owner", "Ｏwn\u200ber", "JUDGE  a", "Head", "\u200b"])
def test_nobody_takes_the_name_of_the_owner_or_a_colleague(name, researcher, members, member):
    invite(researcher, members)
    assert researcher.patch("/api/account/", {"name": "Head"}).status_code == 200
    assert signed_in(member("judge").person).patch("/api/account/", {"name": name}).status_code == 400
    assert "link" not in invite(researcher, members, name=name)


def test_a_reload_shows_the_new_link_again_to_its_maker_alone(researcher, project, member):
    page = f"/projects/{project.pk}/people/"
    shown = researcher.post(f"{page}{member('judge').pk}/reissue/").url
    link = researcher.get(shown).context["invitation"].link
    assert link in researcher.get(shown).text and link in researcher.get(page).text
    assert name_of(open_link(link)).startswith("judge")
    assert link not in signed_in(member("researcher").person).get(shown).text
