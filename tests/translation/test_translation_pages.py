import gzip
import io
import zipfile

import pytest

from alignment.sets.models import AlignmentSet
from alignment.tuning.models import TuningRun
from alignment.tuning.registry import REGISTERED
from tests.translation.toy import pairs
from tests.web import signed_in, upload
from translation.engine.settings import SYSTEMS
from translation.outputs.building import BuildForm
from translation.outputs.models import Output
from translation.systems.engine_inputs import eval_set
from translation.systems.models import Export, ProjectSystem
from workbench.core.tokenising import tokenize_lines
from workbench.jobs.models import Job

QUICK = {"rounds": 2, "restarts": 2}


@pytest.fixture
def alignment(project, make_corpus):
    source, target, links = pairs(120)
    corpus = make_corpus(source, target, name="train")
    linked = AlignmentSet.objects.create(project=project, name="links", corpus=corpus, method="imported")
    linked.store_links(corpus.text.bitext, links)
    return linked


@pytest.fixture
def held_out(make_corpus):
    source, target, _ = pairs(12, seed=1)
    return make_corpus([*source, ""], [*target, ""], name="held out", purpose="evaluation")


@pytest.fixture
def build(project, alignment, run_jobs):
    def build_system(check=True, **values):
        system = BuildForm.filled({"alignment": alignment.pk, **QUICK, **values}, project=project).submit()
        run_jobs(check)
        return ProjectSystem.objects.get(pk=system.pk)

    return build_system


@pytest.fixture
def api(project):
    return f"/api/projects/{project.pk}"


@pytest.mark.parametrize("kind", SYSTEMS)
def test_every_system_is_built_tuned_and_scored_through_the_api(
    kind, researcher, api, alignment, held_out, run_jobs
):
    values = {
        "alignment": alignment.pk,
        "system": kind,
        "mert": held_out.pk,
        "test_set": held_out.pk,
        **QUICK,
    }
    created = researcher.post(f"{api}/systems/", values, format="json").json()
    system = f"{api}/systems/{created['id']}"
    assert researcher.post(f"{system}/translate/", {"text": "El gato"}).status_code == 400
    run_jobs()

    output = researcher.get(f"{api}/outputs/").json()["results"][0]
    assert researcher.get(f"{api}/outputs/{output['id']}/scores/").json()["bleu"]["score"] > 80
    typed = researcher.post(f"{system}/translate/", {"text": "El gato rojo ve un perro.\n\nñu"}).json()
    assert [line["text"] for line in typed["translations"]] == ["The red cat sees a dog.", "", "ñu"]
    page = researcher.get(ProjectSystem.objects.get().get_absolute_url()).text
    assert ("word classes induced" in page) == (kind in ("pbf-distance", "pbf-msd", "nb-smr", "nb-graph"))
    assert ("Distortion limit" in page) == kind.startswith("pb")


def test_an_output_shows_the_units_behind_each_sentence(build, held_out, researcher, api):
    output = build(test_set=held_out.pk).outputs.get()
    row = researcher.get(f"{api}/outputs/{output.pk}/sentences/").json()["results"][0]
    (translation,) = row["translations"]
    assert [word for unit in translation["units"] for word in unit["target"]] == translation["tokens"]
    assert sorted(word for unit in translation["units"] for word in unit["source"]) == sorted(row["source"])
    assert researcher.get(output.get_absolute_url()).text.count('class="units"') == 12


def test_a_test_set_is_translated_once_by_each_system(build, held_out, researcher, api, run_jobs):
    values = {"system": build().pk, "test_set": held_out.pk}
    assert researcher.post(f"{api}/outputs/", values).status_code == 201
    assert "already" in researcher.post(f"{api}/outputs/", values).json()["detail"]


def test_a_retried_job_does_not_build_again(build, run_jobs, monkeypatch):
    system = build()
    Job.objects.filter(pk=system.job_id).update(status="queued")
    monkeypatch.delattr("translation.engine.recipes.Trainer")
    run_jobs()
    assert ProjectSystem.objects.get().record == system.record


def test_files_of_the_form_reach_the_system(build):
    treebank = upload(
        "es.conllu", ["1\tgato\tgato\tNOUN\t_\t_\t0\t_\t_\t_", "2\tve\tver\tVERB\t_\t_\t0\t_\t_\t_"]
    )
    plain, fed = (
        build(),
        build(system="pbf-msd", source_treebank=treebank, monolingual=upload("more", ["zebra"])),
    )
    assert "es.conllu" in fed.record.source["tags"]["description"]
    assert fed.record.language_models[0]["words"] == plain.record.language_models[0]["words"] + 1


