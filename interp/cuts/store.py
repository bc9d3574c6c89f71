"""A cut's drawn in-betweens, and the small copies that the browser plays.

A drawing is named by its pixels. Each span has a list of those names under its digest, so it is drawn again only when
that changes, and an approval lapses only when the drawing really is another.
"""

import hashlib
import struct
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from django.conf import settings
from django.utils import timezone

from animestudio.database import chunks
from animestudio.files import write_atomically
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from animestudio.storage import storage
from interp.cuts.cels import as_cel, drawn_box, shrunk
from interp.cuts.models import Cut, Drawn, stored_cel
from interp.engine.arrays import Pixels
from interp.engine.drawing import KeysError
from interp.models import Span
from interp.recipe import recipe_of

SHRINKS = (1, 2, 4)
# Long enough for undo, and for an export that began before an edit.
KEPT = timedelta(days=1)


class Store:
    def __init__(self, cut: Cut) -> None:
        self._cut = cut

    def records_of(self, spans: Sequence[Span]) -> list[Drawn | None]:
        """For all of a sheet's spans, quickly enough to ask at every edit."""
        stamps: dict[int | None, object] = {span.pk: (span.pk, span.revision, span.changed) for span in spans}
        following = {span.flows_from_id: span.pk for span in spans}
        digests = [
            _digest(span, *map(stamps.get, (span.pk, span.flows_from_id, following.get(span.pk)))) for span in spans
        ]
        found = {each.digest: each for some in chunks(digests) for each in self._cut.drawn.filter(digest__in=some)}
        return [found.get(digest) for digest in digests]

    def record_of(self, span: Span) -> Drawn | None:
        return self._cut.drawn.filter(digest=recipe_of(span).digest).first()

    def cels_of(self, span: Span) -> list[str]:
        return list(record.cels) if (record := self.record_of(span)) else []

    def draw_span(self, span: Span, progress: Callable[[int, int], None]) -> None:
        """The unit of work: it needs nothing of the rest of the cut, and is safe to repeat."""
        recipe = recipe_of(span)
        if self._cut.drawn.filter(digest=recipe.digest).exists():
            return
        try:
            with ThreadPoolExecutor(1) as keeper:
                kept = []
                for number in range(1, recipe.edits.count + 1):
                    kept.append(keeper.submit(self._keep, recipe.draw(number)))
                    wait(kept[:-1])  # One is written while the next is drawn.
                    progress(number, recipe.edits.count)
            outcome: dict[str, Any] = {"cels": [each.result() for each in kept]}
        except KeysError as error:
            outcome = {"problem": str(error)}
        self._cut.drawn.get_or_create(digest=recipe.digest, defaults=outcome)

    def pixels(self, cel: str) -> Pixels:
        """Raises FileNotFoundError."""
        return read_picture(storage().fetch(stored_cel(self._cut.pk, cel)))

    def for_browser(self, cel: str, shrink: int, pixels: Callable[[], Pixels], *, background: bool) -> bytes:
        """Four little-endian uint32 (x, y, width, height) and a PNG of that box, `shrink` times smaller."""
        path = settings.CACHE_DIR / "cuts" / str(self._cut.pk) / f"{cel}.{shrink}.{'plate' if background else 'cel'}"
        if storage().recall(path):
            return bytes(path.read_bytes())
        whole = pixels() if background else as_cel(pixels())
        left, top, right, bottom = drawn_box(whole, max(SHRINKS))
        data = struct.pack("<4I", left, top, right - left, bottom - top)
        data += png_bytes(shrunk(whole[top:bottom, left:right], shrink))
        write_atomically(path, [data])
        storage().share(path)
        return data

    def forget_old(self, spans: Sequence[Span]) -> None:
        """Let go of what neither these spans nor a recent version of them needs."""
        for some in chunks(record.pk for record in self.records_of(spans) if record):
            self._cut.drawn.filter(pk__in=some).update(used=timezone.now())
        self._cut.drawn.filter(used__lt=timezone.now() - KEPT).delete()

    def _keep(self, pixels: Pixels) -> str:
        digest = hashlib.sha256(np.ascontiguousarray(pixels).data)
        digest.update(str(pixels.shape).encode())
        cel = digest.hexdigest()[:24]
        storage().save(stored_cel(self._cut.pk, cel), [png_bytes(pixels)])
        self.for_browser(cel, usual_shrink(pixels.shape[1]), lambda: pixels, background=False)
        return cel


@cached(LRUCache(20_000), key=lambda _, *stamps: stamps, lock=Lock())
def _digest(span: Span, *stamps: object) -> str:
    """A digest costs queries, and holds until the span or one that it flows with is saved."""
    return recipe_of(span).digest


def usual_shrink(width: int) -> int:
    """The copy that a laptop's window asks for, which is worth making ahead."""
    return max(shrink for shrink in SHRINKS if shrink == 1 or width / shrink >= 800)
