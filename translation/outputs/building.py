"""Building a system and translating a test set with it in one request."""

from django.http import HttpResponse

from translation.outputs.starting import start_output
from translation.systems.api import Systems
from translation.systems.forms import SystemForm
from translation.systems.models import ProjectSystem
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.views import form_page


class BuildForm(SystemForm):
    test_set = CorpusField(
        CorpusPurpose.EVALUATION, needs_target=False, required=False, label="Then translate and score"
    )

    def after_queueing(self, system: ProjectSystem) -> None:
        if test_set := self.cleaned_data["test_set"]:
            start_output(system, test_set)


class BuiltSystems(Systems):
    """Translation systems. A built one's record holds its weights, statistics and the origin of its tags."""

    forms = {**Systems.forms, "create": BuildForm}


@researcher_required
def build(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, BuildForm, project=project)
