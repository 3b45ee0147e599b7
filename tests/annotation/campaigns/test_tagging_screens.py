"""Tagging errors in a real browser: selecting, and giving, changing and removing tags."""

import pytest
from playwright.sync_api import expect

from annotation.campaigns.models import Task
from tests.annotation.campaigns.screens import (
    at_item,
    choose,
    drag,
    press,
    saved,
    serious_faults,
    tags_seen,
    word,
)

MISTRANSLATION, OMISSION = "Accuracy/Mistranslation", "Accuracy/Omission"
FAMILY = "👨‍👩‍👧"


@pytest.fixture
def mqm(open_campaign, work_page):
    return work_page(open_campaign("errors", scheme="mqm"))


def test_error_tags_by_keyboard(open_campaign, work_page):
    page = work_page(open_campaign("errors"))
    press(page, "Shift+ArrowRight i d Shift+ArrowRight o o End p Delete m c")
    expect(page.locator("#notice")).to_contain_text("first select words of the source or the reference")
    press(page, "ArrowUp m c a ArrowUp ArrowRight m f a Enter")
    expect(page.locator("#notice")).to_contain_text("Translation B")
    press(page, "Space 0 Enter")
    at_item(page, 2)
    left = [
        ("output", 0, 2, "Incorrect words/Sense/Incorrect disambiguation"),
        ("output", 0, 3, "Word order"),
        ("reference", 0, 1, "Missing words/Content words"),
        ("source", 1, 2, "Missing words/Filler words"),
    ]
    assert tags_seen(page) == [left, []]


def test_an_error_that_both_outputs_make_is_tagged_once(open_campaign, make_outputs, work_page):
    outputs = make_outputs(["s"], ["r"], one=["a b c b c"], two=["a b x b c"])
    page = work_page(open_campaign("errors", outputs=outputs))
    press(page, "End Shift+ArrowLeft p = Enter")
    assert tags_seen(page) == [[("output", 3, 5, "Punctuation")]] * 2


def test_mqm_tags_by_mouse_and_commands_whose_keys_the_scheme_takes(mqm):
    drag(mqm, word(mqm, 1, 1), word(mqm, 1, 3))
    for name in ("Mistranslation", "Major", "No errors"):
        choose(mqm, name)
    expect(mqm.locator("[data-action=flag]")).to_have_text("Flag Shift F")
    press(mqm, "Shift+F Enter")
    assert tags_seen(mqm) == [[], [("output", 1, 4, MISTRANSLATION, "Major")]]
    assert Task.objects.counted().get().flagged


def test_another_severity_changes_the_tag_and_adds_none(mqm):
    press(mqm, "a m 1 a m 2")
    assert tags_seen(mqm) == [[("output", 0, 1, MISTRANSLATION, "Major")], []]


def test_no_tag_is_dropped_for_want_of_a_severity_and_a_double_click_chooses_none(mqm):
    mqm.get_by_role("button", name="Mistranslation").dblclick()
    mqm.mouse.click(*word(mqm, 1, 2))
    mqm.get_by_role("button", name="Grammar").click()
    choose(mqm, "Done")
    at_item(mqm, 2)
    assert tags_seen(mqm) == [
        [("output", 0, 1, MISTRANSLATION, "Minor")],
        [("output", 2, 3, "Fluency/Grammar", "Minor")],
    ]


def test_a_missing_word_waits_to_be_told_whose_it_is(mqm):
    press(mqm, "0 0")
    mqm.mouse.click(*word(mqm, -1, 1))
    choose(mqm, "Omission")
    for leave in (lambda: choose(mqm, "Done"), lambda: mqm.mouse.click(*word(mqm, 0, 0))):
        leave()
        expect(mqm.locator("#notice")).to_contain_text("First say which translation")
    assert serious_faults(mqm) == []
    mqm.locator(".question").get_by_role("button", name="B", exact=True).click()
    press(mqm, "2")
    assert tags_seen(mqm) == [[], [("source", 1, 2, OMISSION, "Major")]]


