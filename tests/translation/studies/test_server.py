import re
from types import SimpleNamespace

import pytest

from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from tests.alignment.neural.conftest import encoder  # noqa: F401 - a fixture
from tests.annotation.campaigns.people import CLEAN, Worker, tag
from tests.translation.studies.toy import COMPARISON, TUNING, rows, texts, write_study
from tests.web import upload
from translation.engine.studies.data import BuiltSystem
from translation.engine.studies.measures import StudyScorer
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from translation.studies.jobs import _held_out
from translation.studies.models import Study
from translation.systems.models import ProjectSystem
from workbench.jobs import queue, running
from workbench.jobs.models import Job


def test_jobs_give_the_commands_figures(start, run_jobs, researcher, command, tmp_path):
    inputs = texts("train", "mert", "dev", "test", "gold_dev", "gold_test")
    settings = {**TUNING, "seeds": 1, "fractions": "0.5"}
    assert start(inputs, **settings).status_code == 201
    run_jobs()
    assert command("study", write_study(tmp_path, inputs, **settings), "--out", tmp_path / "out")[0] == 0

    study = Study.objects.get()
    for name in ("table-1", "table-2", "models", "tuning-runs", "table-1-on-50", "fractions"):
        served = researcher.get(f"{study.get_absolute_url()}files/{name}.csv")
        assert served.content == (tmp_path / "out" / f"{name}.csv").read_bytes(), name
    assert study.made["F1"][0].tuning == study.made["F, seed 1"][0]
    assert study.made["F1"][0].gold == study.gold_dev
    page = researcher.get(study.get_absolute_url()).text
    for kind in ("alignments", "tuning-runs", "outputs", "corpora"):
        assert researcher.get(re.search(rf'href="([^"]+/{kind}/\d+/)"', page)[1]).status_code == 200


def test_a_study_stops_resumes_and_is_deleted_whole(start, researcher, project):
    study = Study.objects.get(pk=start(texts("train", "mert", "dev", "test"), **TUNING).json()["id"])
    api, page = f"/api/projects/{project.pk}/studies/{study.pk}/", study.get_absolute_url()
    running.execute(queue.runnable(Job.objects.order_by("id")).first().pk)
    progress = researcher.get(f"{api}progress/").json()
    assert 0 < progress["progress"] < 1 and progress["seconds_left"] > 0
    assert "0 of 44 steps are done" in researcher.get(page).text
    assert researcher.get(f"{api}report/").status_code == researcher.delete(api).status_code == 400

    assert {step["status"] for step in researcher.post(f"{api}stop/").json()["steps"]} == {"cancelled"}
    assert {step["status"] for step in researcher.post(f"{api}resume/").json()["steps"]} == {"queued"}
    assert len(TuningRun.objects.earliest("id").history) == 1
    researcher.post(f"{page}stop/")
    assert "The study has stopped" in researcher.get(page).text
    refusal = researcher.delete(f"/api/projects/{project.pk}/outputs/{Output.objects.first().pk}/")
    assert refusal.status_code == 409 and f"because the study “{Study.objects.get()}”" in refusal.text
    assert researcher.delete(api).status_code == 204
    assert not any(model.objects.exists() for model in (Output, ProjectSystem, AlignmentSet, TuningRun))
    assert not Job.objects.exclude(kind="corpora.import_corpus").exists()


def test_a_study_is_not_whole_while_its_systems_have_yet_to_translate(start, researcher, project):
    study = start(texts("train", "mert", "test"), design="system-comparison", seeds=1).json()["id"]
    Job.objects.filter(pk__in=[*ProjectSystem.objects.values_list("job", flat=True)]).update(progress=1)
    Job.objects.filter(pk__in=[*AlignmentSet.objects.values_list("job", flat=True)]).update(progress=1)
    progress = researcher.get(f"/api/projects/{project.pk}/studies/{study}/progress/").json()["progress"]
    assert progress == pytest.approx((2 + 6 * 0.8) / 8)


def test_a_fraction_keeps_the_corpuss_factors(start, make_corpus):
    lines = (
        [" ".join(f"{w}|N|{w[0]}" for w in line.split()) for line in side] for side in texts("train")["train"]
    )
    whole = make_corpus(*lines, text_form="factored")
    start(texts("train", "mert", "dev", "test"), **TUNING | {"seeds": 1}, train=whole.pk, fractions="0.25")
    running.execute(Job.objects.get(kind="translation.draw_sample").pk)
    text = Study.objects.get().made["sample, on 25%"][0].text
    assert len(text.bitext) == 15 and set(text.sides[1].lines()) < set(whole.text.sides[1].lines())
    assert text.factors(1)[1].sentence(0) == [word[0] for word in text.sides[1].sentence(0)]


def test_a_study_that_cannot_run_makes_nothing(start):
    refusal = start(texts("train", "mert", "test"), **TUNING)
    assert refusal.status_code == 400 and "needs a dev set" in refusal.json()["detail"]
    refusal = start(texts("train", "mert", "dev", "test"), **TUNING, fractions="0.001")
    assert refusal.status_code == 400 and "no pair at all" in refusal.json()["detail"]
    assert not Study.objects.exists() and not TuningRun.objects.exists()


