"""What people are told when the disk, the database or the file store fails."""

import errno
import logging
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import DataError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse, RawPostDataException
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from animestudio.files import StorageError
from animestudio.refusals import RefusedError

logger = logging.getLogger(__name__)

DISK_FULL = "The studio’s disk is full. Ask whoever runs it to make room, then try again."


class Outage(NamedTuple):
    status: int
    message: str


def outage_of(error: BaseException) -> Outage | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Outage(507, DISK_FULL)
    if isinstance(error, OperationalError | InterfaceError):
        full = "is full" in str(error) or "No space left" in str(error)
        return Outage(507, DISK_FULL) if full else Outage(503, "The studio’s database did not answer. Try again.")
    if isinstance(error, StorageError):
        return Outage(503, f"{error} Try again.")
    if isinstance(error, DataError) or (isinstance(error, OverflowError) and "SQLite" in str(error)):
        return Outage(400, "That holds a character or a number that the studio cannot store.")
    return None


def _refusal_of(error: Exception) -> Outage | None:
    if isinstance(error, RefusedError):
        return Outage(400, str(error))
    if isinstance(error, RawPostDataException):
        return Outage(400, "This address takes JSON, not a form.")
    if isinstance(error, RequestDataTooBig):
        return Outage(413, f"JSON or a form’s text can be at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20} MB.")
    if isinstance(error, TooManyFieldsSent | TooManyFilesSent):
        files, fields = settings.DATA_UPLOAD_MAX_NUMBER_FILES, settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
        return Outage(413, f"One request can have at most {files} files and {fields:,} fields.")
    return None


def answer_for(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """A page or JSON, for a refusal or an outage."""
    if not (outage := _refusal_of(error)):
        if not (outage := outage_of(error)):
            return None
        logger.error("%s %s: %r", request.method, getattr(request.resolver_match, "route", ""), error)
    if request.path.startswith("/api/v1/") or "text/html" not in request.headers.get("Accept", ""):
        return JsonResponse({"error": outage.message}, status=outage.status)
    # Without the request, whose user would have to be read from the database.
    return HttpResponse(render_to_string("outage.html", {"message": outage.message}), status=outage.status)


class OutageMiddleware(MiddlewareMixin):
    """It also answers for any view that lets a refusal through."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return answer_for(request, error)
