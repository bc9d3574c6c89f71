"""Plane geometry on polylines. x runs right, y runs down, and angles are degrees clockwise on screen."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]

_STEPS = np.linspace(0.0, 1.0, 17)[1:, None]


def bezier(*controls: ArrayLike) -> Points:
    """Samples of one Bezier segment of any degree, without its first point so that segments chain."""
    level = [np.asarray(control, dtype=np.float64) for control in controls]
    while len(level) > 1:
        level = [a + (b - a) * _STEPS for a, b in pairwise(level)]
    return level[0]


@cache
def path(text: str) -> Points:
    """An SVG-style path of absolute M, L, Q and C commands. Paths with the same commands can be mixed."""
    pieces: list[Points] = []
    for command, numbers in re.findall(r"([MLQC])([^MLQC]+)", text):
        controls = np.array(numbers.split(), dtype=np.float64).reshape(-1, 2)
        pieces.append(controls if command == "M" else bezier(pieces[-1][-1], *controls))
    points = np.vstack(pieces)
    points.flags.writeable = False  # Shared through the cache.
    return points


def spline(*knots: ArrayLike) -> Points:
    """A smooth curve through the knots. Handles follow each chord's length, so uneven knots do not overshoot."""
    points = np.array(knots, dtype=np.float64)
    handles = tangents(points)
    reaches = np.linalg.norm(np.diff(points, axis=0), axis=1) / 3
    segments = [
        bezier(points[i], points[i] + handles[i] * reach, points[i + 1] - handles[i + 1] * reach, points[i + 1])
        for i, reach in enumerate(reaches)
    ]
    return np.vstack([points[0], *segments])


def progress(points: Points) -> Points:
    """Runs from 0 to 1 over a curve's samples."""
    return np.linspace(0.0, 1.0, len(points))


def part(points: Points, start: float, end: float) -> Points:
    """The stretch of a curve between two fractions of its samples."""
    last = len(points) - 1
    return points[round(start * last) : round(end * last) + 1]


def ellipse(x: float, y: float, half_width: float, half_height: float) -> Points:
    angles = np.linspace(0.0, 2 * np.pi, 41)
    return np.column_stack([x + half_width * np.cos(angles), y + half_height * np.sin(angles)])


def mix(first: ArrayLike, last: ArrayLike, amount: ArrayLike) -> Points:
    start = np.asarray(first, dtype=np.float64)
    return start + (np.asarray(last, dtype=np.float64) - start) * np.asarray(amount, dtype=np.float64)


def ramp(values: Points, start: float, end: float) -> Points:
    """Eases from 0 at `start` to 1 at `end`."""
    t: Points = np.clip((values - start) / (end - start), 0.0, 1.0)
    return t * t * (3 - 2 * t)


def _unit(vectors: Points) -> Points:
    units: Points = vectors / np.maximum(np.hypot(vectors[:, :1], vectors[:, 1:]), 1e-9)
    return units


def tangents(points: Points) -> Points:
    steps = _unit(np.diff(points, axis=0))
    return _unit(np.vstack([steps[:1], steps[:-1] + steps[1:], steps[-1:]]))


def normals(points: Points) -> Points:
    """Unit normals, pointing right on a curve that runs down."""
    return tangents(points)[:, ::-1] * (1.0, -1.0)


def rotate(points: ArrayLike, degrees: ArrayLike) -> Points:
    """Turns points about the origin, by one angle or by one angle each."""
    xy, radians = np.asarray(points, dtype=np.float64), np.radians(degrees)
    cos, sin = np.cos(radians), np.sin(radians)
    return np.stack([xy[..., 0] * cos - xy[..., 1] * sin, xy[..., 0] * sin + xy[..., 1] * cos], axis=-1)


def swing(points: Points, pivot: tuple[float, float], degrees: float, reach: float) -> Points:
    """Bends a hanging shape: nothing at the pivot, the whole angle at `reach` from it."""
    arms = points - pivot
    return rotate(arms, degrees * np.linalg.norm(arms, axis=1) / reach) + pivot


def untangle(points: Points) -> Points:
    """Cuts out the loop that an offset curve makes on the inside of a bend."""
    starts, steps = points[:-1] @ (1, 1j), np.diff(points, axis=0) @ (1, 1j)
    gaps = starts[None] - starts[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        cross = (steps[:, None].conj() * steps[None]).imag
        t, u = (gaps.conj() * steps[None]).imag / cross, (gaps.conj() * steps[:, None]).imag / cross
    first, second = np.nonzero(np.triu((t >= 0) & (t <= 1) & (u >= 0) & (u <= 1), 2))
    if not len(first):
        return points
    widest = np.argmax(second - first)
    i, j = first[widest], second[widest]
    return np.vstack([points[: i + 1], mix(points[i], points[i + 1], t[i, j]), points[j + 1 :]])


@dataclass(frozen=True)
class Frame:
    """A bone's coordinate system. Calling it takes points from the bone to its parent's space."""

    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0
    scale: float = 1.0

    def __call__(self, points: ArrayLike) -> Points:
        return rotate(points, self.angle) * self.scale + (self.x, self.y)

    @property
    def origin(self) -> Points:
        return np.array([self.x, self.y])

    def child(self, x: float, y: float, angle: float = 0.0, scale: float = 1.0) -> "Frame":
        at = self((x, y))
        return Frame(float(at[0]), float(at[1]), self.angle + angle, self.scale * scale)
