import pytest

from alignment.engine.links import Gold, Links
from alignment.gold.models import GoldSet
from annotation.managing.forms import CampaignForm
from tests.annotation.campaigns.people import MARKS, Worker, numbered_pairs, spoil
from tests.web import upload
from translation.outputs import scheduling
from translation.outputs.forms import UploadOutputForm
from workbench.core.corpus import Bitext


@pytest.fixture
def make_outputs(project, make_corpus, monkeypatch):
    """`make_outputs(source, reference, name=lines, ...)` gives unscored outputs' ids, on a new test set."""
    for slow in ("store_all", "request_scores"):
        monkeypatch.setattr(scheduling, slow, lambda *_: None)

    def make(source, reference, corpus_values=None, **systems):
        test_set = make_corpus(source, reference, purpose="evaluation", **corpus_values or {})
        values = [
            {"test_set": test_set.pk, "name": name, "file": upload("out", systems[name])} for name in systems
        ]
        return [UploadOutputForm.filled(fields, project=project).submit().pk for fields in values]

    return make


@pytest.fixture
def open_campaign(project, make_corpus, make_outputs, run_jobs):
    """`open_campaign(kind, **form_values)`, on 60 toy sentences unless a corpus or outputs are given."""

    def make(kind, systems=2, **values):
        source, target = numbered_pairs(60)
        if kind == "links" and "corpus" not in values:
            values["corpus"] = make_corpus(source, target).pk
        if kind != "links" and "outputs" not in values:
            lines = {name: spoil(target, name) for name in list(MARKS)[:systems]}
            values["outputs"] = make_outputs(source, target, **lines)
        campaign = CampaignForm.filled({"kind": kind, "size": 5, **values}, project=project).submit()
        run_jobs()
        campaign.refresh_from_db()
        return campaign

    return make


@pytest.fixture
def open_documents(open_campaign, make_outputs):
    """As `open_campaign`, on raw text in twenty documents of three lines each."""

    def make(kind, systems=2, **values):
        source, target = numbered_pairs(60)
        lines = {name: spoil(target, name) for name in list(MARKS)[:systems]}
        text = {"text_form": "raw", "documents": upload("documents", [f"d{row // 3}" for row in range(60)])}
        return open_campaign(
            kind, **{"outputs": make_outputs(source, target, text, **lines), "size": 6} | values
        )

    return make


@pytest.fixture
def raw_outputs(make_outputs):
    """`raw_outputs(source, name=lines, ...)`, with the first system's lines as the reference."""
    return lambda source, **systems: make_outputs(
        source, next(iter(systems.values())), {"text_form": "raw"}, **systems
    )


@pytest.fixture
def worker(member):
    """`worker(campaign)` adds an annotator and judge, who works through the API."""
    return lambda campaign: Worker(campaign, member("annotator", "judge"))


@pytest.fixture
def gold(project):
    text = Bitext.from_lines([f"uno dos {n}" for n in range(9)], [f"one two {n}" for n in range(9)])
    links = Links.from_rows([[(0, 0), (1, 1), (2, 2), (0, 1, False)]] * 9)
    return GoldSet.freeze(project, "known", Gold(text, links), {})


@pytest.fixture
def work_page(visit, member):
    """`work_page(campaign)` gives a new person's browser, at their first item."""

    def show(campaign, **options):
        path = f"/projects/{campaign.project_id}/work/{campaign.pk}/"
        page = visit(member("annotator", "judge").person, path, **options)
        page.wait_for_selector("#stage .sentence")
        return page

    return show
