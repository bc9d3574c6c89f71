"""Bend a posed mesh, as rigidly as possible, so that its anchors go where the animator put them."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from interp.engine.arrays import Floats, Indices, as_complex, compiled, lengths
from interp.engine.mesh import Mesh, Spots
from interp.engine.system import HARD, System

# Always this many rounds from the same start, so that a pose depends on the edits alone and not on the drag's path.
ROUNDS = 7
GRIP = 20.0  # how much stiffer the drawing is at an anchor than at the end of its reach


class Bender:
    """The factored system for one set of anchors. Moving them costs only back-substitutions."""

    def __init__(self, system: System, spots: Spots, reaches: Floats, firmness: Floats) -> None:
        """`reaches` is how far along the drawing each anchor pulls, in pixels. `firmness` is (F,), about 1."""
        self._system, self._spots = system, spots
        mesh = system.mesh
        nearness = _nearness(mesh, spots, reaches)
        self._free = nearness < 1
        # Strain around a pulled point falls with distance. Stiffness that falls likewise spreads it evenly.
        self._stiffness = mesh.areas * firmness / (1 / GRIP + nearness[mesh.triangles].min(1).clip(max=1))
        springs = 400 * mesh.masses / reaches.max() ** 2 * (np.clip(2.5 * nearness - 1.5, 0, 1) ** 3 + 1e-6)
        system.factor(self._stiffness, np.where(self._free, springs, HARD), (spots, np.full(len(reaches), 100 * HARD)))

    def bend(self, vertices: Floats, offsets: Floats) -> Floats:
        """`vertices`, (V, 2), bent so that each anchor moves by its row of `offsets`."""
        mesh = self._system.mesh
        turn, shear = mesh.strain(vertices)
        pulls = np.column_stack([self._spots.spread(100 * HARD * offset, len(vertices)) for offset in offsets.T])
        shift = ahead = self._system.solve(pulls)
        gradients = as_complex(mesh.gradients)
        for done in range(ROUNDS):
            forces = pulls.copy()
            _turn_with(mesh.triangles, gradients, self._stiffness, turn, shear, as_complex(ahead), as_complex(forces))
            before, shift = shift, self._system.solve(forces)
            # Nesterov's momentum: a limb swings round in a few rounds, where plain ones take dozens.
            ahead = shift + (done + 2) / (done + 3.5) * (shift - before)
        return np.asarray(vertices + shift * self._free[:, None])


def _nearness(mesh: Mesh, spots: Spots, reaches: Floats) -> Floats:
    """(V,) the distance along the mesh to the nearest anchor, as a share of its reach."""
    points = spots.on(mesh.vertices)
    nearness = np.full(len(mesh.vertices), 2.0)
    for point, corners, reach in zip(points, spots.corners, reaches, strict=True):
        gaps = lengths(mesh.vertices[corners] - point)
        along = dijkstra(mesh.edges, indices=corners[gaps.argmin()], limit=reach)
        along[corners] = np.minimum(gaps, 0.5 * reach)
        nearness = np.minimum(nearness, along / reach)
    return nearness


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
