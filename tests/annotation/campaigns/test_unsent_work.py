"""Work that the server has not applied is sent when it can be, and is never shown as saved before that."""

import json

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.campaigns.models import Campaign, Task
from annotation.campaigns.trail import Revision
from tests.annotation.campaigns.people import Worker
from tests.annotation.campaigns.screens import at_item, press, saved, serious_faults
from workbench.projects.models import Credential, Membership

# Requests leave the page only after `release()`, as on a slow connection.
HOLD_REQUESTS = """() => {
    const send = window.fetch;
    const gate = new Promise((resolve) => (window.release = resolve));
    window.fetch = async (...request) => (await gate, send(...request));
}"""


def sign_in_again(page, person):
    page.context.clear_cookies()
    page.goto(f"/signin/#{Credential.issue(person, Credential.Kind.LINK).secret}")
    page.wait_for_url(lambda url: "/signin/" not in url)


def elsewhere(task):
    """The task's person, on another device."""
    return Worker(task.item.campaign, task.participant.user.memberships.get())


def kept_changes(page):
    return page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('outbox:'))")


def test_any_signed_in_page_sends_the_kept_work(open_campaign, work_page):
    page = work_page(open_campaign("judgments", size=1))
    Session.objects.all().delete()
    press(page, "2")
    expect(page.locator("#signed-out")).to_be_visible()
    sign_in_again(page, Task.objects.get().participant.user)
    expect(page.locator(".unsent")).to_contain_text("1 item has been sent")
    assert (Task.objects.counted().count(), kept_changes(page)) == (1, [])


def test_work_that_the_released_page_left_is_sent(open_campaign, work_page):
    campaign = open_campaign("errors", scheme="mqm")
    page, task = work_page(campaign), Task.objects.first()
    tag = {"side": "output", "start": 0, "end": 1, "category": "Other"}
    tags = [tag | {"severity": "Minor"}, tag | {"severity": "Major"}]
    answer = {"outputs": [{"clean": False, "tags": tags, "dismissed": []}] * 2}
    change = {"task": task.pk, "writer": "1-2-3-4", "sequence": 7, "revision": 0, "answer": answer}
    change |= {"state": "done", "flagged": False, "comment": "", "seconds": 3}
    key = f"outbox:{campaign.key.hex}:{task.participant.user_id}:False:{task.pk}:1-2-3-4"
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(change)])
    page.goto("/account/")
    expect(page.locator(".unsent")).to_contain_text("has been sent")
    assert [tag["severity"] for tag in Task.objects.counted().get().answer["outputs"][0]["tags"]] == ["Major"]


def test_another_persons_sign_in_neither_sends_nor_drops_kept_work(open_campaign, work_page, member):
    page = work_page(open_campaign("links"))
    other_tab = page.context.new_page()
    sign_in_again(other_tab, member("annotator").person)
    press(page, "s")
    expect(page.locator("#signed-out")).to_be_visible()
    sign_in_again(other_tab, Task.objects.first().participant.user)
    saved(page)
    assert len(Task.objects.first().answer["links"]) == 1


def test_a_save_that_a_closed_campaign_refused_stays_unsaved_until_it_reopens(open_campaign, work_page):
    page = work_page(open_campaign("links"))
    Campaign.objects.update(state="closed")
    press(page, "s Enter")
    expect(page.locator("#refusal")).to_contain_text("Not saved (item 1). This campaign is closed")
    press(page, "b")
    expect(page.locator("#state")).to_have_text("Not saved")
    page.goto("/account/")
    expect(page.locator(".unsent")).to_contain_text("sent again if the campaign reopens")
    assert serious_faults(page) == [] and not Task.objects.counted().exists()
    Campaign.objects.update(state="open")
    page.go_back()
    saved(page)
    expect(page.locator("#progress-text")).to_contain_text("1 done")
    assert len(Task.objects.counted().get().answer["links"]) == 1


def test_a_later_save_does_not_hide_an_earlier_refusal(open_campaign, work_page):
    page = work_page(open_campaign("links"))
    Campaign.objects.update(state="closed")
    press(page, "s Enter")
    expect(page.locator("#progress-text")).to_have_text("0 done, 5 left")  # drawn again, while closed
    expect(page.locator("#refusal")).to_be_visible()
    Campaign.objects.update(state="open")
    with page.expect_response(lambda reply: reply.request.method == "PUT" and reply.ok):
        press(page, "p")
    expect(page.locator("#saving")).to_have_text("Not saved")
    press(page, "Enter")
    saved(page)
    assert [task.answer["links"][0][2] for task in Task.objects.counted()] == [True, False]


