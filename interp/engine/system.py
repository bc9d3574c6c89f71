"""The one sparse linear system behind matching, interpolating and dragging."""

from typing import NamedTuple

import numpy as np
import qdldl
from scipy import sparse

from interp.engine.arrays import Floats, Indices
from interp.engine.mesh import Mesh, Spots

# The weight of something that must not give. Strain weights are about 1 for each triangle, at any scale.
HARD = 1e5


class Factors(NamedTuple):
    """The system's matrix, with its vertices in `order`, is (I + L) D (I + L)ᵀ. L is stored by columns."""

    order: Indices
    starts: Indices
    rows: Indices
    lower: Floats
    diagonal: Floats


class System:
    """Least squares over a mesh's vertices: triangles ask for a strain, and vertices and spots for a place.

    All three terms couple only the corners of one triangle. So the pattern is analysed once, and new weights
    cost only a numerical factorisation.
    """

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        count = len(mesh.vertices)
        self._i, self._j = np.triu_indices(3)
        ends = mesh.triangles[:, self._i].astype(np.int64), mesh.triangles[:, self._j].astype(np.int64)
        entries, slots = np.unique(np.maximum(*ends) * count + np.minimum(*ends), return_inverse=True)
        self._slots = slots.reshape(-1, 6)
        starts = np.searchsorted(entries, np.arange(count + 1) * count)
        self._diagonal = starts[1:] - 1
        self._upper = sparse.csc_matrix((np.ones(len(entries)), entries % count, starts), shape=(count, count))
        self._bending = (mesh.gradients[:, self._i] * mesh.gradients[:, self._j]).sum(-1)
        self._solver: qdldl.Solver | None = None

    def factor(self, stiffness: Floats, springs: Floats, spots: tuple[Spots, Floats] | None = None) -> "System":
        """Set the weights: (F,) on each triangle's strain, (V,) on each vertex's place, and (N,) on each spot's."""
        size = self._upper.nnz
        data = np.bincount(self._slots.ravel(), (self._bending * stiffness[:, None]).ravel(), size)
        data[self._diagonal] += springs
        if spots is not None:
            where, weights = spots
            products = where.weights[:, self._i] * where.weights[:, self._j] * weights[:, None]
            data += np.bincount(self._slots[where.triangles].ravel(), products.ravel(), size)
        self._upper.data[:] = data
        if self._solver is None:
            self._solver = qdldl.Solver(self._upper, upper=True)
        else:
            self._solver.update(self._upper, upper=True)
        return self

    def solve(self, forces: Floats) -> Floats:
        """Solve for each column of (V, K) `forces`."""
        if self._solver is None:
            raise RuntimeError("factor() comes before solve()")
        result = np.empty(forces.shape)
        for k in range(forces.shape[1]):
            result[:, k] = self._solver.solve(np.ascontiguousarray(forces[:, k]))
        return result

    def factors(self) -> Factors:
        """For a compiled loop that solves many times."""
        if self._solver is None:
            raise RuntimeError("factor() comes before factors()")
        lower, diagonal, order = self._solver.factors()
        order, starts, rows = (np.asarray(each, np.uint32) for each in (order, lower.indptr, lower.indices))
        return Factors(order, starts, rows, lower.data, diagonal)
