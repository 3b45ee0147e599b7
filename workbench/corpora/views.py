from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from workbench.corpora import contents
from workbench.corpora.forms import CorpusForm
from workbench.corpora.models import ParallelCorpus, TextForm
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.forms import switched_on
from workbench.web.pagination import paginate
from workbench.web.views import delete_and_return, form_page


@researcher_required
def index(request: MemberRequest, project: Project) -> HttpResponse:
    return render(request, "corpora/index.html", {"corpora": ParallelCorpus.of(project)})


@researcher_required
def summary(request: MemberRequest, project: Project) -> HttpResponse:
    return render(request, "corpora/table.html", {"corpora": ParallelCorpus.of(project)[:6]})


@researcher_required
def upload(request: MemberRequest, project: Project) -> HttpResponse:
    return form_page(request, CorpusForm, project=project)


@researcher_required
def detail(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    corpus = get_object_or_404(ParallelCorpus.of(project), pk=pk)
    is_raw = corpus.text_form == TextForm.RAW
    context: dict[str, Any] = {
        "corpus": corpus,
        "is_raw": is_raw,
        "as_tokens": not is_raw or switched_on(request.GET, "tokens"),
    }
    if corpus.ready:
        line = request.GET.get("line", "")
        context["one_line"] = line.isdecimal() and len(line) < 10 and 1 <= int(line) <= corpus.pairs
        if context["one_line"]:
            context["page"] = paginate(request, [corpus.pair(int(line) - 1)])
        else:
            found = contents.pairs(corpus, request.GET.get("word", ""), request.GET.get("document", ""))
            context["page"] = paginate(request, found)
    return render(request, "corpora/detail.html", context)


@researcher_required
def side(request: MemberRequest, project: Project, pk: int, number: int) -> HttpResponse:
    corpus = get_object_or_404(ParallelCorpus.of(project), pk=pk)
    return contents.side_file(corpus, number, switched_on(request.GET, "raw"))


@researcher_required
def documents(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return contents.documents_file(get_object_or_404(ParallelCorpus.of(project), pk=pk))


@researcher_required
@require_POST
def delete(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return delete_and_return(request, get_object_or_404(ParallelCorpus.of(project), pk=pk), "corpora:index")
