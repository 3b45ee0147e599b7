"""Files go when nothing needs them, and never before."""

from contextlib import ExitStack

import numpy as np
import pytest

from tests.processes import stray_files, sweep_next_week
from workbench.archives import rows
from workbench.core import store
from workbench.corpora import importing
from workbench.corpora.models import ParallelCorpus
from workbench.jobs import queue, running, shared_work
from workbench.jobs.models import Job
from workbench.storage import disk

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("archives")]


def share(build=lambda: {"values": np.arange(3)}):
    return store.shared("trial", {}, build)["values"].tolist()


@pytest.fixture
def shared(project, corpus, run_jobs, monkeypatch):
    """The folder of the work that a job has shared."""
    monkeypatch.setattr(running, "_handler", lambda kind: lambda run: share())
    queue.enqueue(project, "trial.share", "Share")
    run_jobs()
    assert any(shared_work.folder_of(project.pk).iterdir())
    return shared_work.folder_of(project.pk)


def test_deleting_a_project_leaves_none_of_its_text(project, owner, shared, settings):
    project.delete_as(owner)
    assert not [*settings.DATA_DIR.glob("results/*"), *settings.DATA_DIR.glob("shared/*")]


def test_deleting_a_result_frees_its_files_and_the_work_made_of_it(corpus, shared):
    corpus.delete()
    assert not corpus.folder.exists() and not shared.exists()


def test_shared_work_stays_while_it_is_fresh_or_jobs_are_under_way(project, corpus, shared):
    shared_work.sweep()
    job = queue.enqueue(project, "trial.share", "Share")
    corpus.delete()
    sweep_next_week()
    assert shared.exists()
    queue.cancel(job)
    shared_work.sweep()
    assert not shared.exists()


def test_a_run_survives_the_removal_of_shared_work_as_it_is_written(tmp_path):
    class Removing:
        def __array__(self, dtype=None, copy=None):
            store.remove(tmp_path / "shared")
            return np.arange(3)

        def tolist(self):
            return "as built"

    with store.sharing_work(tmp_path / "shared"):
        assert share(lambda: {"values": Removing()}) == "as built"
        assert share() == share(pytest.fail) == [0, 1, 2]


def test_what_a_cancelled_job_writes_after_its_result_is_deleted_goes_too(make_corpus, run_jobs, monkeypatch):
    def cancel_and_delete(corpus, *arguments):
        queue.cancel(corpus.job)
        ParallelCorpus.objects.get().delete()
        store_rows(corpus, *arguments)

    store_rows = importing._store_rows
    monkeypatch.setattr(importing, "_store_rows", cancel_and_delete)
    monkeypatch.setattr(importing, "AT_ONCE_CHARACTERS", 0)
    corpus = make_corpus(["hola"], ["hello"])
    run_jobs()
    assert corpus.folder.exists() and not Job.objects.exists()
    disk.sweep()
    assert not stray_files()


def test_a_request_under_way_keeps_its_files_until_it_is_long_dead(project):
    result = ParallelCorpus(project=project)
    with result.storing():
        store.save(result.folder / "part", "trial", {}, {})
        (draft := store.draft_beside(result.folder / "part")).mkdir()
        disk.sweep()
        assert draft.exists()
        sweep_next_week()
        assert not result.folder.exists()


def test_a_sweep_spares_a_deleted_result_that_a_restore_is_bringing_back(corpus, monkeypatch):
    def no_row_yet(*_):
        restoring.close()
        return False

    monkeypatch.setattr(disk, "_needed", no_row_yet)
    with ExitStack() as restoring:
        restoring.enter_context(disk.archiving())
        corpus.delete()
        disk.sweep()
    assert (corpus.folder / "text").exists()


def test_a_worker_given_an_empty_database_removes_no_result(corpus):
    rows.empty_database()
    sweep_next_week()
    assert (corpus.folder / "text").exists()
