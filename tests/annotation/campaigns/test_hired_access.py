"""What a hired account can reach, how a crowd joins, and what archives do to join links."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from rest_framework.test import APIClient

from annotation.campaigns.models import Campaign
from annotation.managing.forms import CampaignForm
from tests.annotation.campaigns.test_hired import call, hire, press, record_of
from tests.workbench.conftest import archives  # noqa: F401
from tests.workbench.test_access import ANYONE, AUDIENCE, address, admitted, routes
from tests.workbench.world import populate
from workbench.archives import rows
from workbench.projects.models import JoinLink, Membership, Person, Project

OPEN_TO_HIRED = {
    "/",
    "/account/",
    "/api/account/",
    "/api/projects/",
    "/api/tokens/",
    "/api/unsent-work/",
    "/api/projects/<project_id>/tasks/",
    "/api/projects/<project_id>/work/",
    "/projects/<project_id>/",
    "/projects/<project_id>/work/",
}


def test_a_hired_account_reaches_nothing_of_another_campaign(project, researcher, run_jobs):
    """The ids in the addresses are those of a campaign that is open to every annotator."""
    ids = populate(project, run_jobs)
    own = CampaignForm.filled({"kind": "links"}, project=project).submit()
    run_jobs()
    person = hire(own, call(researcher, own, "join-links"))
    assert person.draw()
    private = [route for route in routes() if AUDIENCE[route] != ANYONE]
    reached = {route: admitted(person.client, address(route, project, ids)) for route in private}
    assert {route for route, codes in reached.items() if codes} == OPEN_TO_HIRED
    assert [set(reached[route]) for route in ("/api/account/", "/api/tokens/")] == [{"get"}, {"get"}]
    for route in OPEN_TO_HIRED:
        text = person.client.get(address(route, project, ids), follow=True).text
        assert not [name for name in (project.name, own.name, f"/work/{ids['work']}/") if name in text], route
    assert [record["id"] for record in person.client.get(f"{person.api}/work/").json()["results"]] == [own.pk]


def test_a_crowd_takes_exactly_the_places(transactional_db, open_campaign, researcher):
    link = call(researcher, open_campaign("links"), "join-links", places=5)
    browsers = [APIClient() for _ in range(16)]
    for number, browser in enumerate(browsers):
        browser.cookies["workbench_visitor"] = str(number // 2)  # everybody presses twice

    def visit(browser):
        try:
            return press(link, browser)[1].status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(browsers)) as crowd:
        assert sorted(crowd.map(visit, browsers)) == [302] * 10 + [403] * 6
    assert Membership.objects.exclude(confined_to=None).count() == JoinLink.objects.get().joined == 5


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("archives")
def test_archives_keep_hired_people_confined_and_reopen_no_link(
    open_campaign, researcher, project, command, tmp_path, settings
):
    campaign = open_campaign("links", quota=1)
    revoked, used = (call(researcher, campaign, "join-links", places=2) for _ in range(2))
    person = hire(campaign, used)
    person.finish_all()
    code = record_of(person)["completion_code"]
    command("backup", tmp_path / "all.zip")
    researcher.post(f"{person.api}/join-links/{revoked['id']}/revoke/")
    press(used)
    assert command("restore", tmp_path / "all.zip", "--replace")[0] == 0
    assert [link.state for link in JoinLink.objects.all()] == ["revoked", "full"]
    person.client.post("/signout/")
    press(used, person.client)
    assert record_of(person)["completion_code"] == code

    command("export_project", project.pk, tmp_path / "one.zip")
    rows.empty_database()
    settings.DATA_DIR = tmp_path / "elsewhere"
    settings.DATA_DIR.mkdir()
    assert command("import_project", tmp_path / "one.zip")[0] == 0
    assert not JoinLink.objects.exists()
    moved = Campaign.objects.get()
    assert Project.objects.get().memberships.get(confined_to=moved.key).needs_link
    researcher.force_login(Person.owner())
    assert call(researcher, moved, "codes", codes=code)["codes"][0]["person"]["done"] == 1
