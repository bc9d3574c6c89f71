"""Step 2: points on all of a drawing's contours, each with its normal and the colours around it."""

from dataclasses import dataclass

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, as_complex, as_points, lengths
from interp.engine.drawing import Drawing
from interp.engine.masks import grown
from interp.engine.sampling import Sieve

# How many points each level of detail aims for. A level holds all the points of those before it.
LEVELS = (220, 900, 2600)
# Where a point looks, in study pixels: (blur, [(along the normal, along the contour), ...]).
LOOKS: tuple[tuple[float, list[tuple[float, float]]], ...] = (
    (0.0, [(-1.5, 0), (2, 0)]),
    (2.0, [(-6, 0), (6, 0)]),
    (6.0, [(-16, 0), (16, 0), (0, -16), (0, 16)]),
    (16.0, [(-40, 0), (40, 0), (0, -40), (0, 40)]),
)
NEAR_LOOKS = 6  # the first columns of the looks, which are the colours right at a contour


@dataclass(frozen=True, eq=False)
class Contours:
    points: Floats  # (N, 2) picture pixels
    normals: Floats  # (N, 2) unit, from the darker side to the lighter
    looks: Floats  # (N, K) float32; the sum of absolute differences says how unlike two points are
    levels: Indices  # the first levels[k] points cover the drawing evenly

    def pick(self, which: Indices | slice) -> "Contours":
        points = self.points[which]
        return Contours(points, self.normals[which], self.looks[which], np.full(len(LEVELS), len(points)))

    def moved(self, points: Floats, turns: Floats) -> "Contours":
        """These contours at other `points`, each turned by a complex number."""
        normals = as_points(as_complex(self.normals) * turns / np.maximum(np.abs(turns), 1e-9))
        return Contours(points, normals, self.looks, self.levels)

    def facing(self, drawing: Drawing) -> Indices:
        """The segment on each point's lighter side."""
        return drawing.read(drawing.segments, self.points + 1.5 * drawing.unit * self.normals)

    def level(self, level: int) -> "Contours":
        return self.pick(slice(self.levels[level]))


def find_contours(drawing: Drawing) -> Contours:
    points, normals = _edges(drawing)
    order = np.random.default_rng(0).permutation(len(points))
    points, normals = points[order], normals[order]
    chosen, levels = np.empty(0, int), []
    for count in LEVELS:
        sieve, radius = Sieve(drawing.figure.shape), max(1.1 * len(points) / count, 1.5) ** 0.9
        sieve.take(points[chosen], radius, facing=normals[chosen], force=True)
        chosen = np.r_[chosen, sieve.take(points, radius, facing=normals)]
        levels.append(len(chosen))
    points, normals = points[chosen], normals[chosen]
    return Contours(drawing.to_picture(points), normals, _looks(drawing, points, normals), np.array(levels))


def _sample(image: Floats, points: Floats) -> Floats:
    """The image at (N, K, 2) study positions."""
    x, y = ((points[..., axis] - 0.5).astype(np.float32) for axis in range(2))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _edges(drawing: Drawing) -> tuple[Floats, Floats]:
    """Every edge pixel's position, to a fraction of a pixel, and its normal."""
    (across, down), steepness = drawing.slopes, drawing.steepness
    # Pale pencil needs a lower bar than ink.
    strong = min(3.0, 0.3 * float(steepness.max()))
    fixed = [(slope * 64).astype(np.int16) for slope in (across, down)]
    edges = cv2.Canny(fixed[0], fixed[1], 32 * strong, 64 * strong, L2gradient=True)
    rows, columns = np.nonzero(cv2.bitwise_and(edges, grown(drawing.figure, 1)))
    points = np.column_stack([columns, rows]) + 0.5
    normals = np.column_stack([across[rows, columns], down[rows, columns]]).astype(np.float64)
    in_frame = ((drawing.to_picture(points) > 0) & (drawing.to_picture(points) < drawing.size)).all(1)
    keep = np.flatnonzero(in_frame)[:: 1 + len(points) // 30000]
    if len(keep) < 8:
        return _outline_edges(drawing)
    points, normals = points[keep], normals[keep] / lengths(normals[keep])[:, None]
    before, at, after = _sample(steepness, points[:, None] + normals[:, None] * np.array([[-1], [0], [1]])).T
    peak = np.clip((after - before) / np.maximum(2 * (2 * at - before - after), 1e-6), -0.6, 0.6)
    return points + normals * peak[:, None], normals


def _outline_edges(drawing: Drawing) -> tuple[Floats, Floats]:
    """A soft glow has no edges, but still has an outline."""
    outline = max(cv2.findContours(drawing.figure, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0] + 0.5
    outward = outline - outline.mean(0) + 1e-6
    return outline, outward / lengths(outward)[:, None]


def _looks(drawing: Drawing, points: Floats, normals: Floats) -> Floats:
    tangents = normals[:, ::-1] * (-1, 1)

    def around(offsets: list[tuple[float, float]]) -> Floats:
        along, aside = np.array(offsets, float).T[..., None]
        return np.asarray(points[:, None] + along * normals[:, None] + aside * tangents[:, None])

    looks, image, scale = [], drawing.study, 1
    for blur, offsets in LOOKS:
        while 2 * scale <= blur:
            image, scale = cv2.pyrDown(image), 2 * scale
        seen = cv2.GaussianBlur(image, (0, 0), blur / scale) if blur else image
        looks.append(_sample(seen, (around(offsets) - 0.5) / scale + 0.5).reshape(len(points), -1) / len(offsets))
    # How deep in the figure its surroundings lie is all that tells one stroke of line art from another.
    within, without = (cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (drawing.figure, 1 - drawing.figure))
    looks.append(np.clip(_sample(cv2.subtract(within, without), around(LOOKS[2][1])), -16, 32) / 4)
    return np.concatenate(looks, 1, dtype=np.float32)
