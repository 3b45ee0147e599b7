"""What every page does alike."""

import sysconfig
from pathlib import Path

import pytest
from django import forms
from django.urls import reverse
from playwright.sync_api import expect

from alignment.sets.importing import ImportLinksForm
from tests.web import TOY_LINKS, toy_pairs, upload
from workbench.corpora import importing
from workbench.jobs import queue
from workbench.jobs.views import LOG_LINES
from workbench.web.forms import ActionForm


def test_a_cut_log_says_so_and_downloads_whole(project, researcher):
    job = queue.enqueue(project, "trial.log", "Long")
    for number in range(LOG_LINES + 7):
        job.log.create(text=f"line {number}")
    assert "7 earlier lines are left out" in researcher.get(job.get_absolute_url()).text
    lines = researcher.get(f"{job.get_absolute_url()}?download").text.splitlines()
    assert [line.split("\t")[1] for line in lines[1:]] == [f"line {n}" for n in range(LOG_LINES + 7)]


def test_an_error_page_leads_back_within_the_site_only(researcher):
    def way_back(referer):
        page = researcher.get("/projects/999/", HTTP_REFERER=referer, HTTP_HOST="testserver").text
        return page.partition('" data-back')[0].rpartition('"')[2]

    assert way_back("http://testserver/account/") == "http://testserver/account/"
    assert way_back("http://elsewhere.invalid/") == "/"


def test_pages_name_the_command_as_it_can_be_typed(client, db, monkeypatch, settings):
    scripts = Path(sysconfig.get_path("scripts"))
    monkeypatch.chdir(scripts.parents[1])
    monkeypatch.setenv("PATH", "")
    assert f"<code>{scripts.parent.name}/{scripts.name}/workbench signin<" in client.get("/signin/").text
    monkeypatch.setenv("PATH", str(scripts))
    settings.PUBLIC_URL = "http://127.0.0.1:8080"
    assert "<code>workbench signin --public-url http://127.0.0.1:8080<" in client.get("/signin/").text


@pytest.mark.parametrize(
    ("page", "purpose"), [("alignments/new/", "training"), ("outputs/upload/", "evaluation")]
)
def test_a_form_with_no_text_to_choose_leads_to_the_upload(project, researcher, make_corpus, page, purpose):
    address = f"/projects/{project.pk}/corpora/new/?purpose={purpose}"
    assert address in researcher.get(f"/projects/{project.pk}/{page}").text
    make_corpus(*toy_pairs(5), purpose=purpose)
    assert "nothing to choose" not in researcher.get(f"/projects/{project.pk}/{page}").text


def test_a_form_folds_all_but_its_essential_and_unavoidable_fields():
    class Long(ActionForm):
        essential = ("size",)
        text, name = forms.CharField(), forms.CharField(required=False)
        size, seed = forms.IntegerField(initial=5), forms.IntegerField(initial=1)

    assert [[field.name for field in part] for part in Long().sections()] == [
        ["text", "size"],
        ["name", "seed"],
    ]
    assert not Long.filled({}).unfolded() and Long.filled({"text": "a", "seed": "x"}).unfolded()


def test_a_newcomer_is_led_on_and_sees_lists_follow_their_jobs(
    visit, owner, project, make_corpus, run_jobs, monkeypatch
):
    page = visit(owner, project.get_absolute_url())
    page.get_by_role("link", name="Upload a test set").click()
    expect(page.locator("[name=purpose]:checked, select[name=purpose]")).to_have_value("evaluation")

    monkeypatch.setattr(importing, "AT_ONCE_CHARACTERS", 0)
    make_corpus(*toy_pairs(37), name=(name := "a corpus with a very long name " * 3).strip())
    page.goto(reverse("corpora:index", args=[project.pk]))
    expect(page.locator("tbody")).to_contain_text("queued")
    page.evaluate("window.stayed = true")
    run_jobs()
    expect(page.locator("tbody .number").last).to_have_text(str(37 * 7))
    assert page.evaluate("window.stayed") and "queued" not in page.inner_text("tbody")

    page.goto(reverse("alignment:align", args=[project.pk]))
    expect(page.locator(".whole-choice").first).to_contain_text(name)


def test_a_toolbar_shows_its_choices_whole_and_fits_a_phone(visit, owner, project, make_corpus):
    corpus = make_corpus(*toy_pairs(5))
    values = {"corpus": corpus.pk, "links": upload("mine.links", [TOY_LINKS] * 5)}
    sets = [
        ImportLinksForm.filled(values | {"name": name}, project=project).submit()
        for name in ("short", "The links that the other group sent us after their second round")
    ]
    page = visit(owner, sets[0].get_absolute_url())
    overlay = page.locator("select[name=other]")
    shown = overlay.bounding_box()["width"]
    assert shown == overlay.evaluate(
        "box => { box.style.maxWidth = 'none'; return box.getBoundingClientRect().width; }"
    )
    page.set_viewport_size({"width": 390, "height": 700})
    page.reload()
    box = overlay.bounding_box()
    assert box["x"] + box["width"] <= 390


def test_a_preview_says_that_the_sign_in_has_ended(visit, owner, project):
    page = visit(owner, reverse("corpora:upload", args=[project.pk]))
    page.wait_for_load_state()
    owner.lock_out()
    page.set_input_files("[name=source]", {"name": "a.tsv", "mimeType": "text/plain", "buffer": b"a\tb\n"})
    expect(page.locator("#preview")).to_contain_text("Your sign-in has ended")
    expect(page.locator("#signin")).to_have_count(0)
