"""Typed records, and the walks over results' inputs."""

import pytest
from django.db.models import RestrictedError

from alignment.gold.forms import GoldForm
from alignment.sets.forms import AlignForm
from alignment.sets.importing import ImportLinksForm
from alignment.tuning.models import TuningRun
from tests.web import TOY_LINKS, toy_pairs, upload
from translation.outputs.models import Output
from translation.systems.forms import SystemForm
from translation.systems.models import ProjectSystem
from workbench.core.records import Record
from workbench.corpora.forms import CorpusForm
from workbench.jobs import queue
from workbench.jobs.lineage import Lineage, Use
from workbench.jobs.models import Job, Status


class Part(Record):
    size: int = 0
    notes: list[str] = []


class Whole(Record):
    name: str | None = None
    part: Part = Part()


def test_a_record_writes_back_what_it_read():
    stored = {"name": None, "part": {"size": 0, "later": [1]}, "unknown": {"a": 1}}
    assert Whole.model_validate(stored).to_json() == stored
    record = Whole()
    assert record.to_json() == {}
    record.part.notes.append("changed in place")
    assert record.to_json() == {"part": {"notes": ["changed in place"]}}
    assert Whole().part.notes == []


@pytest.fixture
def submit(project, run_jobs):
    def submitted(form, run=True, **values):
        made = form.filled(values, project=project).submit()
        if run:
            run_jobs()
        return type(made).objects.get(pk=made.pk)

    return submitted


def text(count, seed, change=str):
    sides = (upload("text", map(change, side)) for side in toy_pairs(count, seed))
    return dict(zip(("source", "target"), sides, strict=True))


@pytest.fixture
def links(submit):
    corpus = submit(CorpusForm, **text(20, 0))
    return submit(ImportLinksForm, corpus=corpus.pk, links=upload("links", [TOY_LINKS] * 20))


def test_an_output_is_marked_when_its_system_has_seen_the_test_set(project, researcher, submit, links):
    mert, dev, test = (submit(CorpusForm, **text(10, seed), purpose="evaluation") for seed in (1, 2, 3))
    again = submit(CorpusForm, **text(10, 1, str.capitalize), purpose="evaluation")
    cut_otherwise = submit(CorpusForm, **text(10, 1, " ".join), purpose="evaluation")
    trained = submit(CorpusForm, **text(10, 0), purpose="evaluation")
    links.tuning = TuningRun.objects.create(
        project=project, name="run", corpus=links.corpus, objective="pb-msd", dev=dev
    )
    links.save()
    system = submit(SystemForm, run=False, alignment=links.pk, mert=mert.pk)

    def uses(test_set):
        output = Output.objects.create(project=project, system=system, test_set=test_set)
        shown = researcher.get(f"/api{output.get_absolute_url()}").json()["record"]
        assert shown.get("informed", False) == bool(output.informed)
        return [(exposure.use, type(exposure.by)) for exposure in output.informed]

    assert researcher.get(f"/projects/{project.pk}/outputs/new/").context["form"]["test_set"].initial == test
    assert uses(test) == []
    assert uses(mert) == uses(again) == uses(cut_otherwise) == [(Use.TUNED, ProjectSystem)]
    assert uses(dev) == [(Use.TUNED, TuningRun)]
    assert uses(trained) == [(Use.LEARNED, type(links))]


def test_a_gold_set_stays_until_the_alignment_that_scores_on_it_is_made(project, submit, links):
    gold = submit(GoldForm, **text(5, 4), links=upload("gold", [TOY_LINKS] * 5))
    alignment = submit(AlignForm, run=False, corpus=links.corpus_id, scored_on=[gold.pk])
    assert Lineage(project.pk).dependents(gold) == [alignment]
    queue.cancel(alignment.job)  # it can be retried
    with pytest.raises(RestrictedError):
        gold.delete()
    Job.objects.update(status=Status.DONE)
    gold.delete()
