import gzip

import pytest

from tests.web import toy_pairs, upload
from workbench.corpora import importing
from workbench.corpora.models import ParallelCorpus
from workbench.jobs import queue
from workbench.jobs.models import Job


@pytest.fixture
def api(project):
    return f"/api/projects/{project.pk}/corpora/"


def files(source, *targets):
    return {"source": upload("a.es", source), "target": [upload("a.en", target) for target in targets]}


def test_raw_text_is_tokenised_and_its_original_kept(researcher, api):
    created = researcher.post(
        api, files(gzip.compress("\ufeff¿Qué, ya?\r\n\r\n".encode()), ["Done?", "x"])
    ).json()
    assert (created["name"], created["ready"], created["record"]["left_out"]) == ("a", True, 1)
    rows = researcher.get(f"{api}{created['id']}/pairs/").json()["results"]
    assert [row["source"] for row in rows] == [["¿", "Qué", ",", "ya", "?"], []]
    assert ParallelCorpus.objects.get().text.original_lines(0) == ["¿Qué, ya?", ""]


def test_chinese_is_segmented(researcher, api, project):
    project.source_language = "zh"
    project.save()
    preview = researcher.post(f"{api}preview/", files(["我喜欢北京。"], ["I like Beijing."])).json()
    assert preview["rows"][0]["source"] == ["我", "喜欢", "北京", "。"]
    assert not ParallelCorpus.objects.exists()


def test_an_evaluation_set_keeps_each_reference(researcher, api):
    created = researcher.post(api, {**files(["a"], ["b"], ["c"]), "purpose": "evaluation"}).json()
    assert researcher.get(f"{api}{created['id']}/sides/2/").text == "c\n"


@pytest.mark.parametrize(
    ("sides", "values", "message"),
    [
        ((["a", "b"], ["x"]), {}, "a.en: it has 1 lines, but a.es has 2"),
        ((b"a\n\xe9\n", ["x", "y"]), {}, "a.es, line 2: the bytes are not UTF-8"),
        (([" "], ["x"]), {}, "a.es: the file holds no text"),
        ((["a"], ["x"], ["y"]), {}, "Training text has one target text"),
        ((["a|N|a", "b"], ["x|N|x"] * 2), {"text_form": "factored"}, "a.es, line 2"),
        ((["a", "b"], ["x", "y"]), {"test_pairs": 2}, "The text has only 2 pairs"),
        ((["a"], ["x"]), {"lowercased": True}, "There is no field 'lowercased'"),
    ],
)
def test_a_bad_upload_is_explained_and_leaves_nothing(
    researcher, api, settings, tmp_path, sides, values, message
):
    settings.DATA_DIR = tmp_path
    response = researcher.post(api, {**files(*sides), **values})
    assert response.status_code == 400
    assert message in response.json()["detail"]
    assert not (ParallelCorpus.objects.exists() or Job.objects.exists() or list(tmp_path.iterdir()))


def test_a_large_upload_is_a_job(make_corpus, monkeypatch, run_jobs, researcher):
    monkeypatch.setattr(importing, "AT_ONCE_CHARACTERS", 0)
    page = make_corpus(*toy_pairs(5)).get_absolute_url()
    assert "Waiting for a worker" in researcher.get(page).text
    run_jobs()
    assert "<bdi>the</bdi>" in researcher.get(page, {"tokens": "on"}).text


def test_markup_stays_text_and_search_ignores_case(make_corpus, researcher):
    corpus = make_corpus(["<script> Casa", "otra"], ["<s> |||", "other"], name="<b>")
    text = researcher.get(corpus.get_absolute_url(), {"word": "CASA"}).text
    assert "<bdi>&lt;script&gt;</bdi>" in text
    assert "<b>" not in text
    assert "otra" not in text


