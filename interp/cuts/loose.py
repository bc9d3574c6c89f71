"""A cut that is only files, for the command: no database, no edits, and nothing kept."""

import hashlib
import io
from collections.abc import Callable
from functools import lru_cache, partial

from animestudio.pictures.reader import read_picture
from interp.cuts.assembling import Kept
from interp.cuts.document import Layer
from interp.cuts.exposure import Drawing, Inbetween
from interp.cuts.gathering import File
from interp.cuts.lining import placed
from interp.engine.arrays import Pixels
from interp.engine.drawing import KeysError
from interp.engine.keys import make_sheets
from interp.engine.motion import Motion
from interp.engine.timing import Spacing, chart
from interp.film import frames as film

Drawer = Callable[[float], Pixels]  # draws the in-between at any time from 0 to 1


class LooseFiles:
    def __init__(self, spacing: Spacing) -> None:
        self.problems: list[str] = []
        self._spacing = spacing
        self._files: dict[str, File] = {}
        self._decoded = lru_cache(3)(self._decode)
        self._latest: tuple[tuple[str, str], Drawer | None] | None = None

    def keep(self, file: File) -> Kept:
        picture = hashlib.sha256(file.read()).hexdigest()
        self._files[picture] = file
        height, width, _ = self.pixels(picture).shape
        return Kept(picture, (width, height), file.path.name)

    def pixels(self, picture: str) -> Pixels:
        return self._decoded(picture)

    def drawing(self, layer: Layer, drawing: Drawing) -> Pixels | None:
        if not isinstance(drawing, Inbetween):
            key = layer.keys[drawing]
            return placed(self.pixels(key.picture), layer.size, key.offset) if key.picture and layer.size else None
        first, last, count = drawing.pair
        if self._latest is None or self._latest[0] != (first, last):
            self._latest = (first, last), self._drawer(layer, (first, last))
        return self._latest[1](chart(count, self._spacing)[drawing.number - 1]) if self._latest[1] else None

    def _decode(self, picture: str) -> Pixels:
        return read_picture(io.BytesIO(self._files[picture].read()), self._files[picture].path.name)

    def _drawer(self, layer: Layer, ends: tuple[str, str]) -> Drawer | None:
        keys = [pixels for end in ends if (pixels := self.drawing(layer, end)) is not None]
        names = [*map(layer.label, ends)]
        try:
            return partial(film.draw_at, Motion(make_sheets(keys, names))) if len(keys) == 2 else None
        except KeysError as error:
            self.problems.append(f"{' to '.join(names)} was not drawn. {error}")
            return None
