"""The compiled loops that score poses. `ranking.py` says what they mean. Rows of two are x and then y.

The last axis of an array runs over poses, so that each innermost loop scores many at once. Loops stand for
whole-array expressions too, which would double the time that the first search waits for the compiler.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from animestudio.compiling import compiled

Array = NDArray[Any]

OTHER_BUILD = 12.0  # The cost of supposing that two figures are built differently.
_SIZE_SPREAD = 0.45
_SOFT = 0.1  # Points nearer than this have no clear direction from each other.
_LANES = 128  # poses that are scored together


@compiled
def _row(count: int) -> Array:
    return np.zeros(count, np.float32)


@compiled
def _zeros(rows: int, count: int) -> Array:
    return np.zeros((rows, count), np.float32)


@compiled
def _times(matrix: Array, vectors: Array) -> Array:
    rows, _, count = vectors.shape
    flat: Array = np.dot(matrix, vectors.reshape(rows, 2 * count))
    return flat.reshape(len(matrix), 2, count)


@compiled
def _gaps(query: Array, fitted: Array) -> Array:
    gaps = np.empty(fitted.shape, np.float32)
    for i in range(len(query)):
        x, y = query[i, 0, 0], query[i, 1, 0]
        for n in range(fitted.shape[2]):
            gaps[i, 0, n], gaps[i, 1, n] = x - fitted[i, 0, n], y - fitted[i, 1, n]
    return gaps


@compiled
def _misfit(query: Array, fitted: Array, precision: Array, firmness: Array) -> Array:
    """The squared Mahalanobis distance, after each bone has swung as far as pays at a linear cost."""
    count, gaps = fitted.shape[2], _gaps(query, fitted)
    pull, swing_x, swing_y, costs = _times(precision, gaps), _row(count), _row(count), _row(count)
    for i in range(len(firmness)):
        firm, give = firmness[i], np.float32(1) / (precision[i, i] + np.float32(1e-3))
        for n in range(count):
            x, y = pull[i, 0, n], pull[i, 1, n]
            force = max(np.sqrt(x * x + y * y), firm, np.float32(1e-9))
            swung = (force - firm) * give
            swing_x[n], swing_y[n] = x * swung / force, y * swung / force
            costs[n] += (firm + firm) * swung
        for n in range(count):
            gaps[i, 0, n] -= swing_x[n]
            gaps[i, 1, n] -= swing_y[n]
        for j in range(len(firmness)):
            tie = precision[i, j]
            for n in range(count):
                pull[j, 0, n] -= tie * swing_x[n]
                pull[j, 1, n] -= tie * swing_y[n]
    for i in range(len(firmness)):
        for n in range(count):
            costs[n] += pull[i, 0, n] * gaps[i, 0, n] + pull[i, 1, n] * gaps[i, 1, n]
    return costs


@compiled
def _astray(wanted: Array, found: Array, weights: Array) -> Array:
    """How far the directions from each main point to each other are from the query's."""
    totals, soft = _row(found.shape[2]), np.float32(_SOFT**2)
    for pair in range(len(weights)):
        x, y = wanted[pair, 0, 0], wanted[pair, 1, 0]
        length = np.sqrt(x * x + y * y + soft)
        wanted_x, wanted_y, weight = x / length, y / length, weights[pair]
        for n in range(len(totals)):
            x, y = found[pair, 0, n], found[pair, 1, n]
            shrink = np.float32(1) / np.sqrt(x * x + y * y + soft)
            x, y = x * shrink - wanted_x, y * shrink - wanted_y
            totals[n] += weight * np.sqrt(x * x + y * y)
    return totals


@compiled
def _solve(system: Array, right: Array) -> None:
    """Solve positive definite systems in place, from their upper halves. The pivots are left on the diagonals."""
    size, count = right.shape
    factors = _row(count)
    for i in range(size):
        for j in range(i + 1, size):
            for n in range(count):
                factors[n] = system[i, j, n] / system[i, i, n]
                right[j, n] -= factors[n] * right[i, n]
            for k in range(j, size):
                for n in range(count):
                    system[j, k, n] -= factors[n] * system[i, k, n]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            for n in range(count):
                right[i, n] -= system[i, j, n] * right[j, n]
        for n in range(count):
            right[i, n] /= system[i, i, n]


@compiled
def _stretched(bones: Array, groups: Array, ratios: Array) -> Array:
    fitted = np.empty(bones.shape, np.float32)
    for i in range(len(groups)):
        own = ratios[groups[i]]
        for n in range(len(own)):
            fitted[i, 0, n], fitted[i, 1, n] = own[n] * bones[i, 0, n], own[n] * bones[i, 1, n]
    return fitted


@compiled
def _proportions(query: Array, bones: Array, groups: Array, size: int) -> tuple[Array, Array]:
    """(groups, poses): the length of each group of bones in the query over that in the pose, and its logarithm."""
    count, least = bones.shape[2], np.float32(0.05**2)
    wanted, ratios, logs = _row(size), _zeros(size, count), _zeros(size, count)
    for i in range(len(groups)):
        wanted[groups[i]] += query[i, 0, 0] * query[i, 0, 0] + query[i, 1, 0] * query[i, 1, 0]
        found = ratios[groups[i]]
        for n in range(count):
            found[n] += bones[i, 0, n] * bones[i, 0, n] + bones[i, 1, n] * bones[i, 1, n]
    for group in range(size):
        for n in range(count):
            ratios[group, n] = np.sqrt((wanted[group] + least) / (ratios[group, n] + least))
        for n in range(count):
            logs[group, n] = np.log(ratios[group, n])
    return ratios, logs


