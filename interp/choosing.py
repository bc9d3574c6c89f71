"""Which method draws each in-between, and where on it."""

from typing import NamedTuple

import cv2
import numpy as np

from interp.edits import AreaEdit, Edits
from interp.engine.arrays import Mask
from interp.film.methods import Method


class Choice(NamedTuple):
    method: Method
    areas: list[AreaEdit]  # painted over that, the later on top

    @property
    def is_plain_mesh(self) -> bool:
        return self.method == Method.MESH and all(area.method != Method.FILM for area in self.areas)

    def film_area(self, method: Method, size: tuple[int, int]) -> Mask:
        """(H, W) where FILM draws, once the automatic `method` is known."""
        area = np.full(size[::-1], method == Method.FILM, np.uint8)
        for stroke in self.areas:
            by_film = (method if stroke.method == Method.AUTO else stroke.method) == Method.FILM
            line = np.round([*stroke.points, stroke.points[-1]]).astype(np.int32)
            cv2.polylines(area, [line], False, int(by_film), max(round(2 * stroke.radius), 1))
        return area


def choices_of(edits: Edits) -> list[Choice]:
    """For each drawing, keys included."""
    methods = {edits.number_at(each.place): each.method for _, each in sorted(edits.drawing_methods.items())}
    areas = [(area.place and edits.number_at(area.place), area) for _, area in sorted(edits.areas.items())]
    inbetweens = (
        Choice(methods.get(number, edits.method), [area for on, area in areas if on in (None, number)])
        for number in range(1, edits.count + 1)
    )
    return [Choice(Method.MESH, []), *inbetweens, Choice(Method.MESH, [])]
