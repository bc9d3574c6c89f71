"""A search's first, rough pass over every pose, compiled. Rows of two are x and then y."""

from typing import Any

import numpy as np

from animestudio.compiling import compiled
from posematch.engine.scoring import Array

_BLOCK = 512  # poses whose sums stay in the processor's nearest cache


@compiled
def _column(planes: Array, points: Array, weights: Array, query: Array, place: int, start: int) -> tuple[Any, ...]:
    """One point's x and y in the poses from `start`, its weight, and the query's weighted x and y."""
    weight, place = weights[place] if place < len(points) else np.float32(0), min(place, len(points) - 1)
    xs, ys = planes[points[place], 0, start:], planes[points[place], 1, start:]
    return xs, ys, weight, weight * query[0, place], weight * query[1, place]


@compiled
def scan(planes: Array, points: Array, weights: Array, query: Array, turn: bool, likeness: Array) -> None:
    """The signed square of the weighted cosine between a centred query and each of (points, 2, poses) int8."""
    sums = np.empty((5, _BLOCK), np.float32)
    total = np.float32(weights.sum())
    for start in range(0, len(likeness), _BLOCK):
        count = min(_BLOCK, len(likeness) - start)
        sums[:] = 0
        mid_x, mid_y, energy, along, across = sums[0], sums[1], sums[2], sums[3], sums[4]
        for place in range(0, len(points), 3):  # Three points a pass, since writing the sums is most of the cost.
            xa, ya, wa, qxa, qya = _column(planes, points, weights, query, place, start)
            xb, yb, wb, qxb, qyb = _column(planes, points, weights, query, place + 1, start)
            xc, yc, wc, qxc, qyc = _column(planes, points, weights, query, place + 2, start)
            for n in range(count):
                ax, bx, cx = np.float32(xa[n]), np.float32(xb[n]), np.float32(xc[n])
                ay, by, cy = np.float32(ya[n]), np.float32(yb[n]), np.float32(yc[n])
                mid_x[n] += wa * ax + wb * bx + wc * cx
                mid_y[n] += wa * ay + wb * by + wc * cy
                energy[n] += wa * (ax * ax + ay * ay) + wb * (bx * bx + by * by) + wc * (cx * cx + cy * cy)
                along[n] += qxa * ax + qya * ay + qxb * bx + qyb * by + qxc * cx + qyc * cy
        for place in range(len(points) if turn else 0):
            xs, ys, _, qx, qy = _column(planes, points, weights, query, place, start)
            for n in range(count):
                across[n] += qy * np.float32(xs[n]) - qx * np.float32(ys[n])
        out = likeness[start:]
        for pose in range(count):
            x, y, shared = mid_x[pose], mid_y[pose], along[pose]
            spread = abs(energy[pose] - (x * x + y * y) / total) + np.float32(1)
            out[pose] = (shared * (shared if turn else abs(shared)) + across[pose] * across[pose]) / spread
