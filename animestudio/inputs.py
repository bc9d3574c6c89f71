"""What no field or address may hold, whichever view it is for, so that SQLite and PostgreSQL refuse alike."""

import codecs
from collections.abc import Iterable
from itertools import chain
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from pydantic_core import from_json

from animestudio.outages import answer_for
from animestudio.refusals import RefusedError

MOST_DEPTH = 32
_LARGEST = 2**63 - 1


def check_json(text: str | bytes) -> None:
    """Raises RefusedError."""
    too_deep = RefusedError(f"JSON can be nested at most {MOST_DEPTH} levels deep.")
    try:
        level: list[Any] = [from_json(text, allow_inf_nan=False)]
    except ValueError as error:
        raise too_deep if "recursion" in str(error) else RefusedError(f"That is not valid JSON ({error}).") from None
    for _ in range(MOST_DEPTH + 1):
        _check_values(level)
        holders = (
            chain(each, each.values()) if type(each) is dict else each for each in level if type(each) in (dict, list)
        )
        if not (level := list(chain.from_iterable(holders))):
            return
    raise too_deep


def _check_values(values: Iterable[object]) -> None:
    for value in values:
        if type(value) is str and "\0" in value:
            raise RefusedError("That holds a NUL character, which the studio cannot store.")
        if type(value) is int and abs(value) > _LARGEST:
            raise RefusedError("That holds a number too large for the studio to store.")


def _check_request(request: HttpRequest) -> None:
    _check_values([request.path])
    # Views read JSON whatever type it claims to be. A body too large to read here is too large for them.
    length = request.META.get("CONTENT_LENGTH") or 0
    if request.content_type != "multipart/form-data" and 0 < int(length) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        body = request.body.removeprefix(codecs.BOM_UTF8)
        if "json" in (request.content_type or "") or body.lstrip().startswith((b"{", b"[")):
            check_json(body)
    for name, values in chain(request.GET.lists(), request.POST.lists()):
        _check_values([name, *values])


class InputMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: object, args: object, named: Any) -> HttpResponse | None:
        if any(type(value) is int and value > _LARGEST for value in named.values()):
            if request.path.startswith("/api/v1/"):
                return JsonResponse({"error": "That does not exist."}, status=404)
            raise Http404
        try:
            _check_request(request)
        except Exception as error:
            if answer := answer_for(request, error):
                return answer
            raise
        return None