def test_deleting_frees_the_files(corpus, researcher, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        researcher.post(f"{corpus.get_absolute_url()}delete/")
    assert not (corpus.folder.exists() or Job.objects.exists())


def test_sets_split_off_a_deleted_corpus_say_why_they_cannot_be_made(make_corpus, monkeypatch, run_jobs):
    monkeypatch.setattr(importing, "AT_ONCE_CHARACTERS", 0)
    queue.cancel(job := make_corpus(*toy_pairs(5), test_pairs=1).job)
    ParallelCorpus.objects.get(purpose="training").delete()
    queue.retry(job)
    run_jobs(check=False)
    assert "The corpus that this job makes was deleted" in ParallelCorpus.objects.get().job.error


def test_documents_and_raw_text_follow_their_rows_through_a_split(researcher, api):
    lines = [f"Frase, {number}." for number in range(9)]
    documents = upload("documents.tsv", [f"news\td{number}" for number in range(9)])
    values = {"documents": documents, "test_pairs": 3, "lowercase": True}
    researcher.post(api, {**files(lines, lines), **values})
    for corpus in ParallelCorpus.objects.all():
        sentences = corpus.text.sentences(1)
        assert [f"Frase, {each.document[1]}." for each in sentences] == [each.raw for each in sentences]
        assert (sentences[0][1], sentences[0].domain) == ((",", 5, 6), "news")
        assert corpus.record.documents == corpus.pairs
    first = sentences[0]
    [row] = researcher.get(f"{api}{corpus.pk}/pairs/", {"document": first.document}).json()["results"]
    assert (row["raw_source"], row["source"][0]) == (first.raw, "frase")
    assert researcher.get(f"{api}{corpus.pk}/documents/").text.startswith(f"news\t{first.document}\n")
    assert researcher.get(f"{api}{corpus.pk}/sides/0/?raw").text.startswith(first.raw)
    assert first.raw in researcher.get(corpus.get_absolute_url()).text


def test_a_test_set_needs_no_reference_but_aligning_does(researcher, api, project):
    created = researcher.post(api, {**files(["Hola, señor.", "Sí, claro."]), "purpose": "evaluation"}).json()
    assert (created["ready"], created["pairs"], created["references"]) == (True, 2, 0)
    assert "Sí, claro." in researcher.get(ParallelCorpus.objects.get().get_absolute_url()).text
    refusal = researcher.post(f"/api/projects/{project.pk}/alignments/", {"corpus": created["id"]})
    assert "has no reference" in refusal.json()["detail"]


@pytest.mark.parametrize(
    ("sides", "notice"),
    [
        ((["Ya está ."], ["Done."]), "a.es looks tokenised already"),
        ((["Ya."], ["It &apos;s done."]), "a.en has Moses's escapes, such as &apos; in line 1"),
        ((["a\tb", "c d", "e\tf"],), "Row 2 lacks a tab"),
    ],
)
def test_the_preview_notices_likely_mistakes(researcher, api, sides, notice):
    [found] = researcher.post(f"{api}preview/", files(*sides)).json()["notices"]
    assert found.startswith(notice)


@pytest.mark.parametrize("values", [{"sample": 2}, {"deduplicate": True}, {"max_words": 1}])
def test_the_preview_refuses_a_split_that_cannot_work(researcher, api, values):
    response = researcher.post(f"{api}preview/", {**files(["a b"] * 9, ["c"] * 9), "test_pairs": 2, **values})
    assert "split off fewer" in response.json()["detail"]


def test_very_long_lines_are_cut_until_asked_for(make_corpus, researcher):
    line = "word " * 10_000 + "last"
    page = make_corpus([line] * 3, [line] * 3).get_absolute_url()
    assert len(researcher.get(page, {"tokens": "on"}).content) < 40_000
    assert "last" in researcher.get(page, {"line": 2}).text


def test_an_import_queued_by_the_first_tokeniser_keeps_it(make_corpus, project, monkeypatch, run_jobs):
    project.source_language = "tr"
    project.save()
    assert make_corpus(["IŞIK"], ["a"], lowercase=True).text.sides[0].words == ["ışık"]
    monkeypatch.setattr(importing, "AT_ONCE_CHARACTERS", 0)
    queued = make_corpus(["IŞIK"], ["a"], lowercase=True)
    record = {key: value for key, value in queued.record.to_json().items() if key != "tokeniser"}
    ParallelCorpus.objects.filter(pk=queued.pk).update(record=record)
    run_jobs()
    assert ParallelCorpus.objects.get(pk=queued.pk).text.sides[0].words == ["işik"]