def test_a_bad_treebank_is_refused_at_once(researcher, api, alignment):
    values = {
        "alignment": alignment.pk,
        "system": "nb-graph",
        "source_treebank": upload("notes.txt", ["a b"]),
    }
    assert "notes.txt, line 1" in researcher.post(f"{api}/systems/", values).json()["detail"]
    assert not ProjectSystem.objects.exists()


@pytest.mark.parametrize("field", ["arpa", "weights"])
def test_a_bad_model_file_is_refused_at_once(researcher, api, alignment, field):
    response = researcher.post(
        f"{api}/systems/", {"alignment": alignment.pk, field: upload("mine.txt", ["x"])}
    )
    assert response.json()["detail"].startswith("mine.txt: it has no ")
    assert not ProjectSystem.objects.exists()


def test_a_moses_ini_turns_smoothing_off(build):
    lines = ["[weight]", "Distortion0= 1", "LM0= 0.25", "WordPenalty0= 1", "PhrasePenalty0= 1"]
    system = build(system="pb-distance", weights=upload("moses.ini", [*lines, "TranslationModel0= 1 1 1 1"]))
    assert system.settings.phrase_smoothing == "none"


def test_exports_are_written_by_jobs_and_go_with_their_system(
    build, held_out, researcher, api, run_jobs, django_capture_on_commit_callbacks
):
    system = build()

    def export(**values):
        created = researcher.post(f"{api}/system-exports/", {"system": system.pk, **values}).json()
        run_jobs()
        assert "Download" in researcher.get(Export.objects.get(pk=created["id"]).get_absolute_url()).text
        return b"".join(researcher.get(f"{api}/system-exports/{created['id']}/file/").streaming_content)

    assert b"\\4-grams:" in gzip.decompress(export(format="arpa"))
    assert gzip.decompress(export(format="n-best", test_set=held_out.pk, n_best=3)).startswith(b"0 ||| The")
    assert "moses.ini" in zipfile.ZipFile(io.BytesIO(export(format="moses"))).namelist()
    folders = [own.folder for own in (system, *system.exports.all())]
    with django_capture_on_commit_callbacks(execute=True):
        assert researcher.delete(f"{api}/systems/{system.pk}/").status_code == 204
    assert not any(folder.exists() for folder in folders)


def test_an_n_gram_system_is_not_queued_for_export_to_moses(build, researcher, api):
    values = {"system": build(system="nb-monotone").pk, "format": "moses"}
    assert "phrase-based" in researcher.post(f"{api}/system-exports/", values).json()["detail"]


def test_a_system_with_an_output_stays(build, held_out, researcher, api):
    assert researcher.delete(f"{api}/systems/{build(test_set=held_out.pk).pk}/").status_code == 409
    assert Output.objects.exists()


def test_only_researchers_see_systems_and_outputs(build, held_out, member, researcher, project, api):
    system = build(test_set=held_out.pk)
    judge, here = signed_in(member("judge").person), f"/projects/{project.pk}"
    pages = [system.get_absolute_url(), system.outputs.get().get_absolute_url()]
    pages += [
        f"{here}/{path}/" for path in ("translation", "translation/summary", "systems/new", "outputs/new")
    ]
    pages += [f"{here}/comparisons/{held_out.pk}/", f"{api}/outputs/", f"{api}/comparisons/{held_out.pk}/"]
    assert {(researcher.get(page).status_code, judge.get(page).status_code) for page in pages} == {(200, 403)}


def test_tuning_runs_may_aim_at_the_bleu_of_any_system(project, alignment, held_out):
    assert set(REGISTERED) == set(SYSTEMS)
    sets = {"corpus": alignment.corpus, "mert": held_out, "dev": held_out}
    run = TuningRun(project=project, objective="nb-monotone", record={"settings": {"seed": 1}}, **sets)
    assert REGISTERED[run.objective].prepare(run).evaluate(alignment.links).score > 80


def test_a_typed_sentence_is_translated_in_the_browser(transactional_db, build, visit, owner):
    page = visit(owner, build().get_absolute_url())
    page.get_by_label("A sentence to translate").fill("El gato rojo ve un <b>.")
    page.keyboard.press("Enter")
    assert page.locator(".translated").inner_text() == "The red cat sees a < b >."
    assert page.locator(".units .copied").count() == 3


def test_raw_text_is_cut_as_an_older_systems_training_text_was(project, make_corpus):
    project.source_language = "ja"
    project.save()
    test_set = make_corpus(["私は猫が好きです。"], ["I like cats."], purpose="evaluation", text_form="raw")
    old, new = (eval_set(test_set, version).source for version in (1, test_set.tokeniser))
    assert old == tokenize_lines(["私は猫が好きです。"], "ja", version=1) != new
