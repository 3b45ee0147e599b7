"""Stopping and comparing tuning runs."""

import pytest

from alignment.engine.neural.catalogue import MINILM
from alignment.gold.forms import GoldForm
from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from tests.web import TOY_LINKS, toy_pairs, upload
from workbench.jobs import queue, running


@pytest.fixture
def post(project, researcher, make_corpus):
    corpus = make_corpus(*toy_pairs(40))
    source, target = (upload("gold", side) for side in toy_pairs(25, seed=1))
    files = {"source": source, "target": target, "links": upload("links", [TOY_LINKS] * 25)}
    gold = GoldForm.filled(files, project=project).submit()

    def posted(path, **values):
        inputs = {"corpus": corpus.pk} | ({"gold": gold.pk} if path == "tuning-runs" else {})
        return researcher.post(f"/api/projects/{project.pk}/{path}/", inputs | values).json()["id"]

    return posted


@pytest.mark.parametrize("cancelled", [False, True])
def test_the_alignment_behind_a_stopped_run_takes_its_best_weights(post, researcher, run_jobs, cancelled):
    run = TuningRun.objects.get(pk=post("tuning-runs", evaluations=50))
    post("tuning-runs", evaluations=1)  # it waits, so the first run pauses after each evaluation
    waiting = post("alignments", method="discriminative", tuning=run.pk)
    stop = f"/api{run.get_absolute_url()}stop/"
    assert "no evaluation yet" in researcher.post(stop).json()["detail"]
    for _ in range(3):
        running.execute(run.job_id)
    if cancelled:
        queue.cancel(run.job)
    stopped = researcher.post(stop).json()
    assert researcher.post(stop).json() == stopped
    run_jobs()
    run.refresh_from_db()
    assert (stopped["ready"], len(run.history)) == (True, 3)
    alignment = AlignmentSet.objects.get(pk=waiting)
    assert alignment.ready and alignment.record.weights["weights"] == run.result.weights
    assert ">50<" not in researcher.get(run.get_absolute_url()).context["curve"]  # its axis ends with the run


def test_tables_of_scores_and_runs_fit_a_phone(transactional_db, post, project, run_jobs, visit, owner):
    post("tuning-runs", evaluations=2)
    pk = post("alignments")
    run_jobs()
    page = visit(owner, viewport={"width": 375, "height": 800})
    for path in ("alignment", f"alignments/{pk}"):
        page.goto(f"/projects/{project.pk}/{path}/")
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path
    page.locator("table .menu summary").click()
    with page.expect_download():
        page.get_by_text("The gold links of the same pairs").click()


def test_the_page_suggests_joint_and_draws_runs_together(post, project, researcher, run_jobs):
    assert (
        researcher.get(f"/projects/{project.pk}/tuning-runs/new/").context["form"]["method"].initial
        == "joint"
    )
    joint, other = post("tuning-runs", method="joint"), post("tuning-runs", evaluations=2, name="<other>")
    aligned = post("alignments", method="joint", tuning=joint)
    run_jobs()
    run = TuningRun.objects.get(pk=joint)
    assert len(run.history) == 24
    assert AlignmentSet.objects.get(pk=aligned).record.weights["weights"] == run.result.weights
    page = researcher.get(run.get_absolute_url(), {"compare": other})
    assert "&lt;other&gt;" in page.context["curve"]
    assert run.result.gain.verdict in page.text and "Distortion" in page.text


def test_a_runs_weights_bring_the_encoder_that_they_were_tuned_for(post):
    run = post("tuning-runs", method="neural", encoder="minilm")
    waiting = AlignmentSet.objects.get(pk=post("alignments", method="neural", tuning=run))
    assert waiting.record.settings["encoder"] == MINILM.name
    assert waiting.name == waiting.tuning.name  # which names the method already
