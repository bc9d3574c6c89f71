"""A triangle mesh, and the geometry that every solver needs of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from animestudio.compiling import compiled
from interp.engine.arrays import Floats, Indices, as_complex, lengths


class Spots(NamedTuple):
    """Points that ride on a mesh."""

    triangles: Indices  # (N,)
    corners: Indices  # (N, 3) vertex numbers
    weights: Floats  # (N, 3) barycentric

    def on(self, vertices: Floats) -> Floats:
        """Where the points are, (N, 2), when the mesh's vertices are at `vertices`."""
        return np.asarray(np.einsum("nc,ncd->nd", self.weights, vertices.take(self.corners, 0)))

    def pick(self, which: Indices | slice) -> "Spots":
        return Spots(self.triangles[which], self.corners[which], self.weights[which])

    @staticmethod
    def join(several: "list[Spots]") -> "Spots":
        return Spots(*map(np.concatenate, zip(*several, strict=True)))

    def spread(self, values: Floats, count: int) -> Floats:
        """Share (N, K) values of the points among `count` vertices."""
        shares = (self.weights * column[:, None] for column in values.T)
        return np.column_stack([np.bincount(self.corners.ravel(), share.ravel(), count) for share in shares])


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats  # (V, 2) float64
    triangles: Indices  # (F, 3) int32, all of positive area

    @cached_property
    def areas(self) -> Floats:
        return signed_areas(self.vertices, self.triangles)

    @cached_property
    def gradients(self) -> Floats:
        """(F, 3, 2) gradient of each corner's barycentric weight."""
        corners = self.vertices[self.triangles]
        opposite = np.roll(corners, 1, 1) - np.roll(corners, -1, 1)
        return np.asarray(np.stack([-opposite[..., 1], opposite[..., 0]], -1) / (2 * self.areas[:, None, None]))

    @cached_property
    def masses(self) -> Floats:
        """(V,) the area that belongs to each vertex."""
        return np.bincount(self.triangles.ravel(), np.repeat(self.areas / 3, 3), len(self.vertices))

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """(V, F) the area of each triangle at each of its corners."""
        count = len(self.triangles)
        entries = (np.repeat(self.areas, 3), (self.triangles.ravel(), np.repeat(np.arange(count), 3)))
        return sparse.csr_array(entries, shape=(len(self.vertices), count))

    @cached_property
    def edges(self) -> sparse.csr_array:
        """(V, V) the length of each edge, in both directions."""
        pairs = (self.incidence @ self.incidence.T).tocoo()
        spans = lengths(self.vertices[pairs.row] - self.vertices[pairs.col])
        return sparse.csr_array((spans, (pairs.row, pairs.col)), shape=pairs.shape)

    @cached_property
    def islands(self) -> Indices:
        """(V,) number of the connected piece that each vertex is in."""
        return np.asarray(connected_components(self.edges, directed=False)[1])

    def patches(self, triangles: Indices) -> Indices:
        """For each of these triangles, the number of the connected patch of them that it is in."""
        touching = self.incidence[:, triangles]
        return np.asarray(connected_components(touching.T @ touching, directed=False)[1])

    def piece(self, triangles: Indices) -> tuple["Mesh", Indices]:
        """The mesh of only these triangles, and the number here of each of its vertices."""
        used, corners = np.unique(self.triangles[triangles], return_inverse=True)
        return Mesh(self.vertices[used], corners.reshape(-1, 3).astype(np.int32)), used

    def smooth(self, values: Floats, rounds: int = 1) -> Floats:
        """Average a value for each triangle, (F,), with the triangles around it."""
        return _smooth(self.triangles, self.areas, self.masses, values, rounds)

    def strain(self, vertices: Floats) -> tuple[Floats, Floats]:
        """Each triangle's map z -> turn * z + shear * conj(z), as two (F,) complex arrays.

        `turn` is the nearest rotation with uniform scale. The stretches are |turn| ± |shear|, so a triangle has
        folded over where |shear| > |turn|.
        """
        return _strain(self.triangles, as_complex(self.gradients), as_complex(vertices))

    def forces(self, turn: Floats, shear: Floats, weights: Floats) -> Floats:
        """(V, 2) right-hand side of the least-squares system that asks each triangle for this strain."""
        forces = _forces(self.triangles, as_complex(self.gradients), turn, shear, weights, len(self.vertices))
        return forces.view(np.float64).reshape(-1, 2)

    def lattice(self, steps: int = 6) -> Floats:
        """(F, K, 2) points all over each triangle, near enough together to find what a mask holds of it."""
        weights = np.array([(i, j, steps - i - j) for i in range(steps + 1) for j in range(steps + 1 - i)]) / steps
        return np.asarray(weights @ self.vertices[self.triangles])

    def locate(self, points: Floats, vertices: Floats | None = None, among: Indices | None = None) -> Spots:
        """Find points on the mesh, at rest or posed. One that is off the mesh rides on the nearest triangle."""
        posed = self.vertices if vertices is None else vertices
        among = np.arange(len(self.triangles)) if among is None else among
        found, weights = _locate(np.ascontiguousarray(points, np.float64).reshape(-1, 2), posed[self.triangles[among]])
        return Spots(among[found], self.triangles[among[found]], weights)


