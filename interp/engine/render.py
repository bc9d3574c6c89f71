"""Step 5: draw a key through its posed mesh. Colours come from that one key, never blended with the other's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.engine.arrays import Floats, Indices, Pixels, compiled, packed
from interp.engine.colour import colour_at, over
from interp.engine.ink import Strokes, find_strokes
from interp.engine.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Layer:
    """A picture cut out of a key, and the triangles that carry it."""

    mesh: Mesh
    order: Indices  # its triangles, from back to front
    pixels: Pixels  # straight RGBA, clear around the cut-out
    corner: Indices  # the picture position of its top left pixel
    two_valued: bool

    @cached_property
    def triangles(self) -> Indices:
        return self.mesh.triangles.take(self.order, 0)

    @cached_property
    def _sources(self) -> Floats:
        return np.asarray((self.mesh.vertices - self.corner)[self.triangles])

    @cached_property
    def _strokes(self) -> tuple[Strokes, Indices, Floats]:
        """The strokes, and the triangle and barycentric weights of each of their pixels."""
        strokes = find_strokes(self.pixels)
        scratch, painter = np.zeros((2, *self.pixels.shape[:2]), np.uint32)
        _paint(scratch, painter, packed(self.pixels), self._sources, self._sources, True)
        homes = painter[strokes.pixels[:, 1], strokes.pixels[:, 0]].astype(np.int64) - 1
        away = strokes.pixels[:, None] + 0.5 - self._sources[homes]
        weights = 1 + (self.mesh.gradients[self.order[homes]] * away).sum(-1)
        return strokes._replace(links=strokes.links[(homes[strokes.links] >= 0).all(1)]), homes, weights

    def paint(self, frame: Pixels, vertices: Floats) -> None:
        """Lay the picture over (H, W, 4) `frame`, with the mesh at `vertices`."""
        places = vertices[self.triangles]
        painter = np.zeros(frame.shape[:2] if self.two_valued else (1, 1), np.uint32)
        _paint(packed(frame), painter, packed(self.pixels), self._sources, places, self.two_valued)
        if self.two_valued:
            strokes, homes, weights = self._strokes
            points = np.floor(np.einsum("nc,ncd->nd", weights, places[homes])).astype(np.int64)
            _ink(packed(frame), painter, self.triangles, homes, points, strokes.colours, strokes.links)


@compiled
def _paint(out: Indices, painter: Indices, colours: Indices, sources: Floats, places: Floats, two_valued: bool) -> None:
    """Paint triangles in order. With two values, `painter` records which one painted each pixel, counting from 1."""
    for f in range(len(places)):
        x0, y0 = places[f, 0, 0], places[f, 0, 1]
        x1, y1, x2, y2 = places[f, 1, 0] - x0, places[f, 1, 1] - y0, places[f, 2, 0] - x0, places[f, 2, 1] - y0
        area = x1 * y2 - x2 * y1
        # A folded triangle shows the back of the sheet, which the triangles around it cover.
        if area < 1e-9:
            continue
        u0, v0 = sources[f, 0, 0], sources[f, 0, 1]
        u1, v1, u2, v2 = sources[f, 1, 0] - u0, sources[f, 1, 1] - v0, sources[f, 2, 0] - u0, sources[f, 2, 1] - v0
        ux, uy = (u1 * y2 - u2 * y1) / area, (u2 * x1 - u1 * x2) / area
        vx, vy = (v1 * y2 - v2 * y1) / area, (v2 * x1 - v1 * x2) / area
        top, bottom = y0 + min(0.0, y1, y2), y0 + max(0.0, y1, y2)
        for row in range(max(int(np.ceil(top - 0.51)), 0), min(int(np.ceil(bottom - 0.49)), out.shape[0])):
            left, right = _crossings(places[f], row + 0.5)
            for column in range(max(int(np.ceil(left - 0.5)), 0), min(int(np.ceil(right - 0.5)), out.shape[1])):
                x, y = column + 0.5 - x0, row + 0.5 - y0
                u, v = u0 + ux * x + uy * y - 0.5, v0 + vx * x + vy * y - 0.5
                colour = colour_at(colours, u, v, two_valued)
                out[row, column] = over(colour, out[row, column])
                if two_valued and colour >> 24:
                    painter[row, column] = f + 1


@compiled
def _crossings(corners: Floats, y: float) -> tuple[float, float]:
    """Where a row enters and leaves a triangle. Neighbours get the very same number, so no pixel is missed."""
    left, right = 1e9, -1e9
    for c in range(3):
        a, b = c, (c + 1) % 3
        if corners[a, 1] > corners[b, 1]:
            a, b = b, a
        if corners[a, 1] <= y < corners[b, 1]:
            x = corners[a, 0] + (y - corners[a, 1]) / (corners[b, 1] - corners[a, 1]) * (corners[b, 0] - corners[a, 0])
            left, right = min(left, x), max(right, x)
    return left, right


@compiled
def _ink(
    out: Indices,
    painter: Indices,
    triangles: Indices,
    homes: Indices,
    points: Indices,
    colours: Indices,
    links: Indices,
) -> None:
    """Join each stroke's pixels where they have landed, except where another stretch of the sheet covers them."""
    for a, b in links:
        dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
        steps = max(abs(dx), abs(dy), 1)
        for step in range(steps + 1):
            x, y = points[a, 0] + round(dx * step / steps), points[a, 1] + round(dy * step / steps)
            if 0 <= y < out.shape[0] and 0 <= x < out.shape[1]:
                cover = np.int64(painter[y, x]) - 1
                near = cover <= homes[a]
                for k in range(9):
                    near = near or triangles[cover, k // 3] == triangles[homes[a], k % 3]
                if near:
                    out[y, x] = colours[a if 2 * step < steps else b]
