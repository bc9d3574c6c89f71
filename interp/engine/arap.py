"""Step 4: as-rigid-as-possible interpolation (Alexa, Cohen-Or and Levin, 2000)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from interp.engine.arrays import Floats, Mask, lengths
from interp.engine.mesh import Mesh
from interp.engine.system import HARD, System


class Tween:
    """A mesh on its way from rest to `target`. Rotation and stretch go separately, so a turn keeps its size."""

    def __init__(self, mesh: Mesh, target: Floats, still: Mask, headings: Floats) -> None:
        self.mesh, self.target, self.still = mesh, target, still
        turn, shear = mesh.strain(target)
        self.angles = unwrapped_angles(mesh, turn, headings)
        self._scale, self._shear = np.abs(turn), shear * np.exp(-1j * self.angles)
        # A crushed triangle's rotation means little, so it has little say.
        self._stiffness = mesh.areas * np.clip(1 - np.abs(shear) / (self._scale + 1e-9), 0.05, 1)

        islands = mesh.islands
        self._free = ~np.isin(islands, islands[still])
        # One vertex of each free island is tied down for the solve, and the island is put in place afterwards.
        self._springs = np.where(still, HARD, 0.0)
        first = np.unique(islands, return_index=True)[1]
        self._springs[first[self._free[first]]] = 1.0
        self._system = System(mesh).factor(self._stiffness, self._springs)
        self._bearing = self._bearings()

    def _bearings(self) -> Floats:
        """How much each vertex counts towards keeping its island on a straight path. They sum to 1 in each island.

        What moves least counts most, so a leaning figure keeps its feet. One that tumbles turns about its middle.
        """
        mesh, islands = self.mesh, self.mesh.islands
        travel = lengths(self.target - mesh.vertices) ** 2
        area = np.bincount(islands, mesh.masses)
        usual = (np.bincount(islands, mesh.masses * travel) / area)[islands]
        turned = np.abs(np.bincount(islands[mesh.triangles[:, 0]], mesh.areas * self.angles) / area)[islands]
        weights = mesh.masses * (travel + 0.05 * usual + 1e-9) ** -np.clip(2 - turned / 0.6, 0, 1)
        return np.asarray(weights / np.bincount(islands, weights)[islands])

    def at(self, share: float, own: Floats | None = None) -> Floats:
        """(V, 2) vertices when `share` of the way is done. Triangles may each have their `own` share instead."""
        mesh, bearing = self.mesh, self._bearing
        shares, reached = share if own is None else own, np.full(len(mesh.vertices), share)
        if own is not None:
            reached[mesh.triangles] = own[:, None]
            reached[mesh.triangles[own == share]] = share
            # What is on time carries the rest, where an island has any.
            bearing = bearing * np.where(reached == share, 1, 1e-9)
            bearing /= np.bincount(mesh.islands, bearing)[mesh.islands]
        straight = mesh.vertices + reached[:, None] * (self.target - mesh.vertices)
        spin = np.exp(1j * shares * self.angles)
        # An overshoot must not take a shrinking triangle through nothing.
        turn = spin * np.maximum(1 + shares * (self._scale - 1), 0.5 * np.minimum(self._scale, 1))
        forces = mesh.forces(turn, spin * shares * self._shear, self._stiffness)
        vertices = self._system.solve(forces + self._springs[:, None] * straight)
        for axis in range(2):
            adrift = np.bincount(mesh.islands, bearing * (straight - vertices)[:, axis])
            vertices[:, axis] += adrift[mesh.islands] * self._free
        vertices[self.still] = mesh.vertices[self.still]
        return vertices


def unwrapped_angles(mesh: Mesh, turn: Floats, headings: Floats) -> Floats:
    """Each triangle's rotation, continued from neighbour to neighbour so that +179° does not sit beside -179°."""
    count, island = len(turn), mesh.islands[mesh.triangles[:, 0]]
    heading = headings[mesh.triangles[:, 0]]
    angles = np.angle(turn * np.exp(-1j * heading))
    if np.abs(angles).max() > np.pi / 2:
        pairs = sparse.triu(mesh.incidence.T @ mesh.incidence, 1, format="coo")
        steps = 1e-3 + np.abs(np.angle(turn[pairs.row] * turn[pairs.col].conj()))
        tree = minimum_spanning_tree(sparse.csr_array((steps, (pairs.row, pairs.col)), shape=(count, count)))
        for root in np.unique(island, return_index=True)[1]:
            order, parents = breadth_first_order(tree, int(root), directed=False)
            for f in order[1:]:
                angles[f] -= 2 * np.pi * round((angles[f] - angles[parents[f]]) / (2 * np.pi))
        mean = np.bincount(island, mesh.areas * angles) / np.bincount(island, mesh.areas)
        angles -= 2 * np.pi * np.round(mean / (2 * np.pi))[island]
        # No limb turns much more than half way round its body. Such a count was picked up in crossing a fold.
        angles = np.where(np.abs(angles) > 1.25 * np.pi, np.angle(np.exp(1j * angles)), angles)
    return np.asarray(angles + heading)
