"""Each task in a real browser: by keyboard alone, by pointer alone, and under axe-core."""

import pytest
from playwright.sync_api import expect

from annotation.campaigns.models import Campaign, Task
from tests.annotation.campaigns.people import KINDS, row_of
from tests.annotation.campaigns.screens import at_item, cell_centre, press, saved, serious_faults


def first_task(page):
    saved(page)
    return Task.objects.first()


def links_of(task):
    return " ".join(
        f"{source}{'-' if sure else '?'}{target}" for source, target, sure, _ in task.answer["links"]
    )


def test_links_by_keyboard(open_campaign, work_page):
    page = work_page(open_campaign("links", size=2))
    press(page, "s Shift+ArrowDown Shift+ArrowRight p Space Space x t Space Space Space s z z y")
    expect(page.locator(".lines :is(.sure, .possible)")).to_have_count(5)
    expect(page.locator(".matrix :is(.sure, .possible)")).to_have_count(5)
    press(page, "f c o d d Enter Enter")
    at_item(page, 2)
    task = first_task(page)
    assert links_of(task) == "0-0 1?1 1?2 2?1 2?2"
    assert (task.answer["null_source"], task.answer["null_target"]) == ([3], [3])
    assert (task.state, task.flagged, task.comment) == ("done", True, "odd")
    press(page, "k")
    expect(page.locator("#stage")).to_contain_text("Nothing is left")
    press(page, "b")
    expect(page.locator("#state")).to_have_text("Skipped")
    press(page, "b")
    expect(page.locator("#comment")).to_have_value("odd")


def test_links_by_mouse(open_campaign, work_page):
    page = work_page(open_campaign("links"))
    for cell in ((0, 0), (1, 1), (1, 1), (2, -1)):
        page.mouse.click(*cell_centre(page, *cell))
    page.mouse.move(*cell_centre(page, 3, 3))
    page.mouse.down()
    page.mouse.move(*cell_centre(page, 4, 4))
    page.mouse.up()
    page.locator(".pair .sentence").first.locator(".word").nth(5).click()
    page.locator(".beside [data-index='6']").click()
    page.get_by_role("button", name="Done").click()
    task = first_task(page)
    assert (links_of(task), task.answer["null_source"]) == ("0-0 1?1 3-3 3-4 4-3 4-4 5-6", [2])


def test_a_finger_taps_a_cell_scrolls_by_swiping_and_drags_after_resting(open_campaign, work_page):
    page = work_page(open_campaign("links"), has_touch=True, viewport={"width": 820, "height": 1180})
    page.touchscreen.tap(*cell_centre(page, 0, 0))
    browser = page.context.new_cdp_session(page)
    for start, end, rest in (((1, 1), (3, 3), 0), ((5, 5), (5, 6), 0.5)):
        for kind, cells, time in (
            ("touchStart", [start], 0),
            ("touchMove", [end], rest),
            ("touchEnd", [], rest),
        ):
            points = [dict(zip("xy", cell_centre(page, *cell), strict=True)) for cell in cells]
            clock = page.evaluate("performance.timeOrigin") / 1000 + 100 + 10 * rest + time
            browser.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": clock}
            )
    expect(page.locator(".matrix .sure")).to_have_count(3)
    assert links_of(first_task(page)) == "0-0 5-5 5-6"


def test_a_right_to_left_target_mirrors_the_matrix_and_the_arrows(open_campaign, make_corpus, work_page):
    corpus = make_corpus(["the <b> house"], ["הבית 😀 הגדול"])
    page = work_page(open_campaign("links", corpus=corpus.pk))
    expect(page.locator(".pair .sentence[dir=rtl] bdi")).to_have_text(["הבית", "😀", "הגדול"])
    press(page, "ArrowLeft ArrowLeft Space")
    head = page.locator(".heads [data-index='0']").bounding_box()
    page.mouse.click(head["x"] + head["width"] / 2, cell_centre(page, 1, 0)[1])
    assert links_of(first_task(page)) == "0-2 1-0"


def test_suggestions_count_only_once_accepted(open_campaign, work_page):
    campaign = open_campaign("links")
    campaign.items.update(suggestion=[[0, 0], [1, 2], [2, 1], [3, 3]])
    page = work_page(campaign)
    press(page, "p Delete Enter")
    expect(page.locator("#notice")).to_contain_text("Undecided suggestions: 2")
    assert links_of(first_task(page)) == "0?0"
    press(page, "Enter")
    assert links_of(first_task(page)) == "0?0 2-1 3-3"


