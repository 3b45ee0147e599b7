"""A project with one of everything that has an address, made without compiling a kernel."""

from alignment.gold.forms import GoldForm
from alignment.sets.importing import ImportLinksForm
from alignment.tuning.forms import TuningForm
from annotation.campaigns.schemes import ProjectScheme
from annotation.campaigns.trail import Revision
from annotation.engine.schemes import VILAR
from annotation.managing.forms import CampaignForm
from annotation.managing.hiring import JoinLinkForm
from tests.annotation.campaigns.people import Worker
from tests.web import TOY_LINKS, toy_pairs, upload
from translation.outputs.forms import UploadOutputForm
from translation.studies.forms import StudyForm
from translation.studies.pages import stop
from translation.systems.forms import ExportForm, SystemForm
from workbench.corpora.forms import CorpusForm
from workbench.jobs import queue
from workbench.projects.models import Credential, Person


def populate(project, run_jobs):
    """Gives each object's id, by the first part of its address."""

    def submit(form, **values):
        return form.filled(values, project=project).submit()

    def text(seed=0):
        return dict(
            zip(("source", "target"), (upload("text", side) for side in toy_pairs(6, seed)), strict=True)
        )

    corpus = submit(CorpusForm, **text())
    test_set = submit(CorpusForm, **text(), purpose="evaluation")
    gold = submit(GoldForm, **text(), links=upload("gold", [TOY_LINKS] * 6))
    alignment = submit(ImportLinksForm, corpus=corpus.pk, links=upload("links", [TOY_LINKS] * 6))
    output = submit(UploadOutputForm, test_set=test_set.pk, file=upload("outside", toy_pairs(6, seed=1)[1]))
    campaign = submit(CampaignForm, kind="links")
    run_jobs()
    system = submit(SystemForm, alignment=alignment.pk)
    unbuilt = [
        system,
        submit(ExportForm, system=system.pk),
        submit(TuningForm, corpus=corpus.pk, gold=gold.pk),
    ]
    for result in unbuilt:
        queue.cancel(result.job)
    sets = {
        "train": corpus.pk,
        "mert": submit(CorpusForm, **text(5), purpose="evaluation").pk,
        "test": test_set.pk,
    }
    stop(study := submit(StudyForm, design="system-comparison", seeds=1, **sets))
    annotator = project.memberships.create(
        person=Person.objects.create(name="annotator"), roles=["annotator"]
    )
    worker = Worker(campaign, annotator)
    worker.save(task := worker.draw())
    scheme = ProjectScheme.objects.create(project=project, definition=VILAR.record)
    return {
        **dict.fromkeys(("campaigns", "work", "results", "imported-campaigns"), campaign.pk),
        **dict.fromkeys(("members", "people"), annotator.pk),
        **dict(zip(("systems", "system-exports", "tuning-runs"), (each.pk for each in unbuilt), strict=True)),
        **dict.fromkeys(("studies", "judged-studies"), study.pk),
        "corpora": corpus.pk,
        "comparisons": test_set.pk,
        "gold-sets": gold.pk,
        "alignments": alignment.pk,
        "outputs": output.pk,
        "jobs": corpus.job_id,
        "schemes": scheme.pk,
        "reviews": campaign.pk,
        "items": campaign.items.first().pk,
        "tasks": task["id"],
        "revisions": Revision.objects.get(task=task["id"]).pk,
        "join-links": JoinLinkForm.filled({}, project=project, campaign=campaign, issuer=Person.owner())
        .submit()
        .pk,
        "tokens": Credential.issue(annotator.person, Credential.Kind.TOKEN).pk,
    }
