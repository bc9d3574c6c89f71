"""Every failure, in the API's one shape."""

import logging
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, JsonResponse, RawPostDataException
from ninja.errors import AuthenticationError, HttpError, Throttled, ValidationError

from animestudio.actions import complaint
from animestudio.api.routing import MOST_IN_A_MINUTE
from animestudio.api.tokens import HOW_TO_SEND
from animestudio.outages import outage_of
from animestudio.refusals import RefusedError

logger = logging.getLogger(__name__)


def problem(status: int, message: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"error": message}, status=status, headers=headers)


def answer_to(request: HttpRequest, error: Any) -> JsonResponse:
    match error:
        case AuthenticationError():
            return problem(401, HOW_TO_SEND, {"WWW-Authenticate": "Bearer"})
        case Throttled():
            limit = f"A token can make {MOST_IN_A_MINUTE:,} requests a minute."
            return problem(429, limit, {"Retry-After": str(error.wait)})
        case HttpError():
            return problem(error.status_code, error.message)
        case ValidationError():
            source, *where = error.errors[0]["loc"]
            # A body's path begins with the name of the view's argument.
            return problem(400, complaint(where[source == "body" :], error.errors[0]["msg"]))
        case RefusedError():
            return problem(400, str(error))
        case PermissionDenied():
            return problem(403, str(error))
        case Http404() | ObjectDoesNotExist():
            return problem(404, "That does not exist, or this token cannot see it.")
        case RawPostDataException():
            return problem(400, "This route takes JSON, not a form.")
        case RequestDataTooBig():
            return problem(413, f"JSON can be at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20} MB.")
    outage = outage_of(error)
    route = getattr(request.resolver_match, "route", "")
    logger.error("%s %s: %r", request.method, route, error, exc_info=None if outage else error)
    return problem(*outage or (500, "Something unexpected went wrong. The studio’s log has the details."))
