"""Whole documents in a real browser: by keyboard alone, by touch alone, and at three widths."""

import pytest
from playwright.sync_api import expect

from annotation.campaigns.models import Task
from tests.annotation.campaigns.people import numbered_pairs, spoil, tag
from tests.annotation.campaigns.screens import at_item, choose, press, saved, serious_faults, word

PHONE = {"has_touch": True, "is_mobile": True, "viewport": {"width": 390, "height": 780}}
# A score and tags for each of three segments, whichever way they are given.
JUDGED = [
    (60, [("output", 1, 2, "Major")]),
    (100, []),
    (30, [("output", 0, 1, "Minor"), ("missing", 0, 0, "Major")]),
]


def by_keyboard(page, segment):
    keys = ["ArrowRight ArrowRight 2 Enter 6 0", "1 0 0", "ArrowRight . 1 End 2 Enter 3 0"]
    press(page, f"{keys[segment]} Enter")


def by_touch(page, segment):
    def tap(*names):
        for name in names:
            page.get_by_role("button", name=name, exact=name.islower()).last.tap()

    active = page.locator(".segment[aria-current=true]")
    if segment == 0:
        page.touchscreen.tap(*word(page, 0, 1))
        tap("Major")
    if segment == 2:
        page.touchscreen.tap(*word(page, 0, 0))
        tap("Letters", "g", "Minor")
        active.get_by_role("button", name="[MISSING]").tap()
        page.locator(".tagbar").get_by_role("button", name="Major").tap()
    active.get_by_role("slider").scroll_into_view_if_needed()
    rail = active.locator(".rail").bounding_box()
    page.touchscreen.tap(rail["x"] + rail["width"] * JUDGED[segment][0] / 100, rail["y"])
    tap("Done")


@pytest.mark.parametrize(("judge", "device"), [(by_keyboard, {}), (by_touch, PHONE)], ids=["keys", "touch"])
def test_an_esa_document_survives_a_dropped_connection_and_a_killed_server(server, new_page, judge, device):
    page = new_page(base_url=server.url, **device)
    page.goto(server.start("--no-demo"))
    page.wait_for_url(lambda url: "/signin/" not in url)
    project, campaign = _make_campaign(page)
    page.goto(f"/projects/{project}/work/{campaign}/")
    expect(page.locator(".segment")).to_have_count(3)
    page.context.set_offline(True)
    judge(page, 0)
    expect(page.locator("#saving")).to_have_text("Kept on this device")
    page.context.set_offline(False)
    judge(page, 1)
    server.kill()
    judge(page, 2)
    expect(page.locator("#saving")).to_have_text("Kept on this device")
    server.start("--no-demo")
    saved(page)
    expect(page.locator("#progress-text")).to_have_text("3 done, 3 left")
    tasks = page.request.get(f"/api/projects/{project}/tasks/").json()["results"][:3]
    sheets = [task["answer"]["outputs"][0] for task in tasks if task["state"] == "done"]
    fields = ("side", "start", "end", "severity")
    assert [(own["score"], [tuple(map(tag.get, fields)) for tag in own["tags"]]) for own in sheets] == JUDGED
    assert (sheets[2]["tags"][0]["start_char"], sheets[2]["tags"][0]["end_char"]) == (0, 1)


def _make_campaign(page):
    """An ESA campaign on two documents, made through the API."""
    token = next(cookie["value"] for cookie in page.context.cookies() if "csrf" in cookie["name"])

    def post(path, **body):
        reply = page.request.post(f"/api/projects/{path}", headers={"X-CSRFToken": token}, **body)
        assert reply.ok, reply.text()
        return reply.json()["id"]

    def file(lines):
        return {"name": "text", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}

    source, target = numbered_pairs(6)
    project = post("", data={"name": "Trial", "source_language": "es", "target_language": "en"})
    text = {
        "source": file(source),
        "target": file(target),
        "documents": file("aaabbb"),
        "purpose": "evaluation",
    }
    corpus = post(f"{project}/corpora/", multipart=text)
    upload = {"test_set": corpus, "name": "one", "file": file(spoil(target, "secret-alpha"))}
    output = post(f"{project}/outputs/upload/", multipart=upload)
    return project, post(
        f"{project}/campaigns/", data={"kind": "errors", "scheme": "esa", "outputs": [output]}
    )


