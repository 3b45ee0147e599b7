"""Each editor in Firefox, by keyboard and by mouse, from the sign-in link to the stored answer."""

import json

import pytest

from annotation.campaigns.models import Task
from tests.annotation.campaigns.screens import MIDDLE_OF_WORD
from workbench.projects.models import Credential

MIDDLE = """(element) => {
    element.scrollIntoView({ block: "nearest" });
    const box = element.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
}"""


@pytest.fixture
def work_tab(firefox, site, member):
    """`work_tab(campaign)` gives Firefox, signed in as a new person, at their first item."""

    def show(campaign):
        secret = Credential.issue(member("annotator", "judge").person, Credential.Kind.LINK).secret
        path = f"/projects/{campaign.project_id}/work/{campaign.pk}/"
        firefox.follow(f"{site}/signin/?next={path}#{secret}", site + path)
        firefox.wait_for_text("#place", "Item 1")
        return firefox

    return show


def element(selector, index=0):
    return f"document.querySelectorAll({json.dumps(selector)})[{index}]"


def middle(tab, selector, index=0):
    return tab.evaluate(f"({MIDDLE})({element(selector, index)})")


def output_word(tab, index):
    sentence = element(".segment[aria-current=true] .output .sentence")
    return tab.evaluate(f"({MIDDLE_OF_WORD})({sentence}, {index})")


def finished(tab, count=1):
    """The finished tasks, once the page has moved past so many and saved."""
    tab.wait_for_text("#place", f"Item {count + 1}")
    tab.wait_for_text("#saving", "Saved")
    return list(Task.objects.counted().order_by("pk"))


def test_links(open_campaign, work_tab):
    def cell(source, target):
        x, _ = middle(tab, f".heads [data-index='{target}']")
        _, y = middle(tab, f".left > :last-child [data-index='{source}']")
        return x, y

    tab = work_tab(open_campaign("links"))
    tab.press("s Shift+Down p")
    tab.drag(cell(3, 3), cell(4, 4))
    tab.click(middle(tab, "[data-action=finish]"))
    (task,) = finished(tab)
    links = [(source, target, sure) for source, target, sure, _ in task.answer["links"]]
    dragged = [(source, target, True) for source in (3, 4) for target in (3, 4)]
    assert links == [(0, 0, True), (1, 1, False), (2, 1, False), *dragged]


def test_judgments(open_campaign, work_tab):
    tab = work_tab(open_campaign("judgments"))
    tab.press("Left")
    finished(tab)
    tab.click(middle(tab, ".verdicts button", 2))
    left_won, right_won = finished(tab, 2)
    assert left_won.answer["verdict"] == ("second" if left_won.rearranged else "first")
    assert right_won.answer["verdict"] == ("first" if right_won.rearranged else "second")


def test_error_tags(open_campaign, work_tab):
    tab = work_tab(open_campaign("errors", scheme="mqm", systems=1))
    tab.drag(output_word(tab, 1), output_word(tab, 3))
    tab.press("a m 2 Enter")
    (task,) = finished(tab)
    (tag,) = task.answer["outputs"][0]["tags"]
    assert (tag["start"], tag["end"]) == (1, 4)
    assert (tag["category"], tag["severity"]) == ("Accuracy/Mistranslation", "Major")


def test_error_spans_and_scores_in_a_document(open_documents, work_tab):
    tab = work_tab(open_documents("errors", scheme="esa", systems=1))
    tab.click(output_word(tab, 1))
    tab.press("2")
    tab.click(middle(tab, ".segment[aria-current=true] .rail"))
    tab.click(middle(tab, "[data-action=finish]"))
    (task,) = finished(tab)
    (sheet,) = task.answer["outputs"]
    assert [(tag["start"], tag["end"], tag["severity"]) for tag in sheet["tags"]] == [(1, 2, "Major")]
    assert sheet["score"] == 50