def test_a_source_error_is_charged_to_no_single_system(mqm):
    press(mqm, "r e 2 Enter")
    expect(mqm.locator("#notice")).to_contain_text("Translation A: tag its errors")
    expect(mqm.locator(".given .tags li")).to_have_count(1)
    press(mqm, "0 0")
    assert tags_seen(mqm) == [[("source", 0, 1, "Source error", "Major")]] * 2
    choose(mqm, "Remove")
    assert tags_seen(mqm) == [[], []]


def test_a_tag_changes_in_place_by_mouse_and_by_keyboard(mqm):
    press(mqm, "a m 2 ArrowRight f g Enter")
    mqm.locator(".tags .name").first.click()
    choose(mqm, "Addition")
    press(mqm, "ArrowRight Shift+E f s 3")
    changed = [
        ("output", 0, 1, "Accuracy/Addition", "Major"),
        ("output", 1, 2, "Fluency/Spelling", "Neutral"),
    ]
    assert tags_seen(mqm) == [changed, []]


@pytest.mark.parametrize(
    ("language", "raw", "keys", "marked"),
    [
        ("en", "Japan's  cafe\u0301s.", "ArrowRight ArrowRight . End ArrowLeft", "e\u0301"),
        ("en", f"{FAMILY}😀 at home", ".", FAMILY),
        ("en", f"{FAMILY} 😀 unhappy", "End . Shift+ArrowRight", "un"),
        ("zh", "𠮷野家的牛肉很好吃", "End . End", "吃"),
        ("he", "הבית 😀 הגדול (NASA)", "ArrowLeft ArrowLeft . ArrowLeft Shift+ArrowLeft", "גד"),
    ],
)
def test_raw_text_is_shown_and_narrowing_shifts_nothing(
    project, open_campaign, raw_outputs, work_page, language, raw, keys, marked
):
    project.target_language = language
    project.save()
    page = work_page(open_campaign("errors", scheme="mqm", outputs=raw_outputs(["Japan's."], one=[raw])))
    press(page, f"{keys} o")
    saved(page)
    page.reload()
    expect(page.locator(".sentence .tagged").first).to_be_visible()
    assert page.locator(".sentence").all_text_contents() == ["Japan's.", raw]
    assert "".join(page.locator(".sentence .tagged").all_text_contents()) == marked
    task = Task.objects.get()
    ((tag,),), output = (sheet["tags"] for sheet in task.answer["outputs"]), task.item.outputs[0]
    start, end = (
        tag.get("start_char", output[tag["start"]].start),
        tag.get("end_char", output[tag["end"] - 1].end),
    )
    assert raw[start:end] == marked


def test_a_drag_snaps_to_words_and_takes_letters_within_a_selected_word(
    open_campaign, raw_outputs, work_page
):
    page = work_page(open_campaign("errors", scheme="esa", outputs=raw_outputs(["s"], one=["😀 mmmmm no"])))
    x, y = word(page, 0, 1)
    page.mouse.click(*word(page, 0, 2))
    two_letters = 0.4 * page.locator(".output .word").nth(1).bounding_box()["width"]
    for selected in ("mmmmm", "mmm"):
        drag(page, (x, y), (x + two_letters, y))
        expect(page.locator(".sentence .selected")).to_have_text(selected)
    choose(page, "Major")
    assert tags_seen(page) == [[("output", 1, 2, 4, 7, "Major")]]


def test_links_light_up_and_suggestions_keep_their_origin(open_campaign, work_page):
    campaign = open_campaign("errors", scheme="mqm", systems=1)
    span = {"side": "output", "category": "", "severity": "Major", "by": "xCOMET"}
    offered = [span | {"start": 1, "end": 2}, span | {"start": 3, "end": 4}]
    campaign.items.update(links=[[[0, 2], [1, 1]]], suggestion=[offered])
    page = work_page(campaign)
    page.mouse.move(*word(page, -1, 0))
    expect(page.locator(".output [data-lit]")).to_have_attribute("data-index", "2")
    press(page, "d")
    expect(page.locator(".given [data-lit]")).to_have_attribute("data-index", "1")
    press(page, "a m d Delete")
    expect(page.locator(".suggestion")).to_have_count(0)
    saved(page)
    (tag,) = Task.objects.first().answer["outputs"][0]["tags"]
    assert (tag["category"], tag["origin"], tag["suggested_by"]) == (MISTRANSLATION, "suggested", "xCOMET")
