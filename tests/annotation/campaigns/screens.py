"""Driving the work page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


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