def test_scores_stay_with_their_systems_and_a_segment_is_finished_by_leaving_it(open_documents, work_page):
    page = work_page(open_documents("errors", systems=4, scheme="da", side_by_side=4))
    press(page, "1 0 Enter 2 0 Enter 3 0 Enter 9 Backspace 4 0 ArrowRight")
    page.locator(".segment").nth(2).get_by_role("slider").first.click()
    at_item(page, 3)
    saved(page)
    task = Task.objects.counted().get()
    assert [sheet["score"] for sheet in task.as_seen(task.answer["outputs"])] == [10, 20, 30, 41]
    choose(page, "Done")
    expect(page.locator("#notice")).to_have_text("Translation B: give it a score.")
    page.reload()
    at_item(page, 2)
    expect(page.locator(".segment .state")).to_have_text(["✓ Finished", "", ""])


def test_looking_at_a_dispute_does_not_decide_it(open_documents, worker, visit, owner):
    campaign = open_documents("errors", systems=1, scheme="esa", size=3, people_per_item=2)
    marked = {"tags": [tag(0, 1, "", severity="Major")], "score": 40}
    worker(campaign).finish_all(lambda task: {"outputs": [marked]})
    worker(campaign).finish_all(lambda task: {"outputs": [{"score": 80}]})
    page = visit(owner, f"{campaign.get_absolute_url()}adjudicate/")
    at_item(page, 1)
    press(page, "n d a n")
    at_item(page, 3)
    saved(page)
    (decided,) = Task.objects.filter(purpose="adjudication", state="done")
    assert (decided.item.line, decided.answer["outputs"][0]["score"]) == (1, 60)
    assert len(decided.answer["outputs"][0]["tags"]) == 1


def test_the_rest_of_a_document_can_be_skipped(open_documents, work_page):
    page = work_page(open_documents("errors", systems=1, scheme="da"))
    press(page, "7")
    choose(page, "Skip the rest")
    at_item(page, 4)
    assert list(Task.objects.values_list("state", flat=True))[:3] == ["done", "skipped", "skipped"]


def test_each_segment_comes_wholly_into_view_in_its_turn(open_documents, work_page):
    page = work_page(open_documents("errors", scheme="mqm"), viewport={"width": 1240, "height": 660})
    for number in (2, 3):
        press(page, "a m Enter Space a m Enter Enter")
        at_item(page, number)
        page.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
        segment, stage, dock = (
            page.locator(part).bounding_box() for part in (".segment[aria-current=true]", "#stage", ".dock")
        )
        assert stage["y"] <= segment["y"] <= dock["y"] - segment["height"] + 1


def test_a_pairwise_judge_sees_the_document_and_can_go_back_into_it(open_documents, work_page):
    page = work_page(open_documents("judgments", lines="2-3, 4"))
    expect(page.locator(".segment")).to_have_count(3)
    expect(page.locator(".segment").first).to_contain_text("For context only")
    press(page, "1 3")
    at_item(page, 3)
    saved(page)
    page.reload()
    at_item(page, 3)
    press(page, "b")
    too_slow = page.locator("#notice", has_text="Ask for it again")
    expect(page.locator("#place", has_text="Item 2").or_(too_slow)).to_be_visible()
    if too_slow.count():  # on a busy machine
        press(page, "b")
    at_item(page, 2)
    expect(page.locator(".output .badge")).to_have_text(["Better", "", "", "Better"])


@pytest.mark.parametrize(
    "values",
    [
        {"kind": "judgments"},
        {"kind": "errors", "scheme": "esa", "systems": 4, "side_by_side": 4},
        {"kind": "errors", "scheme": "mqm"},
    ],
    ids=["pairwise", "esa", "mqm"],
)
def test_every_width_shows_a_translation_and_every_button(open_documents, work_page, values):
    page = work_page(open_documents(**values), has_touch=True)
    for width, height in ((1360, 768), (820, 1100), (390, 700)):
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        page.touchscreen.tap(*word(page, 0, 1))
        assert page.evaluate(
            "([x, y]) => !!document.elementFromPoint(x, y).closest('.output')", word(page, 0, 1)
        )
        edges = page.locator("button:visible").evaluate_all(
            "all => all.map(b => b.getBoundingClientRect().right)"
        )
        assert max(edges) <= width == page.evaluate("document.documentElement.scrollWidth")
    assert serious_faults(page) == []
