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
    assert "<bdi>the</bdi>" in researcher.get(page).text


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
