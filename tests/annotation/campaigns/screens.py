"""Driving the work page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotation.campaigns.models import Task

# Counts words between spaces, as a reader does, and so needs nothing of the page's own markup.
MIDDLE_OF_WORD = """(sentence, index) => {
    let offset = [...sentence.textContent.matchAll(/\\S+/g)][index].index;
    offset += Math.floor(/\\S+/.exec(sentence.textContent.slice(offset))[0].length / 2);
    const nodes = document.createTreeWalker(sentence, NodeFilter.SHOW_TEXT);
    let node = nodes.nextNode();
    for (; offset >= node.length; node = nodes.nextNode()) offset -= node.length;
    const range = new Range();
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    const box = range.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
}"""


def press(page, keys):
    for key in keys.split(" "):
        page.keyboard.press(key)


def at_item(page, number):
    expect(page.locator("#place")).to_have_text(f"Item {number}")


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def serious_faults(page):
    violations = Axe().run(page).response["violations"]
    grave = [fault for fault in violations if fault["impact"] in ("serious", "critical")]
    return [(fault["id"], [node["target"] for node in fault["nodes"]]) for fault in grave]


def cell_centre(page, source, target):
    """The middle of a cell of the matrix, whose first row and column are "no translation"."""
    box = page.locator(".matrix").bounding_box()
    size = page.locator(".heads .word").first.bounding_box()["width"]
    return box["x"] + (target + 1.5) * size, box["y"] + (source + 1.5) * size


def tags_seen(page):
    """The first task's stored tags for each output from left to right, once the page has saved."""
    saved(page)
    task = Task.objects.first()
    fields = ("side", "start", "end", "start_char", "end_char", "category", "severity")
    return [
        [tuple(tag[field] for field in fields if tag.get(field, "") != "") for tag in sheet["tags"]]
        for sheet in task.as_seen(task.answer["outputs"])
    ]


def word(page, output, index):
    """The middle of a word in the active segment: of an output, or with -1 of the source."""
    text = page.locator(".segment[aria-current=true]").locator(".output" if output >= 0 else ".given")
    sentence = text.nth(max(output, 0)).locator(".sentence").first
    sentence.scroll_into_view_if_needed()
    return sentence.evaluate(MIDDLE_OF_WORD, index)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def choose(page, name):
    page.get_by_role("button", name=name).first.click()
