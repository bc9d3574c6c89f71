"""Coherent point drift (Myronenko and Song, 2010): the expectation step that every matcher shares."""

from typing import NamedTuple

import numpy as np

from animestudio.compiling import compiled, compiled_exactly
from interp.engine.arrays import Floats, Indices

# Smaller terms would become denormal floats, which are a hundred times slower.
LEAST_LOGIT = -40.0

Pair = tuple[Floats, Floats]  # of the moving points, and of the fixed ones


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
    traits: Pair | None = None,
    looks: Pair | None = None,
    balancing: int = 0,
    reach: float = 9.0,
) -> Posterior:
    """Softly assign (N, 2) fixed points to (M, 2) moving Gaussians of width `sigma`.

    A pair's weight is multiplied by exp(-|Δtraits|² - |Δlooks|₁). `outlier` is the weight of matching nothing.
    Each Sinkhorn pass of `balancing` brings the assignment nearer to one to one. Pairs further apart than `reach`
    sigmas along the fixed set's long axis are never formed, so the cost falls with sigma.
    """
    scale = 1 / (np.sqrt(2) * sigma)
    nothing = (moving[:, :0], fixed[:, :0])
    traits, looks = traits or nothing, looks or nothing
    mine, theirs, centre, order, starts, offsets = _arrange(
        (np.ascontiguousarray(moving, np.float64), np.ascontiguousarray(fixed, np.float64)),
        (np.ascontiguousarray(traits[0], np.float32), np.ascontiguousarray(traits[1], np.float32)),
        (np.ascontiguousarray(looks[0], np.float32), np.ascontiguousarray(looks[1], np.float32)),
        scale,
        reach * sigma,
    )
    weights = np.zeros(offsets[-1], np.float32)
    _logits(mine, theirs, 2 + traits[0].shape[1], starts, offsets, weights)
    np.exp(weights, out=weights)
    mass, goal, claimed_in_order = _sums(weights, theirs, starts, offsets, np.float32(outlier + 1e-20), balancing)
    claimed = np.empty(len(fixed))
    claimed[order] = claimed_in_order
    return Posterior(mass, np.where(mass[:, None] > 0, goal / scale + centre, moving), claimed)


@compiled_exactly
def _count_below(rising: Floats, limit: float) -> int:
    """As `np.searchsorted`, whose branches are guessed wrong half of the time."""
    low, size = 0, len(rising)
    while size > 1:
        low += size // 2 * (rising[low + size // 2 - 1] < limit)
        size -= size // 2
    return low + int(rising[low] < limit)


@compiled_exactly
def _arrange(
    points: Pair, traits: Pair, looks: Pair, scale: float, reach: float
) -> tuple[Floats, Floats, Floats, Indices, Indices, Indices]:
    """A row for each moving point and a column for each fixed one, in their order along their long axis.

    Moving point m is paired with the columns from starts[m], and its pairs are offsets[m] to offsets[m + 1].
    """
    moving, fixed = points
    left, right, top, bottom = fixed[:, 0].min(), fixed[:, 0].max(), fixed[:, 1].min(), fixed[:, 1].max()
    centre, axis = np.array([(left + right) / 2, (top + bottom) / 2]), 1 if bottom - top > right - left else 0
    order = np.argsort(fixed[:, axis], kind="mergesort")
    along = fixed[:, axis][order]

    starts, offsets = np.zeros(len(moving), np.int64), np.zeros(len(moving) + 1, np.int64)
    for m in range(len(moving)):
        starts[m] = _count_below(along, moving[m, axis] - reach)
        offsets[m + 1] = offsets[m] + _count_below(along, moving[m, axis] + reach) - starts[m]

    squared, count = 2 + traits[0].shape[1], looks[0].shape[1]
    width = squared + count + -count % 4  # The loop takes four looks at a time.
    mine, theirs = np.zeros((len(moving), width), np.float32), np.zeros((width, len(fixed)), np.float32)
    (my_traits, their_traits), (my_looks, their_looks) = traits, looks
    for m in range(len(moving)):
        mine[m, 0], mine[m, 1] = (moving[m, 0] - centre[0]) * scale, (moving[m, 1] - centre[1]) * scale
        for k in range(squared - 2):
            mine[m, 2 + k] = my_traits[m, k]
        row, own = mine[m, squared:], my_looks[m]
        for k in range(count):
            row[k] = own[k]
    for place, n in enumerate(order):
        theirs[0, place], theirs[1, place] = (fixed[n, 0] - centre[0]) * scale, (fixed[n, 1] - centre[1]) * scale
    for k in range(2, squared + count):
        row, column = theirs[k], their_traits[:, k - 2] if k < squared else their_looks[:, k - squared]
        for place in range(len(order)):
            row[place] = column[np.uintp(order[place])]
    return mine, theirs, centre, order, starts, offsets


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
