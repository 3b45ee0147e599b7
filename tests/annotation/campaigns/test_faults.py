"""Nothing is lost: a dropped network, a lost reply, an ended sign-in, two tabs and a killed server."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.campaigns.models import Task
from annotation.campaigns.trail import Revision
from tests.annotation.campaigns.people import KINDS, SYSTEMS, Worker, numbered_pairs, spoil
from tests.annotation.campaigns.screens import at_item, press, saved
from workbench.projects.models import Credential

ONE_ITEM = {"links": "s p Enter", "judgments": "2", "errors": "p Space 0 Enter"}
# Until the next load. Playwright's routes would race with the page's retries when switched on or off.
LOSE_REPLIES = """() => {
    const send = window.fetch;
    window.fetch = async (...request) => {
        await send(...request);
        throw new TypeError("The reply was lost");
    };
}"""


def kept(page):
    expect(page.locator("#saving")).to_have_text("Kept on this device")


@pytest.mark.parametrize("kind", KINDS)
def test_work_goes_on_without_a_network_and_survives_closing_the_tab(open_campaign, work_page, kind):
    page = work_page(open_campaign(kind))
    context, url = page.context, page.url
    context.set_offline(True)
    press(page, ONE_ITEM[kind])
    at_item(page, 2)
    press(page, ONE_ITEM[kind])
    kept(page)
    page.close()
    assert not Revision.objects.exists()
    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    at_item(page, 3)
    assert Task.objects.counted().count() == 2


def test_a_change_whose_reply_was_lost_is_stored_once(open_campaign, work_page):
    page = work_page(open_campaign("links"))
    page.evaluate(LOSE_REPLIES)
    press(page, "s")
    kept(page)
    page.reload()
    expect(page.locator(".matrix .sure")).to_have_count(1)
    saved(page)
    assert Revision.objects.count() == 1


def test_changes_wait_for_a_new_sign_in(open_campaign, work_page):
    page = work_page(open_campaign("links"))
    Session.objects.all().delete()
    press(page, "s s")
    expect(page.locator("#signed-out")).to_be_visible()
    link = Credential.issue(Task.objects.first().participant.user, Credential.Kind.LINK)
    page.context.new_page().goto(f"/signin/#{link.secret}")
    saved(page)
    assert len(Task.objects.first().answer["links"]) == 2


@pytest.mark.parametrize(("choice", "sure"), [("Keep this tab", False), ("Load the other", True)])
def test_two_tabs_get_a_conflict_and_the_history_keeps_both(open_campaign, work_page, choice, sure):
    first = work_page(open_campaign("links"))
    second = first.context.new_page()
    second.goto(first.url)
    at_item(second, 1)
    press(first, "s")
    saved(first)
    press(second, "p")
    second.get_by_role("button", name=choice).click()
    saved(second)
    expect(second.locator(".matrix .sure")).to_have_count(int(sure))
    assert Task.objects.first().answer["links"] == [[0, 0, sure, "manual"]]
    assert {revision.answer["links"][0][2] for revision in Revision.objects.all()} == {True, False}


def test_an_item_that_was_reopened_elsewhere_comes_back(open_campaign, work_page):
    first = work_page(open_campaign("judgments", size=1))
    press(first, "2")
    expect(first.locator("#stage")).to_contain_text("Nothing is left")
    task = Task.objects.get()
    elsewhere = Worker(task.item.campaign, task.participant.user.memberships.get())
    elsewhere.save({"id": task.pk, "revision": task.revision}, {"verdict": "left"}, state="open")
    at_item(first, 1)
    expect(first.get_by_role("button", name="Left is better")).to_have_attribute("aria-pressed", "true")


def test_nothing_is_lost_when_the_server_is_killed_in_mid_task(server, new_page):
    home = new_page(base_url=server.url)
    home.goto(server.start("--no-demo"))
    home.wait_for_url(lambda url: "/signin/" not in url)
    project, campaigns = _make_campaigns(home)
    pages = {kind: home.context.new_page() for kind in KINDS}
    for kind, page in pages.items():
        page.goto(f"/projects/{project}/work/{campaigns[kind]}/")
        expect(page.locator("#place")).to_have_text("Item 1")
    for kind, page in pages.items():
        press(page, ONE_ITEM[kind])
    server.kill()
    for kind, page in pages.items():
        press(page, ONE_ITEM[kind])
        kept(page)
    server.start("--no-demo")
    for page in pages.values():
        at_item(page, 3)
        expect(page.locator("#progress-text")).to_have_text("2 done, 4 left")
        saved(page)
    tasks = home.request.get(f"/api/projects/{project}/campaigns/{campaigns['links']}/tasks/").json()[
        "results"
    ]
    assert [len(task["answer"]["links"]) for task in tasks[:2]] == [2, 2]


def _make_campaigns(page):
    """A project with one campaign of each kind, made through the API."""
    token = next(cookie["value"] for cookie in page.context.cookies() if "csrf" in cookie["name"])

    def post(path, **body):
        reply = page.request.post(f"/api/projects/{path}", headers={"X-CSRFToken": token}, **body)
        assert reply.ok, reply.text()
        return reply.json()["id"]

    def file(lines):
        return {"name": "text", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}

    source, target = numbered_pairs(6)
    project = post("", data={"name": "Trial", "source_language": "es", "target_language": "en"})
    text = {"source": file(source), "target": file(target), "text_form": "tokenized", "purpose": "evaluation"}
    corpus = post(f"{project}/corpora/", multipart=text)
    uploads = [{"test_set": corpus, "name": name, "file": file(spoil(target, name))} for name in SYSTEMS[:2]]
    outputs = [post(f"{project}/outputs/upload/", multipart=values) for values in uploads]
    inputs = {"corpus": corpus, "outputs": outputs}
    return project, {kind: post(f"{project}/campaigns/", data={"kind": kind, **inputs}) for kind in KINDS}
