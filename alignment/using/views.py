"""The pages on which an alignment set is used."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from alignment.sets.models import AlignmentSet
from alignment.using import cleaning
from alignment.using.dictionary import FILES, DictionaryQuery
from alignment.using.labelling import LabelsForm
from alignment.using.sentences import MarkedPair, pieces
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.pagination import paginate
from workbench.web.views import form_page

ROWS_PER_PAGE = 25
EXAMPLE_CHARACTERS, SENTENCE_CHARACTERS = 110, 1500  # beside an entry, and where pairs are read


def _about(project: Project, pk: int) -> dict[str, Any]:
    """The arguments of a `SetForm`, which its page's template gets too."""
    return {"project": project, "alignment": get_object_or_404(AlignmentSet.of(project), pk=pk)}


def _with_pieces(pair: MarkedPair, most: int = SENTENCE_CHARACTERS) -> dict[str, Any]:
    return {**pair, "source": pieces(pair["source"], most), "target": pieces(pair["target"], most)}


@researcher_required
def dictionary(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = DictionaryQuery.from_query(request.GET, **_about(project, pk))
    page = paginate(request, form.entries(), ROWS_PER_PAGE)
    rows = [(entry, _with_pieces(entry["examples"][0], EXAMPLE_CHARACTERS)) for entry in page]
    context = {"alignment": form.alignment, "form": form, "page": page, "rows": rows, "files": FILES}
    return render(request, "alignment/using/dictionary.html", context)


@researcher_required
def entry(request: MemberRequest, project: Project, pk: int, number: int) -> HttpResponse:
    form = DictionaryQuery.from_query(request.GET, **_about(project, pk))
    context = {"alignment": form.alignment, "entry": form.entry(number)}
    page = paginate(request, form.examples(number), ROWS_PER_PAGE)
    context |= {"page": page, "pairs": list(map(_with_pieces, page))}
    return render(request, "alignment/using/entry.html", context)


@researcher_required
def dictionary_file(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return DictionaryQuery.from_query(request.GET, **_about(project, pk)).file()


@researcher_required
def worst_pairs(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    alignment = _about(project, pk)["alignment"]
    page = paginate(request, cleaning.worst_pairs(alignment), ROWS_PER_PAGE)
    landmarks = [(own, (own["rank"] - 1) // ROWS_PER_PAGE + 1) for own in cleaning.landmarks(alignment)]
    pairs = list(map(_with_pieces, page))
    context = {"alignment": alignment, "page": page, "pairs": pairs, "landmarks": landmarks}
    return render(request, "alignment/using/worst.html", context)


@researcher_required
def scores_file(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return cleaning.scores_file(_about(project, pk)["alignment"])


@researcher_required
def clean(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    return form_page(request, cleaning.CleanForm, **_about(project, pk))


@researcher_required
def labels(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    """Unlike other forms, this one answers with a file."""
    about, template = _about(project, pk), "alignment/using/labels.html"
    if request.method != "POST" or "preview" in request.GET:
        return form_page(request, LabelsForm, template, **about)
    form = LabelsForm(request.POST, request.FILES, **about)
    return form.save() if form.is_valid() else render(request, template, {"form": form, **about}, status=400)
