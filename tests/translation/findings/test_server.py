"""Linking a test set's outputs as a job, and the pages and API that use the links."""

import pytest
from playwright.sync_api import expect

from alignment.sets.importing import ImportLinksForm
from tests.alignment.neural.conftest import encoded, encoder  # noqa: F401 - fixtures
from tests.translation.findings.conftest import FAULTY, REFERENCE, SOURCE
from tests.web import TOY_LINKS, toy_pairs, upload
from tests.workbench.conftest import archives  # noqa: F401 - a fixture
from translation.findings.models import Linking
from translation.findings.stored import JOB, KIND, caught_up
from translation.outputs.comparison import Comparison
from workbench.archives import rows
from workbench.core import store
from workbench.corpora.forms import CorpusForm
from workbench.jobs import queue
from workbench.projects.models import Person


def counts(researcher, compared, query=""):
    found = researcher.get(f"{compared.api}findings/?{query}").json()["counts"]
    return {own["name"]: [cell["count"] for cell in own["findings"].values()] for own in found}


def lines(researcher, compared, query):
    return researcher.get(f"{compared.api}judged/?{query}").json()["results"]


def test_pages_lead_to_linking_and_then_show_the_findings(researcher, compared, run_jobs):
    for page in ("", "findings/", "terms/", "glossary/"):
        assert "Link the outputs" in researcher.get(compared.page + page).text
    assert "not linked yet" in researcher.get(f"{compared.api}terms/").json()["detail"]
    started = researcher.post(f"{compared.api}links/", {"method": "joint"}, format="json").json()
    assert len(started["waiting"]) == 3 and "as soon as" in researcher.get(f"{compared.page}findings/").text
    run_jobs()
    none = [0, 0, 0, 0]
    assert counts(researcher, compared) == {"good": none, "faulty": [1] * 4, "other": none, "Reference": none}
    assert counts(researcher, compared, "domain=chat")["faulty"] == none
    assert "faulty,likely omissions,1," in researcher.get(f"{compared.page}findings/?csv").text
    assert "blossom" in researcher.get(f"{compared.page}terms/").text
    assert "home" in researcher.get(f"{compared.page}terms/?line=1&word=2").text
    page = researcher.get(f"{compared.page}?finding=any").text
    assert 'data-kind="number"' in page and "Likely omitted: " in page and ">&lt;b&gt;</a>" in page


def test_the_browser_filters_and_sorts_by_findings_terms_and_documents(researcher, compared):
    compared.link()
    good, other = compared.outputs["good"].pk, compared.outputs["other"].pk
    assert [row["line"] for row in lines(researcher, compared, "finding=any")] == [1, 2, 3, 4]
    assert not lines(researcher, compared, f"finding=any&output={good}")
    first = lines(researcher, compared, "order=untranslated")[0]
    raw = first["translations"][1]["raw"]
    assert first["line"] == 3 and raw["findings"][0]["tokens"] == [2, 3] and [2, 1] in raw["links"]
    assert [row["line"] for row in lines(researcher, compared, "document=story 1")] == list(range(31, 61))
    translations = researcher.get(f"{compared.api}terms/?term=flor").json()["translations"]
    (blossom,) = (way for way in translations[2]["renderings"] if way["text"] == "blossom")
    shown = lines(researcher, compared, f"term=flor&rendering={blossom['key']}&output={other}")
    assert [row["line"] for row in shown] == blossom["lines"]
    own = shown[0]["translations"][1]
    assert {own["tokens"][place] for place in own["marked"]} == {"blossom"}


def test_a_later_output_is_linked_and_a_deleted_one_leaves_no_words(
    researcher, compared, run_jobs, django_capture_on_commit_callbacks
):
    first = compared.link()
    with django_capture_on_commit_callbacks(execute=True):
        late = compared.add("late", FAULTY)
        assert late.pk in researcher.get(f"{compared.api}links/").json()["waiting"]
        run_jobs()
        assert counts(researcher, compared)["late"][0] == 1
    assert not first.folder_for(compared.outputs["good"]).exists()
    part = Linking.objects.get().folder_for(late)
    with django_capture_on_commit_callbacks(execute=True):
        late.delete()
    assert not part.exists() and "late" not in counts(researcher, compared)
    assert researcher.delete(f"{compared.api}links/").status_code == 204
    assert counts(researcher, compared) == {}


def test_an_outputs_own_page_has_its_links_and_findings(researcher, compared):
    address = compared.outputs["faulty"].get_absolute_url()
    assert "data-links" not in researcher.get(address).text
    compared.link()
    page = researcher.get(address).text
    assert page.count("data-links") == 2 * page.count("data-source") == 40
    assert "Likely omitted: " in page and "/word/?line=1&amp;side=output" in page


def test_links_can_be_deleted_after_their_last_output(researcher, compared):
    compared.link()
    for output in compared.outputs.values():
        output.delete()
    assert "Delete the links" in researcher.get(f"{compared.page}findings/").text


def test_joint_links_alike_after_a_stop_midway(compared, run_jobs):
    linking = compared.link()
    part = linking.folder_for(compared.outputs["faulty"])
    whole = store.load(part, KIND, mapped=False)[1]["of_source"]
    store.remove(part)
    queue.start(Linking.objects.get(), JOB, "Link the rest")
    run_jobs()
    assert (store.load(part, KIND)[1]["of_source"] == whole).all()


