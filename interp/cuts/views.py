"""The list of cuts, a cut's page, and what they ask to have done."""

from functools import partial
from threading import Semaphore
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from animestudio.actions import action, sent
from animestudio.database import release_connection
from animestudio.pages import never_changes, page_of
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from interp.cuts import editing, starting
from interp.cuts.actions import ACTIONS, MOST_COMMENT
from interp.cuts.assembling import USUAL_COUNT
from interp.cuts.document import MOST_FRAMES, USUAL_SIZE
from interp.cuts.forms import ExportForm, ImportForm
from interp.cuts.models import Cut
from interp.cuts.state import cut_state
from interp.cuts.store import SHRINKS, Store
from interp.engine.timing import MOST_INBETWEENS
from interp.forms import NameForm

# A browser asks for six cels at once, and a large one takes hundreds of megabytes while it is made.
_shrinking = Semaphore(3)


@requires(Role.VIEWER)
@never_cache
def cuts(request: HttpRequest, project: Project) -> HttpResponse:
    page = page_of(request, project.cuts.all())
    context = {
        "project": project,
        "page": page,
        "cards": [_card(cut) for cut in page],
        "count": USUAL_COUNT,
        "most_inbetweens": MOST_INBETWEENS,
    }
    return render(request, "cuts/list.html", context)


def _card(cut: Cut) -> dict[str, Any]:
    document = editing.document_of(cut)
    layers = [layer for _, layer in document.stacked() if not layer.background]
    keys = [layer.keys[key].picture for layer in layers for key in layer.order]
    pictures = [picture for picture in keys if picture][:2] or sorted(document.pictures)[:1]
    return {
        "cut": cut,
        "thumbnails": [reverse("pictures:thumbnail", args=[cut.project_id, picture]) for picture in pictures],
        "layers": len(layers),
        "keys": len(keys),
        "length": "{}+{:02}".format(*divmod(document.length, document.rate)),
    }


@action(Role.EDITOR)
def start_import(request: HttpRequest, project: Project) -> dict[str, Any]:
    return starting.start_import(project, user_of(request), sent(request, ImportForm)).snapshot()


@requires(Role.VIEWER)
@never_cache
def cut(request: HttpRequest, project: Project, cut_id: int) -> HttpResponse:
    cut = get_object_or_404(project.cuts, pk=cut_id)
    setup = {
        "project": project.pk,
        "cut": cut.pk,
        "url": cut.get_absolute_url(),
        "user": request.user.pk,
        "canEdit": project.can_edit,
        "usualSize": USUAL_SIZE,
        "mostFrames": MOST_FRAMES,
        # Names this cut's undo history in the browser, apart from another person's or another studio's.
        "memory": f"cut-{cut.pk}-{request.user.pk}-{project.created.timestamp()}",
        "state": cut_state(cut.pk),
    }
    context = {"project": project, "cut": cut, "setup": setup}
    return render(
        request, "cuts/cut.html", context | {"most_inbetweens": MOST_INBETWEENS, "most_comment": MOST_COMMENT}
    )


@action(Role.EDITOR)
def act(request: HttpRequest, project: Project, cut_id: int) -> dict[str, Any]:
    cut = get_object_or_404(project.cuts, pk=cut_id)
    try:
        return sent(request, ACTIONS).do(cut, user_of(request))._asdict() | {"state": cut_state(cut.pk)}
    except Cut.DoesNotExist:
        raise Http404 from None


@requires(Role.VIEWER)
@never_changes
def cel(request: HttpRequest, project: Project, cut_id: int, name: str, shrink: str, kind: str) -> HttpResponse:
    """A key, by its picture's hash, or an in-between, by its pixels' hash."""
    store = Store(get_object_or_404(project.cuts.only("project"), pk=cut_id))
    if int(shrink) not in SHRINKS:
        raise Http404
    pixels = get_object_or_404(project.pictures, sha256=name).pixels if len(name) == 64 else partial(store.pixels, name)
    release_connection()
    try:
        with _shrinking:
            data = store.for_browser(name, int(shrink), pixels, background=kind == "plate")
    except FileNotFoundError:
        raise Http404 from None
    return HttpResponse(data, content_type="application/octet-stream")


@action(Role.VIEWER)
def export(request: HttpRequest, project: Project, cut_id: int) -> dict[str, Any]:
    cut = get_object_or_404(project.cuts, pk=cut_id)
    return starting.start_export(cut, user_of(request), sent(request, ExportForm).format).snapshot()


@requires(Role.EDITOR)
@require_POST
def rename(request: HttpRequest, project: Project, cut_id: int) -> HttpResponse:
    cut, form = get_object_or_404(project.cuts, pk=cut_id), NameForm(request.POST)
    if form.is_valid():
        project.cuts.filter(pk=cut_id).update(name=form.cleaned_data["name"])
        editing.announce(cut_id)
    else:
        messages.error(request, "A cut needs a name of at most 100 characters.")
    return redirect(cut)


@requires(Role.EDITOR)
@require_POST
def delete(request: HttpRequest, project: Project, cut_id: int) -> HttpResponse:
    cut = get_object_or_404(project.cuts, pk=cut_id)
    editing.delete_cut(cut, user_of(request))
    messages.success(request, f"Moved “{cut.name}” to the bin. Its keys are still among the project’s pictures.")
    return redirect("cuts:list", project.pk)
