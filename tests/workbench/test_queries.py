"""No page and no API list asks the database more often as a project grows."""

from itertools import product

from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from alignment.engine.formats.writing import format_links
from alignment.sets.forms import SymmetrizeForm
from alignment.sets.importing import ImportLinksForm
from alignment.sets.models import AlignmentSet
from annotation.campaigns.models import Task
from annotation.managing.forms import CampaignForm
from annotation.results.forms import ImportForm
from tests.annotation.campaigns.people import Worker, tag
from tests.web import signed_in, toy_pairs, upload
from tests.workbench.test_access import address, routes
from tests.workbench.world import populate
from translation.outputs.building import BuildForm
from translation.outputs.forms import UploadOutputForm
from translation.systems.forms import ExportForm
from workbench.projects.forms import NewProjectForm
from workbench.projects.models import Person

ANSWERS = {
    "links": None,
    "judgments": {"verdict": "equal"},
    "errors": {"outputs": [{"tags": [tag(0, 1)]}] * 2},
}
QUERIES = {  # what a route needs to be asked
    "trace/": {"line": 1},
    "concordance/": {"word": "la"},
    "sentences/": {"first": "a", "second": "b", "verdict": "equal", "system": "a"},
}


def fill(person, size, run_jobs):
    """A new project with `size` of everything, the ids to try in routes, and a campaign of each sort."""
    values = {"name": f"Size {size}", "source_language": "es", "target_language": "en"}
    project = NewProjectForm.filled(values, person=person).submit()
    ids = [populate(project, run_jobs) for _ in range(size)][-1]

    def submit(form, **values):
        made = form.filled(values, project=project).submit()
        run_jobs()
        return made

    test_set, outputs = ids["comparisons"], []
    for name in "ab":
        file = upload(name, [f"{name} {line}" for line in toy_pairs(6)[1]])
        outputs.append(submit(UploadOutputForm, test_set=test_set, file=file).pk)
    rankings = ["srcIndex,judgeId,system1Id,system1rank,system2Id,system2rank"]
    rankings += [f"{line + 1},judge {line},a,1,b,{1 + line % 2}" for line in range(2 * size)]
    judges = [project.memberships.get(person=person)] + [
        project.memberships.create(person=Person.objects.create(name="judge"), roles=["researcher"])
        for _ in range(size)
    ]
    forward = AlignmentSet.objects.get(pk=ids["alignments"])
    reverse = submit(
        ImportLinksForm, corpus=forward.corpus_id, links=upload("r", format_links(forward.links))
    )
    for _ in range(size):
        combined = submit(SymmetrizeForm, forward=forward.pk, reverse=reverse.pk)
        system = submit(BuildForm, alignment=combined.pk, system="pb-distance", test_set=test_set)
        submit(ExportForm, system=system.pk)
        campaigns = [submit(ImportForm, file=upload("judged.csv", rankings), test_set=test_set)]
        for kind, answer in ANSWERS.items():
            chosen = {} if kind == "links" else {"outputs": outputs}
            campaigns.append(submit(CampaignForm, kind=kind, size=size, people_per_item=size + 1, **chosen))
            for judge in judges:
                Worker(campaigns[-1], judge).finish_all(lambda _, answer=answer: answer)
    built = {"systems": system.pk, "outputs": system.outputs.get().pk, "alignments": combined.pk}
    of_campaigns = [dict.fromkeys(("campaigns", "work", "results"), own.pk) for own in campaigns]
    return project, [ids, *(ids | built | own for own in of_campaigns)], campaigns


def query_counts(person, size, run_jobs):
    """By route and variant, for the pages that open. Each follows a save, so results are computed anew."""
    project, variants, campaigns = fill(person, size, run_jobs)
    client, counts, seen = signed_in(person), {}, {"/api/schema/"}
    saved = Task.objects.filter(participant__campaign__in=campaigns[1:])
    client.get(
        address("/projects/<project_id>/comparisons/<pk>/", project, variants[0])
    )  # reads all campaigns
    for (variant, ids), route in product(enumerate(variants), routes()):
        if (url := address(route, project, ids)) in seen:
            continue
        seen.add(url)
        saved.update(revision=F("revision") + 1)
        with CaptureQueriesContext(connection) as queries:
            response = client.get(url, next((own for end, own in QUERIES.items() if url.endswith(end)), {}))
        if response.status_code == 200:
            counts[route, variant] = len(queries)
    return counts


def test_no_page_needs_more_queries_in_a_larger_project(owner, run_jobs):
    small, large = query_counts(owner, 1, run_jobs), query_counts(owner, 2, run_jobs)
    assert len(small) > 200
    assert {page: (small[page], large[page]) for page in small if large[page] > small[page]} == {}
