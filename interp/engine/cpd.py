"""Coherent point drift (Myronenko and Song, 2010): the expectation step that every matcher shares."""

from typing import NamedTuple

import numpy as np

from interp.engine.arrays import Floats, Indices, compiled

# Smaller terms would become denormal floats, which are a hundred times slower.
LEAST_LOGIT = -40.0


class Posterior(NamedTuple):
    """The sums over CPD's posterior P (moving × fixed) that a maximisation step needs."""

    mass: Floats  # (M,) P 1
    goal: Floats  # (M, 2) P X / P 1: where each moving point is drawn to
    claimed: Floats  # (N,) Pᵀ 1


def posterior(
    moving: Floats,
    fixed: Floats,
    sigma: float,
    outlier: float,
    *,
    traits: tuple[Floats, Floats] | None = None,
    looks: tuple[Floats, Floats] | None = None,
    balancing: int = 0,
    reach: float = 9.0,
) -> Posterior:
    """Softly assign (N, 2) fixed points to (M, 2) moving Gaussians of width `sigma`.

    A pair's weight is multiplied by exp(-|Δtraits|² - |Δlooks|₁). `outlier` is the weight of matching nothing.
    Each Sinkhorn pass of `balancing` brings the assignment nearer to one to one. Pairs further apart than `reach`
    sigmas along the fixed set's long axis are never formed, so the cost falls with sigma.
    """
    columns = np.ascontiguousarray(fixed.T)
    low, high = columns.min(1), columns.max(1)
    centre, axis = (low + high) / 2, int(np.argmax(high - low))
    order = np.argsort(columns[axis], kind="stable")
    along = fixed[order, axis]
    starts = np.searchsorted(along, moving[:, axis] - reach * sigma)
    offsets = np.r_[0, np.cumsum(np.searchsorted(along, moving[:, axis] + reach * sigma) - starts)]

    scale = 1 / (np.sqrt(2) * sigma)
    nothing = (moving[:, :0], fixed[:, :0])
    traits, looks = traits or nothing, looks or nothing
    spare = -looks[0].shape[1] % 4  # The loop takes four looks at a time.
    mine, theirs = (
        np.concatenate(
            [(points - centre) * scale, traits[k], looks[k], np.zeros((len(points), spare))], 1, dtype=np.float32
        )
        for k, points in enumerate((moving, fixed))
    )
    theirs = np.ascontiguousarray(theirs[order].T)
    weights = np.zeros(offsets[-1], np.float32)
    _logits(np.ascontiguousarray(mine), theirs, 2 + traits[0].shape[1], starts, offsets, weights)
    np.exp(weights, out=weights)
    mass, goal, claimed_in_order = _sums(weights, theirs, starts, offsets, np.float32(outlier + 1e-20), balancing)
    claimed = np.empty(len(fixed))
    claimed[order] = claimed_in_order
    return Posterior(mass, np.where(mass[:, None] > 0, goal / scale + centre, moving), claimed)


@compiled
def _logits(mine: Floats, theirs: Floats, squared: int, starts: Indices, offsets: Indices, out: Floats) -> None:
    # Slices that are indexed from zero let the compiler use vector instructions.
    for m in range(len(mine)):
        row = out[offsets[m] : offsets[m + 1]]
        span = slice(starts[m], starts[m] + len(row))
        for k in range(squared):
            value, others = mine[m, k], theirs[k, span]
            for n in range(len(row)):
                row[n] -= (value - others[n]) * (value - others[n])
        for k in range(squared, len(theirs), 4):
            a, b, c, d = mine[m, k], mine[m, k + 1], mine[m, k + 2], mine[m, k + 3]
            e, f, g, h = theirs[k, span], theirs[k + 1, span], theirs[k + 2, span], theirs[k + 3, span]
            for n in range(len(row)):
                row[n] -= abs(a - e[n]) + abs(b - f[n]) + abs(c - g[n]) + abs(d - h[n])
        for n in range(len(row)):
            row[n] = max(row[n], np.float32(LEAST_LOGIT))


@compiled
def _sums(
    weights: Floats, theirs: Floats, starts: Indices, offsets: Indices, outlier: np.float32, balancing: int
) -> tuple[Floats, Floats, Floats]:
    count, one = len(starts), np.float32(1)
    row_scale, column_scale = np.ones(count, np.float32), np.ones(theirs.shape[1], np.float32)
    columns = np.zeros(theirs.shape[1], np.float32)
    for sweep in range(balancing + 1):
        columns[:] = 0
        for m in range(count):
            row = weights[offsets[m] : offsets[m + 1]]
            if sweep:
                total, scales = outlier, column_scale[starts[m] : starts[m] + len(row)]
                for n in range(len(row)):
                    total += row[n] * scales[n]
                row_scale[m] = one / total
            sums, scale = columns[starts[m] : starts[m] + len(row)], row_scale[m]
            for n in range(len(row)):
                sums[n] += row[n] * scale
        for n in range(len(columns)):
            column_scale[n] = one / (columns[n] + outlier)
    mass, goal = np.zeros(count), np.zeros((count, 2))
    for m in range(count):
        row = weights[offsets[m] : offsets[m + 1]]
        end = starts[m] + len(row)
        scales, xs, ys = column_scale[starts[m] : end], theirs[0, starts[m] : end], theirs[1, starts[m] : end]
        total = x = y = np.float32(0)
        for n in range(len(row)):
            share = row[n] * scales[n]
            total += share
            x += share * xs[n]
            y += share * ys[n]
        if total > 1e-30:
            mass[m], goal[m, 0], goal[m, 1] = total * row_scale[m], x / total, y / total
    return mass, goal, columns * column_scale
