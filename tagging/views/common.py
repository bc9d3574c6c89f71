import json
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ValidationError

from animestudio.projects.access import View, requires
from animestudio.projects.models import Project, Role
from tagging.engine.basics import TaggingError

F = TypeVar("F", bound=BaseModel)


def action(role: Role) -> Callable[[Callable[..., Any]], View]:
    """A POST by someone with at least `role`. What the view returns goes out as JSON, and so does a refusal."""

    def decorate(view: Callable[..., Any]) -> View:
        @wraps(view)
        def answer(request: HttpRequest, project: Project, **kwargs: Any) -> HttpResponseBase:
            return JsonResponse(view(request, project, **kwargs) or {})

        return requires(role)(require_POST(answer))

    return decorate


def sent(request: HttpRequest, form: type[F]) -> F:
    try:
        return form.model_validate_json(request.body or json.dumps({}))
    except ValidationError as error:
        first = error.errors()[0]
        raise TaggingError(
            f"{' '.join(map(str, first['loc'][:1])).capitalize() or 'Request'}: {first['msg']}."
        ) from None


def number(request: HttpRequest, name: str) -> int | None:
    """From the query string. Anything but a plain number counts as not given."""
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 16 else None


def show(request: HttpRequest, project: Project, section: str, **context: Any) -> HttpResponse:
    return render(request, f"tagging/{section}.html", {"project": project, "section": section, **context})
