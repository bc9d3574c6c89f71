"""Bend a posed mesh, as rigidly as possible, so that its anchors go where the animator put them."""

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from animestudio.compiling import compiled
from interp.engine.arrays import Floats, Indices, Mask, as_complex, as_points, lengths
from interp.engine.mesh import Mesh, Spots
from interp.engine.system import HARD, Factors, System

# Always this many rounds from the same start, so that a pose depends on the edits alone and not on the drag's path.
ROUNDS = 7
GRIP = 15.0  # how much stiffer the drawing is right at an anchor, which would otherwise pull out a spike
PULL = 100 * HARD
FADE = 0.6  # the share of the reach at which the drawing starts to be held back


class Bender:
    """The factored system for one set of anchors, over only what they reach. Moving them costs back-substitutions."""

    def __init__(self, mesh: Mesh, spots: Spots, reaches: Floats, spared: list[Mask | None], firmness: Floats) -> None:
        """`reaches` is how far along the drawing each anchor pulls, in pixels, and `spared` the vertices that it
        must leave alone. `firmness` is (F,), about 1.
        """
        nearness = _nearness(mesh, spots, reaches, spared)
        stiffness = mesh.areas * firmness * (1 + GRIP / (1 + (nearness[mesh.triangles].min(1) / 0.08) ** 2))
        loose = spots.pick(np.flatnonzero([each is None for each in spared]))
        nearness[_dangling(mesh, loose, nearness > FADE)] = FADE
        reached = np.flatnonzero(nearness[mesh.triangles].min(1) < 1)
        self._mesh, self._used = mesh.piece(reached)
        held_back = np.maximum(nearness[self._used] - FADE, 0) / (1 - FADE)
        self._free, self._stiffness = held_back < 1, stiffness[reached]
        springs = np.where(self._free, 1000 * self._mesh.masses / reaches.max() ** 2 * (held_back**2 + 1e-7), HARD)
        triangles = np.searchsorted(reached, spots.triangles)
        self._spots = Spots(triangles, self._mesh.triangles[triangles], spots.weights)
        system = System(self._mesh).factor(self._stiffness, springs, (self._spots, np.full(len(reaches), PULL)))
        self._factors = system.factors()

    def bend(self, vertices: Floats, offsets: Floats) -> Floats:
        """`vertices`, (V, 2), bent so that each anchor moves by its row of `offsets`."""
        mesh = self._mesh
        turn, shear = mesh.strain(vertices[self._used])
        pulls = as_complex(self._spots.spread(PULL * offsets, len(self._used)))
        shift = _settle(self._factors, mesh.triangles, as_complex(mesh.gradients), self._stiffness, turn, shear, pulls)
        bent = vertices.copy()
        bent[self._used] += as_points(shift * self._free)
        return bent


def _nearness(mesh: Mesh, spots: Spots, reaches: Floats, spared: list[Mask | None]) -> Floats:
    """(V,) the distance along the mesh to the nearest anchor, as a share of its reach."""
    points = spots.on(mesh.vertices)
    nearness = np.full(len(mesh.vertices), 2.0)
    for point, corners, reach, apart in zip(points, spots.corners, reaches, spared, strict=True):
        gaps = lengths(mesh.vertices[corners] - point)
        along = dijkstra(mesh.edges, indices=corners[gaps.argmin()], limit=reach)
        if apart is not None:
            along[apart] = np.inf
        along[corners] = np.minimum(gaps, 0.5 * reach)
        nearness = np.minimum(nearness, along / reach)
    return nearness


def _dangling(mesh: Mesh, spots: Spots, far: Mask) -> Mask:
    """(V,) small ends that lie beyond the reach, such as the tip of a ponytail. They swing along."""
    far = far & np.isin(mesh.islands, mesh.islands[spots.corners])
    ends = connected_components(mesh.edges[far][:, far], directed=False)[1] if far.any() else np.empty(0, int)
    areas = np.bincount(ends, mesh.masses[far])
    far[far] = areas[ends] < 0.2 * areas.max(initial=0)
    return far


@compiled
def _settle(
    factors: Factors,
    triangles: Indices,
    gradients: Floats,
    stiffness: Floats,
    turn: Floats,
    shear: Floats,
    pulls: Floats,
) -> Floats:
    """All the rounds in one call. In a busy studio, each return to Python waits for the other threads."""
    shift = _solved(factors, pulls)
    ahead = shift.copy()
    for done in range(ROUNDS):
        forces = pulls.copy()
        _turn_with(triangles, gradients, stiffness, turn, shear, ahead, forces)
        before, shift = shift, _solved(factors, forces)
        for v in range(len(shift)):
            # Nesterov's momentum: a limb swings round in a few rounds, where plain ones take dozens.
            ahead[v] = shift[v] + (done + 2) / (done + 3.5) * (shift[v] - before[v])
    return shift


@compiled
def _solved(factors: Factors, forces: Floats) -> Floats:
    order, starts, rows, lower, diagonal = factors
    work, shift = forces[order], np.empty_like(forces)
    for column in range(len(order)):
        for entry in range(starts[column], starts[column + 1]):
            work[rows[entry]] -= lower[entry] * work[column]
    for column in range(len(order) - 1, -1, -1):
        total = work[column] * (1 / diagonal[column])
        for entry in range(starts[column], starts[column + 1]):
            total -= lower[entry] * work[rows[entry]]
        work[column] = shift[order[column]] = total
    return shift


@compiled
def _turn_with(
    triangles: Indices, gradients: Floats, stiffness: Floats, turn: Floats, shear: Floats, shift: Floats, forces: Floats
) -> None:
    """ARAP's local step: ask each triangle to keep its shape, turned the way that `shift` turns it."""
    for f in range(len(triangles)):
        more_turn = more_shear = 0j
        for c in range(3):
            more_turn += 0.5 * shift[triangles[f, c]] * gradients[f, c].conjugate()
            more_shear += 0.5 * shift[triangles[f, c]] * gradients[f, c]
        spin = (turn[f] + more_turn) * turn[f].conjugate() + (shear[f] + more_shear) * shear[f].conjugate()
        change = (spin * (1 / np.sqrt(spin.real**2 + spin.imag**2 + 1e-30)) - 1) * stiffness[f]
        for c in range(3):
            forces[triangles[f, c]] += change * (turn[f] * gradients[f, c] + shear[f] * gradients[f, c].conjugate())
