"""The source text's matcher: plain deformable CPD on the two outlines, with a Gaussian kernel for coherence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from interp.engine.arrays import Floats
from interp.engine.cpd import posterior
from interp.engine.meshing import Source
from interp.engine.sheet import Sheet

PIN_WEIGHT = 1e4
NO_PINS = np.empty((0, 2, 2))


@dataclass(frozen=True, eq=False)
class Drift:
    """A smooth displacement of the whole plane: Gaussians of width `beta` at `centres`."""

    centres: Floats
    weights: Floats
    beta: float

    def __call__(self, points: Floats) -> Floats:
        return np.asarray(points + _kernel(points, self.centres, self.beta) @ self.weights)


def _kernel(a: Floats, b: Floats, beta: float) -> Floats:
    return np.asarray(np.exp((a @ b.T - (a * a).sum(1)[:, None] / 2 - (b * b).sum(1) / 2) / beta**2))


def _low_rank(points: Floats, beta: float) -> tuple[Floats, list[int]]:
    """Pivoted Cholesky: (M, K) L with L Lᵀ equal to the kernel, and the K points that span it.

    A wide Gaussian kernel has a rank of a few dozen, which turns each step's M × M solve into a K × K one.
    """
    rows, left = np.empty((len(points), len(points))), np.ones(len(points))
    pivots: list[int] = []
    while left.max() > 1e-11 and len(pivots) < len(points):
        pivot, k = int(left.argmax()), len(pivots)
        column = _kernel(points, points[[pivot]], beta)[:, 0] - rows[:k, pivot] @ rows[:k]
        rows[k] = column / np.sqrt(left[pivot])
        left -= rows[k] ** 2
        pivots.append(pivot)
    return rows[: len(pivots)].T, pivots


def deformable_cpd(
    moving: Floats,
    fixed: Floats,
    *,
    alpha: float = 2.0,
    beta: float = 2.0,
    outliers: float = 0.0,
    steps: int = 100,
    tolerance: float = 1e-3,
    pins: Floats = NO_PINS,
) -> Iterator[Drift]:
    """Yield the drift after each step of Myronenko and Song's figure 4, until sigma² changes by less than `tolerance`.

    `moving` is (M, 2), `fixed` is (N, 2), and `outliers` is the paper's w. `tolerance` is a share of sigma².
    """
    count = len(moving)
    points = np.concatenate([moving, pins[:, 0]])
    basis, pivots = _low_rank(points, beta)
    variance = (moving.var(0).sum() + fixed.var(0).sum() + ((moving.mean(0) - fixed.mean(0)) ** 2).sum()) / 2
    moved = moving
    for _ in range(steps):
        nothing = 2 * np.pi * variance * outliers / (1 - outliers) * count / len(fixed)
        mass, goal, claimed = posterior(moved, fixed, np.sqrt(variance), nothing, reach=6.0)
        weighted = basis.T * np.r_[mass, np.full(len(pins), PIN_WEIGHT)]
        normal = weighted @ basis + alpha * variance * np.eye(len(pivots))
        amounts = np.linalg.solve(normal, weighted @ (np.concatenate([goal, pins[:, 1]]) - points))
        moved = moving + basis[:count] @ amounts
        yield Drift(points[pivots], np.linalg.solve(basis[pivots].T, amounts), beta)
        scatter = claimed @ (fixed**2).sum(1) + mass @ (moved * (moved - 2 * goal)).sum(1)
        before, variance = variance, max(scatter / (2 * mass.sum() + 1e-12), 1e-6)
        if abs(variance - before) < tolerance * before:
            return


def fit_outline(sheet: Sheet, other: Sheet, pins: Floats) -> Floats:
    """`sheet`'s vertices at every step, (S, V, 2), as its outline drifts onto `other`'s."""
    outlines = [side.mesh.vertices[side.sources <= Source.OUTLINE] for side in (sheet, other)]
    # The kernel's width is absolute, so both outlines are brought to the origin and to one size.
    centres = np.array([outline.mean(0) for outline in outlines])
    radii = np.array([[np.sqrt(outline.var(0).sum())] for outline in outlines])
    moving, fixed = (
        (outline - centre) / radius for outline, centre, radius in zip(outlines, centres, radii, strict=True)
    )
    vertices = (sheet.mesh.vertices - centres[0]) / radii[0]
    drifts = deformable_cpd(moving, fixed, outliers=0.05, steps=60, pins=(pins - centres) / radii)
    return np.asarray(np.array([vertices, *(drift(vertices) for drift in drifts)]) * radii[1] + centres[1])