def test_tables_3_and_4_fill_in_as_people_work(start, run_jobs, researcher, project, member):
    inputs = texts("train", "mert", "test")
    inputs["test"][0] = [" ".join(sorted(line.split())) for line in inputs["test"][0]]  # the systems disagree
    inputs["test"] = [[*lines, lines[0]] for lines in inputs["test"]]
    words = "\n".join(
        f"{n}\t{word}\t{word}\tNOUN\t_\t_\t0\troot\t_\t_" for n, word in enumerate(("la", "luz"), 1)
    )
    start(inputs, **COMPARISON | {"seeds": 1}, source_treebank=upload("es.conllu", [words, ""] * 3))
    run_jobs()
    study = Study.objects.get()
    assert study.made["nb-graph, seed 1"][0].record.source["tags"]["source"] == "treebank"
    api, fragment = (f"{root}/projects/{project.pk}/judged-studies/{study.pk}/" for root in ("/api", ""))
    assert fragment in researcher.get(study.get_absolute_url()).text
    assert "Open the campaigns" in researcher.get(fragment).text
    page = researcher.get(study.get_absolute_url()).text
    assert f"{fragment}files/report.html" in page  # which will hold Tables 3 and 4
    assert ">Human evaluation<" not in researcher.get(f"{fragment}files/report.html").text
    compared = re.findall(r"outputs=(\d+)", page)
    assert set(map(int, compared)) == {own.pk for own in Output.objects.filter(test_set=study.test)}

    researcher.post(f"{fragment}campaigns/")
    opened = researcher.post(f"{api}campaigns/").json()  # a second click opens no more
    run_jobs()
    judgments, errors = project.campaign_set.order_by("id")
    assert opened == {"campaigns": {"judgments": judgments.pk, "errors": errors.pk}, "tables": []}
    assert [own.output.system.kind[:2] for own in judgments.entrants.all()] == ["pb", "nb"]
    assert judgments.items.count() == 8
    assert "Table 4 waits" in researcher.get(fragment).text

    judge = member("judge")
    judged = Worker(judgments, judge).finish_all(lambda task: {"verdict": "equal"})
    marked = {"clean": False, "tags": [tag(0, 1)]}
    Worker(errors, judge).finish_all(
        lambda task: {"outputs": [marked, CLEAN][: len(task["content"]["outputs"])]}
    )
    for entrant in judgments.entrants.all():
        Output.objects.filter(pk=entrant.output_id).update(name=f"renamed {entrant.number}")
    preference = rows(researcher.get(f"{fragment}files/table-3.csv").content)["Preference"]
    assert judged and (int(preference["Equal"]), int(preference["Identical"])) == (
        len(judged),
        8 - len(judged),
    )
    counts = list(rows(researcher.get(f"{api}files/table-4.csv/").content)["Punctuation"].values())
    assert sum(map(float, counts[2:])) >= 8
    claims = rows(researcher.get(f"{fragment}files/judged-claims.csv").content)
    assert [row["Here Verdict"] for row in claims.values()] == ["within noise"] * 4
    assert "Table 4: Errors by type" in researcher.get(f"{fragment}files/report.html").text
    for link in re.findall(r'href="([^"]+sentences[^"]+)"', researcher.get(fragment).text):
        assert researcher.get(link.replace("&amp;", "&")).status_code == 200

    before = researcher.get(api).json()["tables"]
    third = Output.objects.filter(test_set=study.test).exclude(pk__in=judgments.entrants.values("output"))[0]
    for campaign in (judgments, errors):
        assert (
            researcher.post(f"/api{campaign.get_absolute_url()}grow/", {"outputs": [third.pk]}).status_code
            == 202
        )
    run_jobs()
    assert researcher.get(api).json()["tables"] == before
    refusal = researcher.delete(f"/api/projects/{project.pk}/studies/{study.pk}/")
    assert refusal.status_code == 409 and "because the campaign “" in refusal.text
    assert ProjectSystem.objects.count() == 6


def test_a_set_of_the_first_tokeniser_scores_alike_in_the_report_and_on_its_page(project, make_corpus):
    project.target_language = "tr"
    project.save()
    test_set = make_corpus(
        ["The light is good."], ["Işık İyi."], purpose="evaluation", text_form="raw", lowercase=True
    )
    test_set.record.tokeniser = 1
    written = ["işık i̇yi."]  # the first tokeniser's lower case
    data = SimpleNamespace(sets={"test": _held_out(test_set)}, target=SimpleNamespace(language="tr"))
    results = SimpleNamespace(built=lambda step: BuiltSystem({}, {"test": written}, 0))
    assert Comparison(test_set).reference_lines() == [written]
    assert StudyScorer(data, results).measure([None], "test", ["chrf"])["chrf"].mean == 100


def test_a_study_aligns_with_the_servers_first_encoder(encoder, start, run_jobs, researcher, settings):  # noqa: F811
    settings.ENCODERS = ["minilm"]
    inputs = texts("train", "mert", "test")
    assert start(inputs, **COMPARISON | {"seeds": 1, "aligner": "neural"}).status_code == 201
    run_jobs()
    assert "MiniLM" in AlignmentSet.objects.get().record.encoder["name"]
    assert set(Job.objects.values_list("status", flat=True)) == {"done"}
    assert "MiniLM" in researcher.get(f"{Study.objects.get().get_absolute_url()}files/settings.csv").text
