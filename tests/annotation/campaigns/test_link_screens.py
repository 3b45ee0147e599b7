"""Proposing corrections, meeting them in an open tab, and linking on a tablet."""

import pytest
from playwright.sync_api import expect

from annotation.campaigns.models import Task
from tests.annotation.campaigns.correcting import SOURCE, SPLIT, TARGET, Reviewer, links
from tests.annotation.campaigns.screens import at_item, press, saved, serious_faults

TABLET = {"viewport": {"width": 820, "height": 1100}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def campaign(transactional_db, open_campaign, make_corpus):
    return open_campaign("links", corpus=make_corpus(SOURCE, TARGET).pk)


def word(page, side, index):
    return page.locator(".pair .sentence").nth(side).locator(".word").nth(index)


def test_a_split_goes_from_the_editor_through_the_queue_and_back(campaign, work_page, visit, owner):
    page = work_page(campaign)
    word(page, 1, 2).click()
    expect(page.locator("#notice")).to_contain_text("Choose a source word first")
    for side, index in ((0, 2), (1, 2), (0, 1)):
        word(page, side, index).click()
    press(page, "e Enter")
    expect(page.locator("dialog[open]")).to_contain_text("Change the word first")
    assert not serious_faults(page)
    page.get_by_label("Should be").fill("' General")
    press(page, "Enter")
    expect(page.locator(".proposals")).to_contain_text("' General")
    press(page, "Enter")
    at_item(page, 2)
    saved(page)
    answer = Task.objects.first().answer
    assert (links(answer), answer["proposals"]) == ([[2, 2, True]], [SPLIT])

    queue = visit(owner, f"/projects/{campaign.project_id}/campaigns/{campaign.pk}/queue/")
    assert not serious_faults(queue)
    queue.get_by_role("button", name="Accept").click()
    expect(queue.locator(".empty")).to_contain_text("Nothing waits")
    page.reload()
    at_item(page, 1)
    expect(page.locator("#notices")).to_contain_text("The text was corrected")
    expect(page.locator(".pair .corrected")).to_have_text(SPLIT["words"])
    expect(page.locator(".pair .linked")).to_have_text(["rules", "noteikumus"])
    press(page, "Enter")
    at_item(page, 2)
    saved(page)
    assert not Task.objects.filter(look_again=True).exists()


def test_links_made_offline_on_the_old_words_arrive_on_the_same_words(campaign, work_page, member):
    page = work_page(campaign)
    page.context.set_offline(True)
    for side, index in ((0, 2), (1, 2), (0, 3), (1, 3)):
        word(page, side, index).click()
    expect(page.locator("#saving")).to_have_text("Kept on this device")
    Reviewer(campaign, member("researcher")).correct()
    page.context.set_offline(False)
    expect(page.locator(".pair .corrected")).to_have_text(SPLIT["words"])
    expect(page.locator(".pair .linked")).to_have_text(["rules", "now", "noteikumus", "tagad"])
    expect(page.locator("[data-action=undo]")).to_be_disabled()  # its steps counted the old tokens
    for side in (0, 1):
        word(page, side, 0).click()
    saved(page)
    assert links(Task.objects.first().answer) == [[0, 0, True], [3, 2, True], [4, 3, True]]


def test_a_researcher_joins_words_and_edits_the_links_from_the_pairs_page(campaign, visit, owner):
    item = campaign.items.get(line=1)
    page = visit(owner, f"/projects/{campaign.project_id}/items/{item.pk}/")
    page.get_by_role("link", name="data", exact=True).click()
    page.get_by_role("link", name="Join with the next word").click()
    expect(page.get_by_label("The right words")).to_have_value("database")
    page.get_by_role("button", name="Correct for everybody").click()
    page.get_by_role("button", name="Edit the links").click()
    word(page, 0, 1).click()
    word(page, 1, 0).click()
    press(page, "Enter")
    expect(page.locator(".rest")).to_contain_text("No disputed item")
    task = Task.objects.get(final=True)
    assert (task.state, links(task.answer), task.item.source.words) == (
        "done",
        [[1, 0, True]],
        ["a", "database"],
    )


def test_on_a_tablet_a_long_pair_stays_in_view_and_one_tap_decides(
    transactional_db, open_campaign, make_corpus, work_page
):
    source, target = (" ".join(f"{stem}{n}" for n in range(1000)) for stem in ("w", "v"))
    long_word = "Lauksaimniecībaskooperatīvāsabiedrība"
    campaign = open_campaign("links", corpus=make_corpus([source], [target.replace("v0", long_word)]).pk)
    campaign.items.update(suggestion=[[0, 0], [500, 400], [999, 999]])
    page = work_page(campaign, **TABLET)
    fits = "ws => ws.every(w => w.scrollWidth <= w.clientWidth + 1 && w.scrollHeight <= w.clientHeight + 2)"
    assert page.locator(".board .word[data-index='0']").evaluate_all(fits)
    for name, cell in (("Turn down", (500, 400)), ("Next suggestion", (999, 999))):
        page.get_by_role("button", name=name).tap()
        for side, index in enumerate(cell):
            expect(word(page, side, index)).to_be_in_viewport()
    expect(page.locator("[data-action=finish]")).to_be_in_viewport()
    saved(page)
    assert (Task.objects.get().answer["dismissed"], Task.objects.get().answer["links"]) == ([[0, 0]], [])


def test_a_long_adjudication_keeps_its_words_names_and_buttons_in_view(
    transactional_db, open_campaign, make_corpus, worker, visit, owner
):
    source, target = (" ".join(f"{stem}{n}" for n in range(300)) for stem in ("w", "v"))
    campaign = open_campaign("links", corpus=make_corpus([source], [target]).pk, people_per_item=3)
    for answer in ({}, {}, {"links": [[n, n, True] for n in range(0, 300, 8)]}):
        worker(campaign).finish_all(lambda task, answer=answer: answer)
    page = visit(owner, f"/projects/{campaign.project_id}/campaigns/{campaign.pk}/adjudicate/", **TABLET)
    last = page.locator(".disputes tbody tr").last
    last.get_by_role("button", name="No link").tap()
    for part in (
        word(page, 0, 296),
        word(page, 1, 296),
        page.locator(".disputes th").nth(2),
        last.locator(".choices"),
    ):
        expect(part).to_be_in_viewport(ratio=0.9)
    saved(page)
    assert Task.objects.get(purpose="adjudication").answer["dismissed"] == [[296, 296]]
