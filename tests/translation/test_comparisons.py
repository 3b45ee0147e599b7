import pytest
import sacrebleu
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.web import upload
from translation.outputs.comparison import Comparison
from translation.outputs.forms import UploadOutputForm
from translation.outputs.models import Output
from workbench.jobs import queue
from workbench.jobs.models import Job

SOURCE = ["Uno.", "Dos.", "Tres."] * 4
RAW = ["Anna's cat sat on the mat, again.", 'He said "no" to all of them.', "We left (at last) for Riga."] * 4
TOKENS = [
    "Anna 's cat sat on the mat , again .",
    'He said " no " to all of them .',
    "We left ( at last ) for Riga .",
] * 4


def spoiled(lines):
    return [line.replace("cat", "dog").replace("all", "some").replace("Riga", "home") for line in lines]


@pytest.fixture
def raw_set(make_corpus):
    return make_corpus(SOURCE, RAW, purpose="evaluation", text_form="raw", name="news")


@pytest.fixture
def tokenized_set(make_corpus):
    return make_corpus(SOURCE, TOKENS, purpose="evaluation", name="news")


@pytest.fixture
def add(project, run_jobs):
    def add_output(test_set, lines, name="system", run=True):
        values = {"test_set": test_set.pk, "file": upload(f"{name}.en", lines)}
        output = UploadOutputForm.filled(values, project=project).submit()
        if run:
            run_jobs()
        return Output.objects.get(pk=output.pk)

    return add_output


@pytest.fixture
def report(researcher, project):
    return lambda test_set, **query: researcher.get(
        f"/api/projects/{project.pk}/comparisons/{test_set.pk}/", query
    ).json()


def page_of(test_set):
    return f"/projects/{test_set.project_id}/comparisons/{test_set.pk}/"


def test_running_text_scores_as_in_sacrebleu_with_several_references(make_corpus, add, report):
    other = [line.replace("cat", "dog") for line in RAW]
    test_set = make_corpus(SOURCE, RAW, other, purpose="evaluation", text_form="raw")
    add(test_set, spoiled(RAW))
    bleu = report(test_set)["outputs"][0]["scores"]["bleu"]
    assert bleu["score"] == pytest.approx(sacrebleu.corpus_bleu(spoiled(RAW), [RAW, other]).score)
    assert bleu["signature"].startswith("nrefs:2|case:mixed|eff:no|tok:13a")


def test_tokens_stay_as_they_are_while_all_outputs_are_tokenised(tokenized_set, add, report):
    output = add(tokenized_set, spoiled(TOKENS))
    assert "tok:none" in report(tokenized_set)["outputs"][0]["scores"]["bleu"]["signature"]
    assert Comparison(tokenized_set).tokens(output, [0]) == [spoiled(TOKENS)[0].split()]


@pytest.mark.parametrize("kind", ["raw_set", "tokenized_set"])
def test_form_neither_moves_a_score_nor_shows(kind, request, add, report):
    test_set = request.getfixturevalue(kind)
    moses = [line.lower().replace("'", "&apos;").replace('"', "&quot;") for line in spoiled(TOKENS)]
    forms = (spoiled(TOKENS), spoiled(RAW), moses)
    outputs = [add(test_set, lines) for lines in forms]
    scores = [
        {name: own["score"] for name, own in row["scores"].items()} for row in report(test_set)["outputs"]
    ]
    assert len(scores[0]) == 6
    assert scores[0] == scores[1] == scores[2]
    first, second, third = map(Comparison(test_set).tokens, outputs)
    assert first == second == third


def test_a_lower_cased_output_takes_case_from_all_until_it_is_deleted(
    raw_set, add, report, researcher, run_jobs
):
    lower = add(raw_set, [line.lower() for line in RAW], "small")
    add(raw_set, [line.upper() for line in RAW])
    assert "without case, because “small” is in lower case" in researcher.get(page_of(raw_set)).text
    assert report(raw_set)["outputs"][1]["scores"]["wer"]["score"] == 0
    researcher.post(f"{lower.get_absolute_url()}delete/")
    run_jobs()
    assert report(raw_set)["outputs"][0]["scores"]["wer"]["score"] > 50