def test_neural_links_only_what_is_new_and_leaves_a_stopped_job_alone(
    researcher,
    compared,
    run_jobs,
    encoded,  # noqa: F811
):
    compared.link(method="neural", encoder="minilm")
    compared.add("late", ["the sun ."] * len(SOURCE))
    encoded.clear()
    state = researcher.get(f"{compared.api}links/").json()
    assert (len(state["linked"]), len(state["waiting"])) == (3, 1)
    assert "Waiting to be linked" in researcher.get(f"{compared.page}findings/").text
    queue.cancel(job := Linking.objects.get().job)
    assert researcher.get(f"{compared.api}links/").json()["job"] == job.pk
    queue.retry(job)
    run_jobs()
    assert "late" in counts(researcher, compared)
    assert {" ".join(words) for words in encoded} == {*SOURCE, "the sun ."}


@pytest.mark.django_db(transaction=True)
def test_links_and_glossary_move_with_their_project(
    archives,  # noqa: F811
    researcher,
    compared,
    command,
    settings,
    tmp_path,
):
    compared.link()
    researcher.post(f"{compared.api}glossary/", {"file": upload("terms.tsv", ["casa\thouse"])})
    code, _, error = command("export_project", compared.test_set.project_id, tmp_path / "one.zip")
    assert code == 0, error
    rows.empty_database()
    settings.DATA_DIR = tmp_path / "elsewhere"
    settings.DATA_DIR.mkdir()
    Person.owner()
    code, _, error = command("import_project", tmp_path / "one.zip")
    assert code == 0, error
    links = caught_up(Comparison(Linking.objects.get().test_set))
    assert not links.waiting and links.survey.in_line(1, 0)[0]["kind"] == "missing"
    assert links.glossary_check.accuracy([2])[0]["accuracy"] == 0


def test_a_glossary_is_uploaded_replaced_and_removed(researcher, compared):
    compared.link()

    def accuracy(*rows):
        researcher.post(f"{compared.api}glossary/", {"file": upload("terms.csv", ["es,en", *rows])})
        table = researcher.get(f"{compared.api}terms/").json()["glossary"]["accuracy"]
        return {own["name"]: own["accuracy"] for own in table}

    assert accuracy("sol,sun") == {}
    assert accuracy("casas,home") == {"good": 0, "faulty": 0, "other": 100, "Reference": 0}
    assert accuracy("casa,houses")["other"] == 0
    miss = researcher.get(f"{compared.api}glossary/").json()["results"][0]
    assert (miss["name"], miss["line"], miss["found"]) == ("other", 1, "home")
    assert "houses" in researcher.get(f"{compared.page}glossary/").text
    refusal = researcher.post(f"{compared.api}glossary/", {"file": upload("terms.txt", ["casa", "flor"])})
    assert "one language only" in refusal.json()["detail"]
    researcher.delete(f"{compared.api}glossary/")
    assert researcher.get(f"{compared.api}terms/").json()["glossary"] is None


def test_an_uploaded_word_is_traced_in_vilars_terms(researcher, project, compared, run_jobs):
    # Training lacks "luz", has "calle" only in the plural, and also translates "casa" as "home".
    source, target = toy_pairs(40, seed=3)
    source = [line.replace("luz", "sol").replace("calle", "calles") for line in source]
    target[::2] = [line.replace("house", "home") for line in target[::2]]
    files = {"source": upload("s", source), "target": upload("t", target), "text_form": "tokenized"}
    corpus = CorpusForm.filled(files, project=project).submit()
    run_jobs()
    changes = {"house": "home", "light": "lamp", "street": "road", "table": "desk", "flower": "flowers"}
    output = compared.add(
        "odd", [" ".join(changes.get(word, word) for word in own.split()) for own in REFERENCE]
    )
    compared.link()

    def trace(line, word, side="output", traced=output):
        address = f"projects/{project.pk}/outputs/{traced.pk}/word/?line={line}&word={word}&side={side}"
        assert researcher.get(f"/{address}").status_code in (200, 400)
        return researcher.get(f"/api/{address}").json()

    assert trace(1, 3)["verdict"] == "sense"
    ImportLinksForm.filled(
        {"corpus": corpus.pk, "links": upload("l", [TOY_LINKS] * 40)}, project=project
    ).submit()
    run_jobs()
    home = trace(1, 3)
    assert (home["verdict"], home["source"]["words"]) == ("disambiguation", ["casa"])
    assert {own["word"] for own in home["training"][0]["partners"]} == {"house", "home"}
    assert {way["text"]: way["names"] for way in home["choices"]}["home"] == ["other", "odd"]
    verdicts = [trace(*place)["verdict"] for place in ((1, 2), (1, 6), (2, 3), (2, 6), (3, 6))]
    assert verdicts == ["agrees", "form", "unknown-stem", "unseen-form", "lexical-choice"]
    assert trace(1, 10, "reference", compared.outputs["faulty"])["verdict"] == "missing"
    assert "has no word 99" in trace(1, 99)["detail"] and "only 120 lines" in trace(500, 1)["detail"]


def test_words_light_each_other_by_pointer_and_by_keyboard(visit, compared, owner):
    compared.link()
    page = visit(owner, f"{compared.page}?line=3")
    lit = page.locator(".lit")
    page.locator("[data-source] a", has_text="nueva").hover()
    expect(lit).to_have_text(["nueva", *["new"] * 4])
    page.locator("[data-links] a").first.focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(lit).to_have_text(["toca", *["touches"] * 4])
    page.keyboard.press("Tab")
    expect(lit).to_have_text(["la", *["the"] * 4])
