"""A cut's drawn in-betweens, and the small copies that the browser plays. All of it can be made again.

A drawing is named by its pixels. Each span has a list of those names under its digest, so it is drawn again only when
that changes, and an approval lapses only when the drawing really is another.
"""

import hashlib
import json
import struct
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from animestudio.files import write_atomically
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from interp.cuts.cels import as_cel, drawn_box, shrunk
from interp.cuts.models import Cut
from interp.engine.arrays import Pixels
from interp.engine.drawing import KeysError
from interp.frames import digest_of, draw
from interp.models import Span
from interp.spans import edits_of

SHRINKS = (1, 2, 4)
# Long enough for undo, and for an export that began before an edit.
KEPT_S = 24 * 3600


class Store:
    def __init__(self, cut: Cut) -> None:
        self._folder = cut.cache_dir
        self._records = cut.cache_dir / "spans"

    @property
    def last_drawn(self) -> int:
        """Changes whenever any process has drawn a span."""
        return self._records.stat().st_mtime_ns if self._records.exists() else 0

    def record_of(self, span: Span) -> dict[str, Any]:
        """`cels`, or the `problem` that kept them from being drawn, or nothing yet."""
        return self._read(digest_of(span))

    def records_of(self, spans: Sequence[Span]) -> list[dict[str, Any]]:
        """For all of a sheet's spans, quickly enough to ask at every edit."""
        stamps: dict[int | None, object] = {span.pk: (span.pk, span.revision, span.changed) for span in spans}
        following = {span.flows_from_id: span.pk for span in spans}
        return [
            self._read(_digest(span, *map(stamps.get, (span.pk, span.flows_from_id, following.get(span.pk)))))
            for span in spans
        ]

    def cels_of(self, span: Span) -> list[str] | None:
        return self.record_of(span).get("cels")

    def draw_span(self, span: Span, on_drawn: Callable[[], None] = lambda: None) -> dict[str, Any]:
        """The unit of work: it needs nothing of the rest of the cut, and is safe to repeat."""
        if record := self.record_of(span):
            return record
        path = self._record(span)
        try:
            with ThreadPoolExecutor(1) as keeper:
                kept = []
                for number in range(1, edits_of(span).count + 1):
                    kept.append(keeper.submit(self._keep, draw(span, number)))
                    wait(kept[:-1])  # One is written while the next is drawn.
                    on_drawn()
            record = {"cels": [each.result() for each in kept]}
        except KeysError as error:
            record = {"problem": str(error)}
        if path == self._record(span):  # A span that it flows into may have changed meanwhile.
            write_atomically(path, [json.dumps(record).encode()])
        return record

    def has(self, cel: str) -> bool:
        return (self._folder / f"{cel}.png").exists()

    def pixels(self, cel: str) -> Pixels:
        return read_picture(self._folder / f"{cel}.png")

    def for_browser(self, cel: str, shrink: int, pixels: Callable[[], Pixels], *, background: bool) -> bytes:
        """Four little-endian uint32 (x, y, width, height) and a PNG of that box, `shrink` times smaller."""
        path = self._folder / f"{cel}.{shrink}.{'plate' if background else 'cel'}"
        with suppress(FileNotFoundError):
            return path.read_bytes()
        whole = pixels() if background else as_cel(pixels())
        left, top, right, bottom = drawn_box(whole, max(SHRINKS))
        data = struct.pack("<4I", left, top, right - left, bottom - top)
        data += png_bytes(shrunk(whole[top:bottom, left:right], shrink))
        write_atomically(path, [data])
        return data

    def sweep(self, spans: list[Span], pictures: set[str]) -> None:
        """Remove what neither these spans and keys nor a recent version of them needs."""
        current, old = {self._record(span) for span in spans}, time.time() - KEPT_S
        needed = set(pictures)
        # Records first, so that none is ever left without its drawings.
        for path in [*self._records.glob("*"), *self._folder.glob("*.*")]:
            with suppress(FileNotFoundError):
                if path in current:
                    path.touch()
                if path.stat().st_mtime < old and path.name.partition(".")[0] not in needed:
                    path.unlink()
                elif path.suffix == ".json":
                    needed.update(json.loads(path.read_bytes()).get("cels", ()))

    def _read(self, digest: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self._records / f"{digest}.json").read_bytes()))
        except FileNotFoundError:
            return {}

    def _record(self, span: Span) -> Path:
        return self._records / f"{digest_of(span)}.json"

    def _keep(self, pixels: Pixels) -> str:
        digest = hashlib.sha256(np.ascontiguousarray(pixels).data)
        digest.update(str(pixels.shape).encode())
        cel = digest.hexdigest()[:24]
        write_atomically(self._folder / f"{cel}.png", [png_bytes(pixels)])
        self.for_browser(cel, usual_shrink(pixels.shape[1]), lambda: pixels, background=False)
        return cel


@cached(LRUCache(20_000), key=lambda _, *stamps: stamps, lock=Lock())
def _digest(span: Span, *stamps: object) -> str:
    """A digest costs queries, and holds until the span or one that it flows with is saved."""
    return digest_of(span)


def usual_shrink(width: int) -> int:
    """The copy that a laptop's window asks for, which is worth making ahead."""
    return max(shrink for shrink in SHRINKS if shrink == 1 or width / shrink >= 800)