def test_a_capital_that_has_no_small_form_leaves_an_output_in_lower_case(raw_set, add):
    assert add(raw_set, [f"{line} ℝ".lower() for line in RAW], run=False).lowercase
    assert not add(raw_set, ["1 ℝ"] * len(RAW), run=False).lowercase


def test_scores_of_an_earlier_form_are_never_shown(raw_set, add, report, researcher, run_jobs):
    add(raw_set, RAW)
    add(raw_set, [line.lower() for line in RAW], run=False)
    queue.cancel(Job.objects.get(kind="translation.rescore", status="queued"))
    assert report(raw_set)["outputs"][0]["scores"] == {}
    assert "Score them" in researcher.get(page_of(raw_set)).text
    researcher.post(page_of(raw_set))
    run_jobs()
    assert "case:lc" in report(raw_set)["outputs"][0]["scores"]["bleu"]["signature"]


def test_the_paired_test_knows_which_way_is_better(raw_set, add, report, researcher):
    worse, better = add(raw_set, spoiled(RAW), "=worse"), add(raw_set, RAW)
    for baseline, row, expected in ((worse, 1, True), (better, 0, False)):
        tests = [
            own["against_baseline"]
            for own in report(raw_set, baseline=baseline.pk)["outputs"][row]["scores"].values()
        ]
        assert {(test["significant"], test["better"]) for test in tests} == {(True, expected)}
    assert "must be a finished output" in report(raw_set, baseline=0)["detail"]
    assert "'=worse,BLEU" in researcher.get(page_of(raw_set), {"csv": ""}).text


@pytest.mark.parametrize("metric", ["chrf", "ter"])
def test_the_worst_sentence_comes_first(metric, raw_set, add, researcher, project):
    output = add(raw_set, [*RAW[:4], "", *RAW[5:]])
    url = f"/api/projects/{project.pk}/outputs/{output.pk}/sentences/"
    assert researcher.get(url, {"order": "worst", "metric": metric}).json()["results"][0]["line"] == 5


def test_an_output_of_another_length_is_refused_with_both_counts(raw_set, researcher, project):
    values = {"test_set": raw_set.pk, "file": upload("short.en", RAW[:5])}
    detail = researcher.post(f"/api/projects/{project.pk}/outputs/upload/", values).json()["detail"]
    assert "short.en: it has 5 lines, but the test set “news” has 12" in detail
    assert not Output.objects.exists()


def test_the_preview_warns_of_a_change_of_form_and_stores_nothing(raw_set, researcher, project):
    values = {"test_set": raw_set.pk, "file": upload("small.en", [line.lower() for line in TOKENS])}
    preview = researcher.post(f"/api/projects/{project.pk}/outputs/preview/", values).json()
    assert (preview["tokenized"], "without case" in preview["comparison"]) == (True, True)
    assert not Output.objects.exists()


def test_an_output_downloads_as_written_and_as_scored(raw_set, add, researcher):
    url = f"{add(raw_set, TOKENS).get_absolute_url()}file/"
    queries = {"": TOKENS, "?as_scored": RAW, "?as_scored=true": RAW, "?as_scored=false": TOKENS}
    for root in ("", "/api"):
        for query, lines in queries.items():
            assert researcher.get(f"{root}{url}{query}").text.splitlines() == lines


def test_pages_make_as_many_queries_for_many_outputs_as_for_one(raw_set, add, researcher, project):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for page in (page_of(raw_set), f"/projects/{project.pk}/translation/"):
                assert researcher.get(page).status_code == 200
        return len(captured)

    add(raw_set, RAW)
    few = queries()
    add(raw_set, TOKENS), add(raw_set, spoiled(RAW))
    assert queries() == few


def test_references_in_lower_case_are_compared_without_case(make_corpus, add, report):
    test_set = make_corpus(SOURCE, [line.lower() for line in RAW], purpose="evaluation", text_form="raw")
    add(test_set, RAW)
    assert report(test_set)["outputs"][0]["scores"]["wer"]["score"] == 0


def test_tokenised_references_of_a_raw_source_match_running_text(make_corpus, add, report):
    escaped = [line.replace("'", "&apos;") for line in TOKENS]
    test_set = make_corpus(SOURCE, escaped, purpose="evaluation", text_form="raw")
    add(test_set, RAW)
    assert report(test_set)["outputs"][0]["scores"]["ter"]["score"] == 0
    assert Comparison(test_set).references(0) == [TOKENS[0].split()]
