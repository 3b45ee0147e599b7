import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotation.engine.ratings.mqm import HEADER

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_researcher_imports_ratings_and_opens_the_sentences_behind_a_count(visit, owner, project, run_jobs):
    rows = ["\t".join(HEADER), "A\td\t1\t1\tx\tthe house\tבית <v>אדום</v>\tAccuracy/Addition\tMajor\t"]
    page = visit(owner, f"/projects/{project.pk}/campaigns/import/")
    file = {"name": "ratings.tsv", "mimeType": "text/plain", "buffer": "\n".join(rows).encode()}
    page.get_by_label("File", exact=True).set_input_files(file)
    expect(page.get_by_role("heading", name="Preview")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    page.wait_for_url("**/results/")
    run_jobs()
    expect(page.locator(".chart svg")).to_be_visible()
    assert Axe().run(page).violations_count == 0
    page.get_by_role("row", name="Addition").get_by_role("link").click()
    expect(page.locator(".sentence:dir(rtl) mark")).to_have_text("אדום")
