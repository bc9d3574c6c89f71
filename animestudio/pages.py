"""What the pages of every app do alike. What their scripts ask for is in `actions.py`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from numpy.typing import NDArray

from animestudio.pictures.writer import png_bytes
from animestudio.refusals import RefusedError

# For an address that holds a hash of what it gives.
never_changes = cache_control(private=True, max_age=30 * 24 * 3600, immutable=True)


def page_of(request: HttpRequest, rows: Any, size: int = 60) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def send_png(pixels: NDArray[np.uint8]) -> HttpResponse:
    return HttpResponse(png_bytes(pixels), content_type="image/png")


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and is shown on the next page."""
    try:
        yield
    except RefusedError as error:
        messages.error(request, str(error))