def test_the_history_has_every_unsent_change_before_a_conflict_is_put(open_campaign, work_page):
    page, task = work_page(open_campaign("links")), Task.objects.first()
    elsewhere(task).save({"id": task.pk, "revision": 0}, {"links": [[5, 5, True]]})
    page.evaluate(HOLD_REQUESTS)
    press(page, "s s s")
    page.evaluate("release()")
    expect(page.locator("#conflict-mine li")).to_have_count(4)
    expect(page.locator("#conflict-theirs li")).to_have_count(2)
    assert serious_faults(page) == []
    page.get_by_role("button", name="Load the other").click()
    saved(page)
    expect(page.locator(".matrix .sure")).to_have_count(1)
    assert len(Revision.objects.filter(number=None).last().answer["links"]) == 3


@pytest.mark.parametrize(("kind", "keys", "state"), [("links", "p", "done"), ("errors", "p", "open")])
def test_keeping_a_stale_tab_reopens_an_item_only_if_it_must_and_says_so(
    open_campaign, work_page, kind, keys, state
):
    page, task = work_page(open_campaign(kind)), Task.objects.first()
    elsewhere(task).save({"id": task.pk, "revision": 0})
    press(page, keys)
    expect(page.locator("#conflict-theirs")).to_contain_text("Finished")
    expect(page.locator("#conflict-reopens")).to_be_visible(visible=state == "open")
    with page.expect_response(lambda reply: reply.request.method == "PUT" and reply.ok):
        page.get_by_role("button", name="Keep this tab").click()
    assert Task.objects.first().state == state


@pytest.mark.parametrize("network", ["offline", "slow"])
def test_back_never_fires_late(open_campaign, work_page, network):
    page = work_page(open_campaign("links"))
    press(page, "s Enter")
    saved(page)
    page.reload()
    at_item(page, 2)
    if network == "offline":
        page.context.set_offline(True)
        press(page, "b")
        expect(page.locator("#notice")).to_contain_text("not on this device")
        page.context.set_offline(False)
    else:
        page.evaluate(HOLD_REQUESTS)
        press(page, "b ArrowDown")
        with page.expect_response(lambda reply: reply.request.method == "GET"):
            page.evaluate("release()")
    press(page, "p")
    saved(page)
    at_item(page, 2)
    assert [len(task.answer["links"]) for task in Task.objects.all()[:2]] == [1, 1]


def test_a_task_that_is_gone_blocks_nothing(open_campaign, work_page):
    campaign = open_campaign("links")
    page = work_page(campaign)
    Task.objects.all().delete()  # as a restore does
    campaign.items.update(vacancies=1)
    press(page, "s")
    expect(page.locator("#refusal")).to_contain_text("no longer has this item")
    expect(page.locator("#signed-out")).to_be_hidden()
    page.reload()
    page.get_by_role("button", name="Dismiss").click()
    at_item(page, 1)
    press(page, "p Enter")
    saved(page)
    assert (Task.objects.counted().count(), kept_changes(page)) == (1, [])


def test_somebody_who_was_removed_is_told_so_on_every_page(open_campaign, work_page):
    page = work_page(open_campaign("judgments", size=1))
    Membership.objects.filter(person=Task.objects.get().participant.user).update(revoked=True)
    press(page, "2")
    expect(page.locator("#stage")).to_contain_text("no longer part of its project")
    page.goto("/account/")
    page.locator(".unsent").get_by_role("button", name="Dismiss").click()
    assert kept_changes(page) == []


def test_a_save_is_not_stored_for_systems_that_changed_sides(open_campaign, work_page):
    page, task = work_page(open_campaign("judgments")), Task.objects.first()
    left = page.locator(".output .sentence").first
    right_text = page.locator(".output .sentence").last.inner_text()
    Task.objects.filter(pk=task.pk).update(order=task.order[::-1])  # as if dealt again after a restore
    press(page, "1")
    expect(page.locator("#refusal")).to_contain_text("other text")
    press(page, "b")
    expect(left).to_have_text(right_text)
    assert not Revision.objects.exists()
    press(page, "z 3")
    saved(page)
    assert Task.objects.counted().get().answer["verdict"] == ("first", "second")[task.order[0]]