def signed_areas(vertices: Floats, triangles: Indices) -> Floats:
    a, b, c = as_complex(vertices)[triangles].T
    return np.asarray(((b - a).conj() * (c - a)).imag / 2)


@compiled
def _smooth(triangles: Indices, areas: Floats, masses: Floats, values: Floats, rounds: int) -> Floats:
    values, sums = values.copy(), np.zeros(len(masses), values.dtype)
    for _ in range(rounds):
        sums[:] = 0
        for f in range(len(triangles)):
            for c in range(3):
                sums[triangles[f, c]] += values[f] * (areas[f] / (9 * masses[triangles[f, c]]))
        for f in range(len(triangles)):
            values[f] = sums[triangles[f, 0]] + sums[triangles[f, 1]] + sums[triangles[f, 2]]
    return values


@compiled
def _strain(triangles: Indices, gradients: Floats, vertices: Floats) -> tuple[Floats, Floats]:
    turn, shear = np.zeros(len(triangles), np.complex128), np.zeros(len(triangles), np.complex128)
    for f in range(len(triangles)):
        for c in range(3):
            turn[f] += 0.5 * vertices[triangles[f, c]] * gradients[f, c].conjugate()
            shear[f] += 0.5 * vertices[triangles[f, c]] * gradients[f, c]
    return turn, shear


@compiled
def _forces(triangles: Indices, gradients: Floats, turn: Floats, shear: Floats, weights: Floats, count: int) -> Floats:
    forces = np.zeros(count, np.complex128)
    for f in range(len(triangles)):
        for c in range(3):
            forces[triangles[f, c]] += weights[f] * (turn[f] * gradients[f, c] + shear[f] * gradients[f, c].conjugate())
    return forces


@compiled
def _locate(points: Floats, corners: Floats) -> tuple[Indices, Floats]:
    found, weights = np.zeros(len(points), np.int64), np.zeros((len(points), 3))
    x0, y0 = corners[:, 0, 0].copy(), corners[:, 0, 1].copy()
    x1, y1, x2, y2 = corners[:, 1, 0] - x0, corners[:, 1, 1] - y0, corners[:, 2, 0] - x0, corners[:, 2, 1] - y0
    outside = np.empty(len(corners))
    for n in range(len(points)):
        for f in range(len(corners)):
            x, y = points[n, 0] - x0[f], points[n, 1] - y0[f]
            scale = 1 / (x1[f] * y2[f] - x2[f] * y1[f] + 1e-12)
            b, c = (x * y2[f] - y * x2[f]) * scale, (y * x1[f] - x * y1[f]) * scale
            # Clamping the weights gives a point in the triangle that is near enough to the nearest.
            near_a, near_b, near_c = max(1 - b - c, 0.0), max(b, 0.0), max(c, 0.0)
            share = 1 / (near_a + near_b + near_c)
            dx, dy = (near_b * x1[f] + near_c * x2[f]) * share - x, (near_b * y1[f] + near_c * y2[f]) * share - y
            outside[f] = dx * dx + dy * dy
        f = 0
        for other in range(len(corners)):
            if outside[other] < outside[f]:
                f = other
        x, y = points[n, 0] - x0[f], points[n, 1] - y0[f]
        scale = 1 / (x1[f] * y2[f] - x2[f] * y1[f] + 1e-12)
        b, c = (x * y2[f] - y * x2[f]) * scale, (y * x1[f] - x * y1[f]) * scale
        found[n], weights[n, 0], weights[n, 1], weights[n, 2] = f, 1 - b - c, b, c
    return found, weights
