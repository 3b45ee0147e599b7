import signal

from tests.processes import end, jobs_ended, outlast, until
from tests.translation.studies.toy import TUNING, texts, write_study
from translation.studies.models import Study
from workbench.jobs.models import Job

TABLES = ("table-1", "table-2", "models", "tuning-runs")


def test_a_study_on_two_workers_of_which_one_is_killed_gives_the_undisturbed_figures(
    spawn, start, researcher, command, tmp_path
):
    inputs, settings = texts("train", "mert", "dev", "test", "gold_dev", "gold_test"), {**TUNING, "seeds": 1}
    assert command("study", write_study(tmp_path, inputs, **settings), "--out", tmp_path / "out")[0] == 0
    assert start(inputs, **settings).status_code == 201

    doomed = spawn("worker", "--jobs", "1", trap="hang rename 4")
    assert doomed.stdout.readline() == "trapped\n"  # with a part written, but not yet in place
    held = Job.objects.get(status="running")
    survivor = spawn("worker")
    until(Job.objects.filter(status="done", worker__endswith=f":{survivor.pid}").exists)
    end(doomed)
    outlast(doomed)
    until(jobs_ended)

    held.refresh_from_db()
    assert doomed.returncode == -signal.SIGKILL
    assert not list(Job.objects.exclude(status="done").values_list("title", "error"))
    assert held.worker.endswith(f":{survivor.pid}") and held.log.filter(text__contains="resumes").exists()
    assert Job.objects.filter(status="done", worker__endswith=f":{doomed.pid}").exists()
    for name in TABLES:
        served = researcher.get(f"{Study.objects.get().get_absolute_url()}files/{name}.csv")
        assert served.content == (tmp_path / "out" / f"{name}.csv").read_bytes(), name
