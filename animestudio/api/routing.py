"""Declaring a route, and who may call it."""

import inspect
from collections.abc import Callable
from functools import wraps
from time import time
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from ninja import Router
from ninja.errors import Throttled
from ninja.security import HttpBearer

from animestudio.api.models import Token
from animestudio.api.schemas import Problem
from animestudio.api.tokens import use_token
from animestudio.projects.access import requires
from animestudio.projects.models import Project, Role
from animestudio.refusals import RefusedError

V = TypeVar("V", bound=Callable[..., Any])

MOST_IN_A_MINUTE = 6000  # for each token


class Call(HttpRequest):
    """A request that has been let in."""

    user: User
    auth: Token
    project: Project


class Bearer(HttpBearer):
    """It runs before the request is read, so an outsider learns nothing from how a bad one is refused."""

    def __init__(self, role: Role) -> None:
        super().__init__()
        self._role = role

    def authenticate(self, request: Any, token: str) -> Token | None:
        if not (found := use_token(token.strip())):
            return None
        _count_call(found)
        request.user = found.user
        if (project_id := request.resolver_match.kwargs.get("project_id")) is not None:
            if found.project_id not in (None, project_id):
                raise Http404
            requires(self._role)(_enter)(request, project_id=project_id)
        if found.read_only and self._role > Role.VIEWER:
            raise PermissionDenied("This token is read-only.")
        return found


def _enter(request: Call, project: Project) -> HttpResponse:
    request.project = project
    return HttpResponse()


def _count_call(token: Token) -> None:
    minute, second = divmod(int(time()), 60)
    key = f"api-calls-{token.secret_hash}-{minute}"
    if not cache.add(key, 1, 120) and cache.incr(key) > MOST_IN_A_MINUTE:
        raise Throttled(60 - second)


class Routes(Router):
    """One section of the API."""

    def __init__(self, section: str) -> None:
        super().__init__(tags=[section])

    def route(
        self, line: str, role: Role, answer: Any = None, *, status: int = 200, file: str = ""
    ) -> Callable[[V], V]:
        """`line` is like "GET /jobs". The view gives an `answer`, a `file` of that media type, or nothing.

        If it takes `project`, the path is within a project, and the view is for members with at least `role`.
        The first paragraph of its docstring is the summary.
        """
        method, _, path = line.partition(" ")
        status = status if answer or file else 204

        def declare(view: V) -> V:
            within = "project" in inspect.signature(view).parameters
            summary, _, description = inspect.cleandoc(view.__doc__ or "").partition("\n\n")
            extra: dict[str, Any] = {"description": description, "x-role": role.label.lower() if within else None}
            if file:
                extra["responses"] = {status: {"content": {file: {"schema": {"type": "string", "format": "binary"}}}}}
            self.api_operation(
                [method],
                f"/projects/{{int:project_id}}{path}" if within else path,
                auth=Bearer(role),
                response={status: answer},
                operation_id=view.__name__,
                summary=summary.removesuffix("."),
                openapi_extra=extra | {"responses": extra.get("responses", {}) | {"default": _REFUSAL}},
            )(_prepared(view, within=within))
            return view

        return declare


_REFUSAL = {"description": "Refused", "content": {"application/json": {"schema": Problem.model_json_schema()}}}


def _prepared(view: Callable[..., Any], *, within: bool) -> Callable[..., Any]:
    @wraps(view)
    def called(request: Call, project_id: int | None = None, **arguments: Any) -> Any:
        _check_names(request, called._ninja_operation.models)  # type: ignore[attr-defined]
        return view(request, request.project, **arguments) if within else view(request, **arguments)

    if within:
        signature = inspect.signature(view)
        request, project, *rest = signature.parameters.values()
        parameters = [request, project.replace(name="project_id", annotation=int), *rest]
        called.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return called


def _check_names(request: Call, models: list[Any]) -> None:
    """Ninja passes over a name that it does not know, so a misspelt one would quietly give another result."""
    known = {each.__ninja_param_source__: getattr(each, "__ninja_flatten_map__", each.model_fields) for each in models}
    sent: dict[str, Any] = {"form": request.POST, "file": request.FILES} if "file" in known else {}
    sent["query"] = request.GET
    for source, names in sent.items():
        if unknown := names.keys() - known.get(source, ()):
            raise RefusedError(f"This route takes no {source} field called “{min(unknown)[:80]}”.")