def test_judgments_by_keyboard(open_campaign, work_page):
    page = work_page(open_campaign("judgments", size=3))
    expect(page.locator(".differs")).to_have_count(2)
    for number, keys in ((2, "ArrowLeft"), (1, "z"), (2, "ArrowRight"), (3, "2")):
        press(page, keys)
        at_item(page, number)
    press(page, "1")
    expect(page.locator("#progress-text")).to_have_text("3 done, 0 left")
    saved(page)
    sides = [
        {"first": task.rearranged, "second": not task.rearranged}.get(task.answer["verdict"])
        for task in Task.objects.all()
    ]
    assert sides == [True, None, False]  # whether the right one won


def test_a_held_key_gives_one_verdict(open_campaign, work_page):
    page = work_page(open_campaign("judgments"))
    for _ in range(4):
        page.keyboard.down("ArrowLeft")
    saved(page)
    assert Task.objects.counted().count() == 1


def test_a_double_click_answers_no_unseen_item(open_campaign, work_page):
    page = work_page(open_campaign("judgments"))
    for number, name in enumerate(("Left is better", "Skip"), 1):
        expect(page.locator("#progress-text")).to_contain_text(f"{number - 1} done")
        page.get_by_role("button", name=name).dblclick()
        at_item(page, number + 1)
    saved(page)
    assert list(Task.objects.exclude(state="open").values_list("state", flat=True)) == ["done", "skipped"]


def test_practice_shows_its_feedback_before_moving_on(open_campaign, work_page):
    page = work_page(open_campaign("judgments", practice=1))
    press(page, "2")
    expect(page.locator("#feedback")).to_contain_text("Not quite")
    assert serious_faults(page) == []
    press(page, "Enter")
    at_item(page, 2)


def test_adjudicating_links_by_keyboard(open_campaign, worker, visit, owner):
    campaign = open_campaign("links", size=1, people_per_item=2)
    worker(campaign).finish_all(
        lambda task: {"links": [[0, 0, True], [1, 1, True], [row_of(task) + 2, 2, True]]}
    )
    worker(campaign).finish_all(lambda task: {"links": [[0, 0, True]]})
    page = visit(owner, f"{campaign.get_absolute_url()}adjudicate/")
    expect(page.locator(".disputes tbody tr")).to_have_count(2)
    assert serious_faults(page) == []
    press(page, "p x Enter")
    expect(page.locator("#stage")).to_contain_text("No disputed item")
    assert links_of(Task.objects.get(purpose="adjudication", state="done")) == "0-0 1?1"


@pytest.mark.parametrize("kind", KINDS)
def test_axe_finds_no_serious_fault_in_the_work_page(open_campaign, work_page, kind):
    page = work_page(open_campaign(kind))
    press(page, {"links": "s p x", "judgments": "f", "errors": "p ArrowRight i"}[kind])
    assert serious_faults(page) == []
    page.emulate_media(color_scheme="dark")
    assert serious_faults(page) == []
    press(page, "Escape ?")
    expect(page.get_by_role("dialog")).to_contain_text("Undo and redo")
    assert serious_faults(page) == []


def test_a_researcher_opens_a_campaign_in_pages_without_serious_faults(
    project, corpus, owner, visit, run_jobs
):
    page = visit(owner, f"/projects/{project.pk}/campaigns/new/")
    expect(page.get_by_label("Scheme")).to_be_hidden()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Open campaign").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Word links on train")
    run_jobs()
    page.get_by_role("link", name="Work on it").click()
    at_item(page, 1)
    press(page, "s Enter")
    task = first_task(page)
    campaign = task.item.campaign_id
    for path in ("work/", f"work/{campaign}/items/", f"tasks/{task.pk}/", f"campaigns/{campaign}/"):
        page.goto(f"/projects/{project.pk}/{path}")
        assert serious_faults(page) == [], path


def test_the_overview_leads_to_each_way_of_judging_and_its_form_needs_only_the_outputs(
    project, owner, visit, raw_outputs
):
    raw_outputs(["s"], one=["a"], two=["b"])
    page = visit(owner)
    for way, scheme in (("score them", "ESA"), ("tag their errors", "MQM"), ("compare them in pairs", None)):
        page.goto(project.get_absolute_url())
        page.locator(".next-steps").evaluate("steps => steps.open = true")
        page.get_by_role("link", name=way).click()
        for output in ("one, on", "two, on"):
            page.get_by_label(output).check()
        page.get_by_role("button", name="Open campaign").click()
        expect(page.get_by_role("heading", name="Set-up")).to_be_visible()
        opened = Campaign.objects.latest("pk")
        assert (opened.scheme["name"] if opened.scheme else None) == scheme