@compiled
def _step(query: Array, fitted: Array, precision: Array, groups: Array, builds: Array, logs: Array) -> Array:
    """Move `logs` by one Gauss-Newton step from the `fitted` bones. Returns its system, as `_solve` leaves it."""
    size, count = logs.shape
    pull, step = _times(precision, _gaps(query, fitted)), _zeros(size, count)
    system = np.empty((size, size, count), np.float32)
    for a in range(size):
        for b in range(size):
            tie = builds[a, b]
            for n in range(count):
                system[a, b, n] = tie
                step[a, n] -= tie * logs[b, n]
    for i in range(len(groups)):
        a = groups[i]
        for n in range(count):
            step[a, n] += fitted[i, 0, n] * pull[i, 0, n] + fitted[i, 1, n] * pull[i, 1, n]
        for j in range(len(groups)):
            b, tie = groups[j], precision[i, j]
            for n in range(count if b >= a else 0):
                system[a, b, n] += tie * (fitted[i, 0, n] * fitted[j, 0, n] + fitted[i, 1, n] * fitted[j, 1, n])
    _solve(system, step)
    for a in range(size):
        for n in range(count):
            logs[a, n] += min(max(step[a, n], np.float32(-0.7)), np.float32(0.7))
    return system


@compiled
def _rebuilt(query: Array, bones: Array, precision: Array, groups: Array, builds: Array) -> tuple[Array, Array]:
    """`bones` in the query's build, and how unlikely that build is."""
    size, count = len(builds), bones.shape[2]
    ratios, logs = _proportions(query, bones, groups, size)
    system = _step(query, _stretched(bones, groups, ratios), precision, groups, builds, logs)
    costs, ties = _row(count), np.dot(builds, logs)
    for n in range(count):
        determinant = 1.0
        for a in range(size):
            determinant *= system[a, a, n]
            costs[n] += logs[a, n] * ties[a, n]
            ratios[a, n] = np.exp(logs[a, n])
        costs[n] += 0.67 * np.log(max(determinant, 1e-300))
    return _stretched(bones, groups, ratios), costs


@compiled
def _resized(query: Array, bones: Array, precision: Array, turn: bool) -> tuple[Array, Array]:
    """`bones` at the query's size, and how unlikely that size is. `turn` first turns `bones` themselves to fit."""
    count, pull, fitted = bones.shape[2], _times(precision, bones), np.empty(bones.shape, np.float32)
    work = _zeros(7, count)
    along, across, energy, cos, sin, scales, costs = work[0], work[1], work[2], work[3], work[4], work[5], work[6]
    for i in range(len(bones)):
        x, y = query[i, 0, 0], query[i, 1, 0]
        for n in range(count):
            along[n] += pull[i, 0, n] * x + pull[i, 1, n] * y
            across[n] += pull[i, 0, n] * y - pull[i, 1, n] * x
            energy[n] += pull[i, 0, n] * bones[i, 0, n] + pull[i, 1, n] * bones[i, 1, n]
    for n in range(count):
        length = np.sqrt(along[n] * along[n] + across[n] * across[n])
        cos[n], sin[n] = (along[n] / length, across[n] / length) if turn and length > 0 else (1.0, 0.0)
        scale = max((along[n] * cos[n] + across[n] * sin[n] + _SIZE_SPREAD**-2) / (energy[n] + _SIZE_SPREAD**-2), 0.3)
        scales[n], costs[n] = scale, ((scale - 1) / _SIZE_SPREAD) ** 2 + np.log(1 + energy[n] * _SIZE_SPREAD**2)
    for i in range(len(bones)):
        for n in range(count if turn else 0):
            x, y = bones[i, 0, n], bones[i, 1, n]
            bones[i, 0, n], bones[i, 1, n] = cos[n] * x - sin[n] * y, sin[n] * x + cos[n] * y
        for n in range(count):
            fitted[i, 0, n], fitted[i, 1, n] = scales[n] * bones[i, 0, n], scales[n] * bones[i, 1, n]
    return fitted, costs


@compiled
def score(
    query: Array,
    candidates: Array,
    ends: Array,
    precisions: Array,
    pair_weights: Array,
    spans: Array,
    firmness: Array,
    groups: Array,
    builds: Array,
    build_cost: float,
    turn: bool,
) -> Array:
    """The cost of each of (bones, 2, poses) `candidates`, for a (bones, 2, 1) `query`. `spans` is (pairs, bones).

    The candidates up to each of `ends` share a precision and pair weights.
    """
    costs, start, wanted = np.empty(candidates.shape[2]), 0, _times(spans, query)
    for kind in range(len(ends)):
        precision, weights = precisions[kind], pair_weights[kind]
        while start < ends[kind]:
            end = min(start + _LANES, ends[kind])
            bones = candidates[:, :, start:end].copy()
            resized, size_costs = _resized(query, bones, precision, turn)
            rebuilt, build_costs = _rebuilt(query, bones, precision, groups, builds)
            misfits = _misfit(query, resized, precision, firmness), _misfit(query, rebuilt, precision, firmness)
            astray = _astray(wanted, _times(spans, resized), weights), _astray(wanted, _times(spans, rebuilt), weights)
            for n in range(end - start):
                same = size_costs[n] + misfits[0][n] + 0.6 * astray[0][n]
                other = build_cost + build_costs[n] + 0.9 * misfits[1][n] + 0.47 * astray[1][n]
                costs[start + n] = min(same, other) - 2 * np.log1p(np.exp(-abs(same - other) / 2))
            start = end
    return costs
