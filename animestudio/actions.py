"""What a page's script asks to have done, and how it is told that it asked wrongly."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from animestudio.projects.access import View, requires
from animestudio.projects.models import Project, Role
from animestudio.refusals import RefusedError

T = TypeVar("T")


def action(role: Role) -> Callable[[Callable[..., dict[str, Any] | None]], View]:
    """A POST by someone with at least `role`. What the view returns goes out as JSON. `outages` answers a refusal."""

    def decorate(view: Callable[..., dict[str, Any] | None]) -> View:
        @wraps(view)
        def answer(request: HttpRequest, project: Project, **kwargs: Any) -> JsonResponse:
            return JsonResponse(view(request, project, **kwargs) or {})

        return requires(role)(require_POST(answer))

    return decorate


def read_json(text: str | bytes, form: type[T] | TypeAdapter[T]) -> T:
    """Raises RefusedError."""
    try:
        return (form if isinstance(form, TypeAdapter) else TypeAdapter(form)).validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        raise RefusedError(complaint(problem["loc"], problem["msg"])) from None


def sent(request: HttpRequest, form: type[T] | TypeAdapter[T]) -> T:
    return read_json(request.body or "{}", form)


def sent_file(request: HttpRequest, what: str) -> "UploadedFile[Any]":
    if len(files := request.FILES.getlist("file")) != 1:
        raise RefusedError(f"Send one {what}, in the field “file”.")
    return files[0]


def complaint(where: Sequence[int | str], message: str) -> str:
    """Pydantic's word on one field, cut short, since both parts can quote what was sent."""
    return f"{'.'.join(map(str, where))[:80] or 'The request'}: {message[:300]}."
