"""The whole product as a newcomer meets it: one command, a browser and a real worker."""

import os
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from alignment.models import AlignmentSet, GoldSet
from annotation.demo import gold
from annotation.demo import project as demo
from tests.annotation.campaigns.screens import at_item, press, saved, serious_faults
from tests.processes import until
from tests.web import toy_pairs


def click(page, name):
    page.get_by_role("link", name=name, exact=True).or_(
        page.get_by_role("button", name=name, exact=True)
    ).first.click()
    page.wait_for_load_state()  # a page's fields appear before its scripts have run


def finished(page):
    expect(page.locator(".figures").first).to_be_visible()
    expect(page.locator(".job")).to_have_count(0)
    assert not serious_faults(page)


def invited(owner, new_page, role):
    click(owner, "People")
    owner.get_by_label("Name", exact=True).fill(role)
    owner.check(f"[value={role}]")
    click(owner, "Make invitation link")
    page = new_page()
    page.goto(owner.get_by_label("Invitation link").input_value())
    expect(page.get_by_role("heading", name="Your work")).to_be_visible()
    return page


def work(page, title, keys, items):
    start = page.url
    page.get_by_role("link", name=f"Start {title}").click()
    for number in range(1, items + 1):
        expect(page.locator("#place")).to_have_text(f"Item {number}")
        press(page, keys)
    at_item(page, items + 1)
    saved(page)
    page.goto(start)


def results(page, campaign):
    for name in ("Campaigns", campaign, "Results"):
        click(page, name)


def upload_raw_text(page):
    click(page, "Corpora")
    click(page, "Upload parallel text")
    for name, lines in zip(("target", "source"), toy_pairs(30), strict=True):
        text = "".join(f"{line.replace(' .', '.')}\r\n" for line in lines).encode()
        page.set_input_files(f"[name={name}]", {"name": "toy.txt", "mimeType": "text/plain", "buffer": text})
    expect(page.locator("#preview")).to_contain_text("30 pairs")
    click(page, "Save corpus")
    finished(page)


def log_lines(page, url):
    """Each line of a job's log, as it comes. The job's page shows only the latest."""
    seen = 0

    def news():
        reply = page.request.get(url, params={"page": 1 + seen // 1000, "page_size": 1000})
        return reply.json().get("results", [])[seen % 1000 :]

    while True:
        for line in until(news):
            seen += 1
            yield line["text"]


def tune_through_a_killed_worker(page, server):
    click(page, "Alignment")
    click(page, "Tune the aligner")
    page.get_by_label("Gold set").select_option(label="Link words")
    page.get_by_label("Evaluations").fill("10000")
    click(page, "Start tuning")
    expect(page.locator("#curve svg")).to_be_visible()
    os.kill(int(subprocess.check_output(["pgrep", "-P", str(server.process.pid)])), signal.SIGKILL)
    job = page.get_by_role("link", name="Log", exact=True).get_attribute("href")
    lines = log_lines(page, f"{server.url}/api{job}log/")
    assert any("resumes from its checkpoint" in line for line in lines)
    assert not next(line for line in lines if line.startswith("Evaluation")).startswith("Evaluation 1:")
    click(page, "Cancel")
    expect(page.get_by_role("button", name="Retry")).to_be_visible()


@pytest.fixture
def owner_page(server, new_page):
    page = new_page()
    page.goto(server.start())
    click(page, demo.NAME)
    return page


def test_from_manual_links_to_error_tables(owner_page, new_page, server):
    page = owner_page
    work(invited(page, new_page, "annotator"), "Link words", "s s p Enter", 2)
    results(page, "Link words")
    page.get_by_role("link", name="Freeze").click()
    page.get_by_label("Make development gold and test gold").uncheck()
    click(page, "Freeze")

    judge = invited(page, new_page, "judge")
    work(judge, "Compare translations", "1", 3)
    work(judge, "Tag errors", "i f Space 0 Enter", 2)
    results(page, "Compare translations")
    expect(page.get_by_role("heading", name="Preferences")).to_be_visible()
    expect(page.locator("main")).to_contain_text("nb-monotone")
    results(page, "Tag errors")
    expect(page.get_by_role("row", name="Incorrect form").first).to_contain_text(re.compile("[12]"))

    click(page, "Alignment")
    page.get_by_role("link", name="pb-distance BLEU").click()
    finished(page)
    expect(page.locator(".figures")).to_contain_text(f"{demo.EVALUATIONS} of {demo.EVALUATIONS}")

    upload_raw_text(page)
    tune_through_a_killed_worker(page, server)
    click(page, "Align with the best weights")
    page.get_by_label("Corpus", exact=True).select_option(label="toy (30 pairs)")
    click(page, "Align")
    finished(page)
    click(page, "Build a system")
    click(page, "Build")
    finished(page)
    page.get_by_label("A sentence to translate").fill(toy_pairs(30)[1][0])
    click(page, "Translate")
    expect(page.locator("#translated")).to_contain_text(toy_pairs(30)[0][0].split(" ")[1])


def test_the_demo_text_is_real_and_its_sets_are_apart():
    parts = demo.split(demo.messages())
    pairs = [pair for part in parts.values() for pair in part]
    assert ("This field is required.", "Este campo es obligatorio.") in pairs
    assert 800 < len(pairs) == len({english for english, _ in pairs})
    assert all(english.endswith(".") and len(english.split()) > 4 for english, _ in parts["train"][:20])
    assert all(english[1:].islower() for name in ("train", "test") for english, _ in parts[name][:5])


def test_the_demo_has_a_gold_set_that_says_how_it_was_labelled(owner):
    demo.load_demo()
    gold_set = GoldSet.objects.get()
    assert (gold_set.name, gold_set.pairs > 20) == (gold.NAME, True)
    assert list(AlignmentSet.objects.get().scored_on.all()) == [gold_set]
