"""Step 1: cover a drawing with triangles whose corners lie on its contours."""

from enum import IntEnum
from typing import Any

import cv2
import numpy as np
import pythoncdt as cdt

from interp.engine.arrays import Floats, Indices, Mask, lengths
from interp.engine.drawing import Drawing
from interp.engine.masks import grown
from interp.engine.mesh import Mesh, signed_areas
from interp.engine.sampling import Sieve

SPACING, FINE_SPACING = 14.0, 6.0  # study pixels between vertices on a contour
# The outline is simplified by less than the margin, so it never cuts into the drawing.
MARGIN, SIMPLIFY = 2, 1.0
MOST_VERTICES = 2500


class Source(IntEnum):
    """Why a vertex is where it is."""

    CORNER = 0
    OUTLINE = 1
    SEGMENT = 2
    INTERIOR = 3


def build_mesh(drawing: Drawing, spacing: float = SPACING) -> tuple[Mesh, Indices]:
    """The mesh in picture pixels, and the `Source` of each vertex.

    The triangulation is constrained to the outline, so no triangle bridges a gap or a hole.
    """
    region = grown(drawing.figure, MARGIN)
    # Busy scenes get larger triangles, which keeps dragging quick.
    spacing = max(spacing, np.sqrt(cv2.countNonZero(region) / MOST_VERTICES))
    outline, edges, sources = _outline(region, spacing)
    sieve = Sieve(region.shape)
    sieve.take(outline, 0.7 * spacing, force=True)
    depth = cv2.distanceTransform(region, cv2.DIST_L2, 3)
    contours = _segment_contours(drawing.segments, spacing)
    contours = contours[depth[contours[:, 1].astype(int), contours[:, 0].astype(int)] > 4]
    contours = contours[sieve.take(contours, 0.8 * spacing)]
    interior = np.argwhere(depth[::2, ::2] > 0.5 * spacing)[:, ::-1] * 2 + 0.5
    interior = interior[sieve.take(interior, 1.15 * spacing)]
    sources = np.r_[sources, [Source.SEGMENT] * len(contours), [Source.INTERIOR] * len(interior)]

    vertices, triangles = _triangulate(np.concatenate([outline, contours, interior]), edges)
    # Crossing outlines add vertices of their own.
    sources = np.pad(sources, (0, len(vertices) - len(sources)), constant_values=Source.OUTLINE)
    sound = np.flatnonzero(signed_areas(vertices, triangles) > 1e-3)
    mesh, used = Mesh(drawing.to_picture(vertices), triangles).piece(sound)
    return mesh, sources[used].astype(np.uint8)


def _ring(contour: Indices, tolerance: float, spacing: float) -> tuple[Floats, Mask]:
    """A contour's Douglas-Peucker corners with even samples between them, and which points are the corners."""
    corners = cv2.approxPolyDP(contour, tolerance, closed=True)[:, 0] + 0.5
    sides = np.roll(corners, -1, 0) - corners
    counts = np.maximum(1, np.round(lengths(sides) / spacing)).astype(int)
    side = np.repeat(np.arange(len(corners)), counts)
    along = (np.arange(len(side)) - (np.cumsum(counts) - counts)[side]) / counts[side]
    return corners[side] + along[:, None] * sides[side], along == 0


def _outline(region: Mask, spacing: float) -> tuple[Floats, Indices, Indices]:
    points, edges, sources, count = [], [], [], 0
    for contour in cv2.findContours(region, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        is_hole = cv2.contourArea(contour, oriented=True) > 0
        ring, is_corner = _ring(contour, SIMPLIFY, spacing)
        if len(ring) < 3 or (is_hole and cv2.contourArea(contour) < 30):
            continue
        numbers = count + np.arange(len(ring))
        points.append(ring)
        edges.append(np.column_stack([numbers, np.roll(numbers, -1)]))
        sources.append(np.where(is_corner, Source.CORNER, Source.OUTLINE))
        count += len(ring)
    # The triangulator must never see a point twice.
    unique, first, number = np.unique(np.concatenate(points).round(4), axis=0, return_index=True, return_inverse=True)
    joined = number[np.concatenate(edges)]
    return unique, joined[joined[:, 0] != joined[:, 1]], np.concatenate(sources)[first]


def _segment_contours(segments: Indices, spacing: float) -> Floats:
    """Points on every colour segment's contour, corners first so that they win a place."""
    inside = np.zeros(segments.shape, np.uint8)
    inside[:-1, :-1] = (segments[:-1, :-1] == segments[1:, :-1]) & (segments[:-1, :-1] == segments[:-1, 1:])
    inside[segments == 0] = 0
    # Diagonal neighbours would join two segments into one contour.
    inside[:-1, :-1] &= (segments[:-1, :-1] == segments[1:, 1:]).astype(np.uint8)
    contours = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    rings = [_ring(contour, 3.0, spacing / 4) for contour in contours if len(contour) > spacing]
    return np.concatenate([np.empty((0, 2)), *(ring[corner] for ring, corner in rings), *(ring for ring, _ in rings)])


def _triangulate(points: Floats, edges: Indices) -> tuple[Floats, Indices]:
    # Untyped, since before Python 3.12 an array does not count as the buffer that the library's stubs ask for.
    triangulation: Any = cdt.Triangulation(
        cdt.VertexInsertionOrder.AS_PROVIDED, cdt.IntersectingConstraintEdges.TRY_RESOLVE, 1e-3
    )
    triangulation.insert_vertices(np.ascontiguousarray(points, np.float64))
    triangulation.insert_edges(np.ascontiguousarray(edges, np.uint32))
    triangulation.erase_outer_triangles_and_holes()
    vertices = triangulation.vertices_array().view(np.float64).reshape(-1, 2)
    return vertices, triangulation.triangles_array()["vertices"].astype(np.int32)
