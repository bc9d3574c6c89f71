"""The whole API: the foundation's sections and each app's."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, re_path
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI

from animestudio.api.problems import answer_to, problem
from animestudio.api.routes import jobs, pictures, projects

ROOT = "api/v1/"


api = NinjaAPI(
    title="Anime Studio",
    version="1",
    description="In-betweens, tagging and pose search, for pipelines.",
    urls_namespace="api",
    docs_url=None,  # Ninja's pages need a CDN, or scripts that the studio's policy forbids.
)
for _kind in list(api._exception_handlers):
    api.add_exception_handler(_kind, answer_to)
for _router in (projects.router, pictures.router, jobs.router):
    api.add_router("", _router)
for _name in settings.API_ROUTERS:
    api.add_router("", _name)


def _served(view: Callable[..., HttpResponseBase]) -> Callable[..., Any]:
    @csrf_exempt  # Cookies count for nothing here.
    def served(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        if response.status_code == 405:
            return problem(405, f"That path takes {response['Allow']}.", {"Allow": response["Allow"]})
        response["Cache-Control"] = "no-store"
        return response

    return served


@csrf_exempt
def _unknown(request: HttpRequest) -> HttpResponseBase:
    return problem(404, "The API has no such path. None ends in a slash, and /api/ lists them all.")


def patterns() -> list[URLPattern]:
    routes = [each for each in api.urls[0] if isinstance(each, URLPattern)]
    for route in routes:
        # Ninja makes the document's paths from the address of its root.
        route.callback = _unknown if route.name == "api-root" else _served(route.callback)
    return [*routes, re_path("", _unknown, name="unknown")]
