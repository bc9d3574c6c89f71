"""Step 5: draw a key through its posed mesh. Colours come from that one key, never blended with the other's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.engine.arrays import Floats, Indices, Pixels, packed
from interp.engine.ink import Strokes, find_strokes
from interp.engine.mesh import Mesh
from interp.engine.raster import ink_strokes, paint_triangles
from interp.engine.widths import NO_LINES, Lines

AS_IT_IS = NO_LINES.outward, 1, 1.0


@dataclass(frozen=True, eq=False)
class Layer:
    """A picture cut out of a key, and the triangles that carry it."""

    mesh: Mesh
    order: Indices  # its triangles, from back to front
    pixels: Pixels  # straight RGBA, clear around the cut-out
    corner: Indices  # the picture position of its top left pixel
    two_valued: bool
    lines: Lines = NO_LINES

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
        paint_triangles(scratch, painter, packed(self.pixels), self._sources, self._sources, True, *AS_IT_IS)
        homes = painter[strokes.pixels[:, 1], strokes.pixels[:, 0]].astype(np.int64) - 1
        away = strokes.pixels[:, None] + 0.5 - self._sources[homes]
        weights = 1 + (self.mesh.gradients[self.order[homes]] * away).sum(-1)
        return strokes._replace(links=strokes.links[(homes[strokes.links] >= 0).all(1)]), homes, weights

    def paint(self, frame: Pixels, vertices: Floats, pen: float = 1.0) -> None:
        """Lay the picture over (H, W, 4) `frame`, with the mesh at `vertices` and lines up to `pen` times as wide."""
        places = vertices[self.triangles]
        lines = self.lines.outward, self.lines.step, pen
        painter = np.zeros(frame.shape[:2] if self.two_valued else (1, 1), np.uint32)
        paint_triangles(packed(frame), painter, packed(self.pixels), self._sources, places, self.two_valued, *lines)
        if self.two_valued:
            strokes, homes, weights = self._strokes
            points = np.floor(np.einsum("nc,ncd->nd", weights, places[homes])).astype(np.int64)
            ink_strokes(packed(frame), painter, self.triangles, homes, points, strokes.colours, strokes.links)
