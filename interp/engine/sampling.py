"""Thin a crowd of points out to an even spacing."""

import numpy as np

from animestudio.compiling import compiled
from interp.engine.arrays import Floats, Indices, Mask


class Sieve:
    """Passes a point unless one that it has passed before is too near. Points are in study pixels."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.taken = np.zeros(shape[:2], np.uint8)

    def take(self, points: Floats, radius: float, *, facing: Floats | None = None, force: bool = False) -> Indices:
        """Indices of the points that pass, each keeping later ones `radius` away.

        Points that face different ways, such as the two sides of an ink line, do not crowd each other.
        """
        if facing is None:
            ways = np.full(len(points), -1)
        else:
            ways = np.round(np.arctan2(facing[:, 1], facing[:, 0]) * 4 / np.pi).astype(np.int64) % 8
        cells = np.clip(points.astype(np.int64), 0, np.array(self.taken.shape[::-1]) - 1)
        return np.flatnonzero(_take(self.taken, np.ascontiguousarray(cells), ways, float(radius), force))


@compiled
def _take(taken: Mask, cells: Indices, ways: Indices, radius: float, force: bool) -> Mask:
    passed = np.zeros(len(cells), np.bool_)
    reach = int(radius)
    for n in range(len(cells)):
        x, y, way = cells[n, 0], cells[n, 1], ways[n]
        if not force and taken[y, x] & (255 if way < 0 else 1 << way):
            continue
        passed[n] = True
        blocked = 255 if way < 0 else (1 << way) | (1 << (way + 1) % 8) | (1 << (way + 7) % 8)
        for row in range(max(y - reach, 0), min(y + reach + 1, taken.shape[0])):
            half = int(np.sqrt(radius * radius - (row - y) ** 2))
            for column in range(max(x - half, 0), min(x + half + 1, taken.shape[1])):
                taken[row, column] |= blocked
    return passed
