import zipfile

import pytest

from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign, Task
from annotation.campaigns.trail import Revision
from annotation.kinds.judgments.report import columns_of
from annotation.managing.forms import CampaignForm
from tests.annotation.campaigns.people import Worker
from tests.processes import sweep_next_week
from tests.web import toy_pairs, upload
from tests.workbench.world import populate
from translation.outputs.forms import UploadOutputForm
from workbench.archives import rows
from workbench.archives.writing import write_archive
from workbench.core.progress import Listener, listening
from workbench.corpora import importing
from workbench.corpora.models import ParallelCorpus
from workbench.jobs import queue
from workbench.projects.forms import NewProjectForm
from workbench.projects.models import Person, Project
from workbench.storage import disk

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def ids(archives, project, run_jobs):
    return populate(project, run_jobs)


def everything():
    return {model: list(model._base_manager.order_by("pk").values()) for model in rows.own_models()}


def without_attempts(state):
    return {model: [row | {"attempt": 0} for row in found] for model, found in state.items()}


def test_a_backup_restores_every_row_and_file(ids, command, tmp_path, make_corpus, settings):
    before, links = everything(), AlignmentSet.objects.get(pk=ids["alignments"]).links.digest
    assert command("backup", tmp_path / "all.zip")[0] == 0
    later = make_corpus(["después"], ["later"])
    assert "--replace" in command("restore", tmp_path / "all.zip")[2]
    assert command("restore", tmp_path / "all.zip", "--replace")[0] == 0
    assert without_attempts(everything()) == without_attempts(before)
    assert (AlignmentSet.objects.get(pk=ids["alignments"]).links.digest, later.folder.exists()) == (
        links,
        False,
    )
    assert command("restore", next(settings.DATA_DIR.glob("before-restore-*")), "--replace")[0] == 0
    assert (ParallelCorpus.objects.first(), later.folder.exists()) == (later, True)


def test_a_backup_keeps_the_files_that_are_freed_while_it_runs(
    archives, make_corpus, run_jobs, command, tmp_path, monkeypatch
):
    deleted = make_corpus(["adiós"], ["goodbye"])
    monkeypatch.setattr(importing, "AT_ONCE_CHARACTERS", 0)
    importing_now = make_corpus(["hola"], ["hello"])

    class Meanwhile(Listener):
        """Is told of progress only after the rows have been copied."""

        def update(self, fraction, label):
            run_jobs()
            ParallelCorpus.objects.filter(pk=deleted.pk).delete()

    with listening(Meanwhile()):
        write_archive(tmp_path / "all.zip")
    disk.sweep()
    assert not deleted.folder.exists() and not (importing_now.folder / "upload").exists()

    assert command("restore", tmp_path / "all.zip", "--replace")[0] == 0
    sweep_next_week()
    assert [corpus.ready for corpus in ParallelCorpus.objects.all()] == [False, True]
    run_jobs()
    assert [corpus.pair(0)["source"] for corpus in ParallelCorpus.objects.all()] == [["hola"], ["adiós"]]


def test_a_project_moves_to_a_server_that_has_others(
    ids, project, command, tmp_path, settings, run_jobs, client
):
    work = list(Revision.objects.values_list("answer", "created", "task__participant__user__name"))
    command("export_project", project.pk, tmp_path / "one.zip")
    assert "on this server already" in command("import_project", tmp_path / "one.zip")[2]
    rows.empty_database()
    settings.DATA_DIR = tmp_path / "elsewhere"
    values = {"name": "Resident", "source_language": "es", "target_language": "en"}
    populate(NewProjectForm.filled(values, person=Person.owner()).submit(), run_jobs)

    assert command("import_project", tmp_path / "one.zip")[0] == 0
    moved = Project.objects.get(name="Trial")
    revisions = Revision.objects.filter(task__item__campaign__project=moved)
    assert list(revisions.values_list("answer", "created", "task__participant__user__name")) == work
    assert not Task.objects.filter(revisions__in=revisions).first().participant.user.credentials.exists()
    client.force_login(Person.owner())
    for job in moved.jobs.all():
        assert job.result_url.startswith(moved.get_absolute_url())
        assert client.get(job.result_url).status_code == 200
    queue.retry((run := TuningRun.of(moved).last()).job)
    assert run.job.arguments == {"id": run.pk}


@pytest.fixture
def judge(ids, project, member, run_jobs):
    outputs = []
    for name in "ab":
        file = upload(name, [f"{name} {line}" for line in toy_pairs(6)[1]])
        values = {"test_set": ids["comparisons"], "file": file}
        outputs.append(UploadOutputForm.filled(values, project=project).submit().pk)
    campaign = CampaignForm.filled({"kind": "judgments", "outputs": outputs}, project=project).submit()
    run_jobs()
    return Worker(campaign, member("judge"))


def verdicts():
    return columns_of(Work(Campaign.objects.get(kind="judgments"))).verdict.tolist()


def test_a_running_server_forgets_the_judgments_that_a_restore_undoes(judge, command, tmp_path):
    judge.save(judge.draw(), {"verdict": "equal"})
    command("backup", tmp_path / "all.zip")
    judge.finish_all()
    assert len(verdicts()) == 6
    command("restore", tmp_path / "all.zip", "--replace")
    assert verdicts() == [0]
    judge.finish_all(lambda _: {"verdict": "equal"})
    assert verdicts() == [0] * 6


def test_a_running_server_finds_judgments_that_come_back_under_other_ids(
    judge, project, command, tmp_path, run_jobs
):
    judge.finish_all()
    before = verdicts()
    command("export_project", project.pk, tmp_path / "one.zip")
    rows.empty_database()
    values = {"name": "Resident", "source_language": "es", "target_language": "en"}
    populate(NewProjectForm.filled(values, person=Person.owner()).submit(), run_jobs)
    command("import_project", tmp_path / "one.zip")
    assert sorted(verdicts()) == sorted(before) and len(before) == 6


def test_a_project_with_human_work_cannot_be_deleted(ids, project, researcher):
    assert researcher.delete(f"/api/projects/{project.pk}/").status_code == 409


def test_an_archive_writes_nothing_outside_its_folder(ids, command, tmp_path):
    command("backup", tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip", "a") as archive:
        archive.writestr("../../outside", "x")
    assert command("restore", tmp_path / "all.zip", "--replace")[0] == 0
    assert not list(tmp_path.rglob("outside"))


def test_other_files_are_refused_in_one_line(ids, command, tmp_path):
    (tmp_path / "text").write_text("no archive")
    command("backup", tmp_path / "all.zip")
    assert "cannot be loaded" in command("import_project", tmp_path / "text")[2]
    assert "no Alignment Workbench project archive" in command("import_project", tmp_path / "all.zip")[2]
