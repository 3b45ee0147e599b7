"""What most pages are made of."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django_htmx.http import HttpResponseClientRedirect, retarget

from workbench.core.errors import InputError
from workbench.web.forms import ActionForm


def form_page(
    request: HttpRequest,
    form_class: type[ActionForm],
    template: str = "workbench/form_page.html",
    **kwargs: Any,
) -> HttpResponse:
    """Show a form, preview it or save it. `kwargs` go to the form and the template.

    `?field=value` fills a field in. Forms with files post through htmx, so that a refusal keeps them chosen.
    """
    if request.method != "POST":
        form = form_class(**kwargs)
        form.prefilled = form.fields.keys() & request.GET
        form.initial.update({name: _initial(form, name, request) for name in form.prefilled})
        return render(request, template, {"form": form, **kwargs})
    form = form_class(request.POST, request.FILES, **kwargs)
    in_place = "HX-Request" in request.headers
    try:
        if form.is_valid() and "preview" in request.GET and form.preview_template:
            return render(request, form.preview_template, {"preview": form.preview(), **kwargs})
        if form.is_valid():
            url = form.save().get_absolute_url()
            return HttpResponseClientRedirect(url) if in_place else redirect(url)
    except InputError as error:
        form.add_error(None, str(error))
    if in_place:
        problems = render(request, "workbench/problems.html", {"problems": form.problems()})
        problems["HX-Reswap"] = "innerHTML show:window:top"
        return retarget(problems, "#preview")
    return render(request, template, {"form": form, **kwargs}, status=400)


def _initial(form: ActionForm, name: str, request: HttpRequest) -> Any:
    return form.fields[name].widget.value_from_datadict(request.GET, request.FILES, name)


def delete_and_return(request: HttpRequest, thing: Any, url_name: str) -> HttpResponse:
    """Delete something of a project, and go to the list that held it."""
    thing.delete()
    messages.success(request, f"Deleted “{thing}”.")
    return redirect(url_name, thing.project_id)


def download(
    content: bytes | str, filename: str, content_type: str = "text/plain; charset=utf-8"
) -> HttpResponse:
    """A file to save. `filename` may hold a user's text."""
    safe = "".join(letter if letter.isalnum() or letter in " .-" else "_" for letter in filename)
    disposition = str(content_disposition_header(as_attachment=True, filename=safe))
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})


def download_lines(lines: Iterable[str], filename: str) -> HttpResponse:
    return download("".join(f"{line}\n" for line in lines), filename)
