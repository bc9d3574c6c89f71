"""The hierarchy's editor."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from animestudio.actions import action, sent, sent_file
from animestudio.archives import check_marks
from animestudio.projects.access import requires, user_of
from animestudio.projects.models import Project, Role
from animestudio.projects.turns import turn_in
from animestudio.words import counted
from tagging import proposing
from tagging.editing import Draft
from tagging.engine.basics import TaggingError
from tagging.engine.files.tables import relations
from tagging.engine.files.text import decoded
from tagging.engine.names import Category
from tagging.forms import DismissForm, EditForm
from tagging.views.common import show
from tagging.vocabulary import Postings, vocabulary_of

_LARGEST_FILE = 64 * 2**20


@requires(Role.VIEWER)
def page(request: HttpRequest, project: Project) -> HttpResponse:
    return show(request, project, "hierarchy", categories=list(Category))


@requires(Role.VIEWER)
def vocabulary(request: HttpRequest, project: Project) -> JsonResponse:
    """All of it, so that the browser can search and complete without asking again."""
    known = vocabulary_of(project)
    counts = dict(project.tags.filter(count__gt=0).values_list("pk", "count"))
    if "implied" in request.GET:  # It reads every tag's pictures, which completing a name has no need of.
        postings, hierarchy, used = Postings(project), known.hierarchy, set(counts)
        postings.any_of(used)  # Read together here, or each parent would make a query of its own.
        for tag in hierarchy.ancestors(used):
            counts[tag] = len(postings.any_of(hierarchy.with_descendants([tag]) & used))
    return JsonResponse(
        {
            "tags": [[name, known.categories[tag], counts.get(tag, 0)] for tag, name in known.names.items()],
            "links": [[known.names[child], known.names[parent]] for child, parent in known.links],
            "aliases": [[name, known.names[tag]] for name, tag in known.aliases.items()],
        }
    )


@action(Role.EDITOR)
def edit(request: HttpRequest, project: Project) -> dict[str, Any]:
    with turn_in(project.pk):
        form, draft = sent(request, EditForm), Draft(project)
        return _finish(request, draft, _draft(draft, form), apply=form.apply)


def _draft(draft: Draft, form: EditForm) -> str:
    """Returns the line for the history."""
    known = draft.old
    if form.action == "propose":
        for child, parent in form.links:
            draft.link(child, parent)
        return f"Accepted {counted(len(form.links), 'proposed parent')}"
    if form.action == "add":
        if known.find(form.tag) is not None:
            raise TaggingError(f"{known.names[known.need(form.tag)]} exists already.")
        return f"Added {draft.names[draft.tag(form.tag)]}"
    return _alter(draft, known.need(form.tag), form)


def _alter(draft: Draft, tag: int, form: EditForm) -> str:
    known, name = draft.old, draft.names[tag]
    match form.action:
        case "link":
            draft.link(name, form.other)
            return f"Put {name} under {draft.names[draft.tag(form.other)]}"
        case "unlink":
            draft.links.discard((tag, known.need(form.other)))
            return f"Took {name} from under {form.other}"
        case "alias":
            draft.alias(form.other, tag)
            return f"Made {form.other} an alias of {name}"
        case "unalias" if draft.aliases.pop(form.other, None):
            return f"Removed the alias {form.other}"
        case "rename":
            draft.rename(tag, form.other)
            return f"Renamed {name} to {draft.names[tag]}"
        case "merge":
            draft.merge(tag, known.need(form.other))
            return f"Merged {name} into {known.names[known.need(form.other)]}"
        case "category" if form.other in set(Category):
            draft.categories[tag] = form.other
            return f"Moved {name} to the category {form.other}"
        case "delete":
            draft.delete(tag)
            return f"Deleted {name}"
    raise TaggingError(f"There is no such alias or category as “{form.other}”.")


@action(Role.EDITOR)
def import_file(request: HttpRequest, project: Project) -> dict[str, Any]:
    if ((file := sent_file(request, "file")).size or 0) > _LARGEST_FILE:
        raise TaggingError(f"Send one file of up to {_LARGEST_FILE // 2**20} MB.")
    name = file.name or "The file"
    check_marks(data := file.read(), name)
    found = relations(decoded(data, name), name)
    with turn_in(project.pk):
        draft = Draft(project)
        draft.take(found)
        return _finish(request, draft, f"Imported {name}", apply="apply" in request.POST)


def _finish(request: HttpRequest, draft: Draft, summary: str, *, apply: bool) -> dict[str, Any]:
    answer = {"summary": summary}
    return answer | {"change": draft.save(user_of(request), summary).pk} if apply else answer | draft.effect()


@action(Role.EDITOR)
def proposals(request: HttpRequest, project: Project) -> dict[str, Any]:
    return {"proposals": proposing.proposals(project)}


@action(Role.EDITOR)
def dismiss(request: HttpRequest, project: Project) -> None:
    proposing.dismiss(project, sent(request, DismissForm).tags)
