"""A key made ready for matching."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask
from interp.engine.contours import Contours, find_contours
from interp.engine.drawing import Drawing
from interp.engine.masks import grown
from interp.engine.mesh import Mesh, Spots
from interp.engine.meshing import SPACING, build_mesh
from interp.engine.system import HARD, System

BODY = 0
LINE_ART_SPREAD = 26.0  # study pixels
HIDDEN_STEP = 6  # study pixels


class Piece(NamedTuple):
    """One part of one key."""

    number: int  # the same in both keys; BODY is whatever no part has taken
    seen: Mask  # in the study
    whole: Mask  # `seen`, and where it is taken to go on behind the pieces in front
    triangles: Indices


@dataclass(frozen=True, eq=False)
class Sheet:
    drawing: Drawing
    mesh: Mesh
    sources: Indices  # (V,) the `Source` of each vertex
    contours: Contours
    spots: Spots  # the contour points, on the mesh
    pieces: tuple[Piece, ...]  # from back to front
    owners: Indices  # the part at each study pixel, or else the nearest
    changed: Mask  # the study pixels that are not the same in the other key
    painted: Floats | float = 1.0  # (F,) the stiffness that the animator painted

    @property
    def islands(self) -> Indices:
        """The island of each contour point."""
        return self.mesh.islands.take(self.spots.corners[:, 0])

    @cached_property
    def parts(self) -> Indices:
        """(F,) the part of each triangle."""
        parts = np.zeros(len(self.mesh.triangles), int)
        for piece in self.pieces:
            parts[piece.triangles] = piece.number
        return parts

    @cached_property
    def point_parts(self) -> Indices:
        """(N,) the part of each contour point."""
        return np.asarray(self.parts[self.spots.triangles])

    @cached_property
    def firmness(self) -> Floats:
        """(F,), about 1. Close detail, such as a face or a hand, gives less than a plain stretch of cloth."""
        mesh = self.mesh
        detail = mesh.smooth(np.bincount(self.spots.triangles, minlength=len(mesh.areas)) / mesh.areas, 4)
        return np.asarray(np.clip(detail / np.average(detail, weights=mesh.areas), 0.7, 2) ** 2 * self.painted)

    def covers(self, points: Floats, parts: Indices) -> Mask:
        """Whether, at each point of this key, a part lies in front of the given one."""
        places = np.full(max(parts.max(initial=0), self.parts.max()) + 1, len(self.pieces))
        places[[piece.number for piece in self.pieces]] = np.arange(len(self.pieces))
        in_front = places[self.drawing.read(self.owners, points)] > places[parts]
        return np.asarray(in_front & (self.drawing.read(self._covered, points) > 0))

    @cached_property
    def _covered(self) -> Mask:
        return grown(self.drawing.figure, 3)

    @cached_property
    def hidden(self) -> Spots:
        """Points all over what its parts cover in this key, each on the part beneath."""
        points, parts = [np.empty((0, 2))], []
        for piece in self.pieces:
            beneath = grown(piece.whole - piece.seen, 3)[::HIDDEN_STEP, ::HIDDEN_STEP]
            points.append(self.drawing.to_picture(HIDDEN_STEP * np.argwhere(beneath)[:, ::-1] + 0.5))
            parts += [piece.number] * len(points[-1])
        return self.locate(np.concatenate(points), np.array(parts, int))

    @property
    def hidden_share(self) -> float:
        return sum(cv2.countNonZero(piece.whole - piece.seen) for piece in self.pieces) / cv2.countNonZero(
            self.drawing.figure
        )

    def lines_apart_from(self, segment: int) -> Mask:
        """(V,) the vertices that carry a line which is no part of this segment's outline."""
        own = grown((self.drawing.segments == segment).view(np.uint8), 4)
        others = self.drawing.read(own, self.contours.points) == 0
        carried = self.spots.spread(others[:, None] - 0.5, len(self.mesh.vertices))[:, 0]
        return np.asarray(carried > 0)

    def joint_of(self, number: int) -> Floats | None:
        """The middle of the vertices that a part shares with those before it, if any."""
        own, rest = (np.unique(self.mesh.triangles[side]) for side in (self.parts == number, self.parts < number))
        shared = np.intersect1d(own, rest)
        return self.mesh.vertices[shared].mean(0) if len(shared) else None

    def locate(self, points: Floats, parts: Indices | None = None, vertices: Floats | None = None) -> Spots:
        """Find (N, 2) points on the given parts, or else on the parts that show there in the key."""
        parts = self.drawing.read(self.owners, points) if parts is None else parts
        triangles, weights = np.zeros(len(points), int), np.zeros((len(points), 3))
        for piece in self.pieces:
            spots = self.mesh.locate(points[parts == piece.number], vertices, piece.triangles)
            triangles[parts == piece.number], weights[parts == piece.number] = spots.triangles, spots.weights
        return Spots(triangles, self.mesh.triangles[triangles], weights)

    def posed(self, vertices: Floats, level: int = -1) -> Contours:
        """The contour points of one level of detail, with the mesh at `vertices`."""
        contours = self.contours.level(level)
        spots = self.spots.pick(slice(len(contours.points)))
        return contours.moved(spots.on(vertices), self.mesh.strain(vertices)[0][spots.triangles])

    def weigh(self, trust: Floats, spread: float) -> tuple[Spots, Floats, Floats]:
        """Terms under which a pull on the first contour points spreads about `spread` study pixels along the mesh.

        They are those points, a weight for each in proportion to its `trust`, and a weak spring for each vertex.
        """
        # One stroke looks much like another, so line art that followed each pull would wobble.
        spread = max(spread, LINE_ART_SPREAD) if self.drawing.line_art else spread
        density = (spread * self.drawing.unit) ** -2
        weights = trust * density * self.mesh.areas.sum() / len(trust)
        return self.spots.pick(slice(len(trust))), weights, 0.01 * density * self.mesh.masses

    def diffuse(self, values: Floats, trust: Floats, spread: float, held: Mask | bool = False) -> Floats:
        """(V, K) smooth values from (N, K) on the first contour points. They fall to zero at `held` vertices."""
        spots, weights, springs = self.weigh(trust, spread)
        system = System(self.mesh).factor(self.mesh.areas * self.painted, springs + HARD * held, (spots, weights))
        return system.solve(spots.spread(weights[:, None] * values, len(springs)))


def make_sheet(drawing: Drawing, changed: Mask, spacing: float = SPACING) -> Sheet:
    """`changed` marks the pixels of the whole picture that differ between the two keys."""
    mesh, sources = build_mesh(drawing, spacing)
    contours = find_contours(drawing)
    body = Piece(BODY, drawing.figure, drawing.figure, np.arange(len(mesh.triangles)))
    return Sheet(
        drawing,
        mesh,
        sources,
        contours,
        mesh.locate(contours.points),
        (body,),
        np.zeros_like(drawing.figure),
        drawing.studied(changed),
    )
