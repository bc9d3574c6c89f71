"""The compiled loops of a search. `ranking.py` says what they mean. Rows of two are x and then y."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Loop = TypeVar("Loop", bound=Callable[..., Any])

OTHER_BUILD = 12.0  # The cost of supposing that two figures are built differently.
_SIZE_SPREAD = 0.45
_SOFT = 0.1  # Points nearer than this have no clear direction from each other.
_BLOCK = 512


def _compiled(loop: Loop) -> Loop:
    return cast("Loop", numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(loop))


@_compiled
def scan(planes: Array, points: Array, weights: Array, query: Array, turn: bool, likeness: Array) -> None:
    """The signed square of the weighted cosine between a centred query and each of (points, 2, poses) int8."""
    sums = np.empty((5, _BLOCK), np.float32)
    total = np.float32(weights.sum())
    for start in range(0, len(likeness), _BLOCK):
        count = min(_BLOCK, len(likeness) - start)
        sums[:] = 0
        mid_x, mid_y, energy, along, across = sums[0], sums[1], sums[2], sums[3], sums[4]
        for place in range(len(points)):
            xs, ys = planes[points[place], 0, start:], planes[points[place], 1, start:]
            w, qx, qy = weights[place], weights[place] * query[0, place], weights[place] * query[1, place]
            for pose in range(count):
                x, y = np.float32(xs[pose]), np.float32(ys[pose])
                mid_x[pose] += w * x
                mid_y[pose] += w * y
                energy[pose] += w * (x * x + y * y)
                along[pose] += qx * x + qy * y
            for pose in range(count if turn else 0):
                across[pose] += qy * np.float32(xs[pose]) - qx * np.float32(ys[pose])
        out = likeness[start:]
        for pose in range(count):
            x, y, shared = mid_x[pose], mid_y[pose], along[pose]
            spread = abs(energy[pose] - (x * x + y * y) / total) + np.float32(1)
            out[pose] = (shared * (shared if turn else abs(shared)) + across[pose] * across[pose]) / spread


@_compiled
def _times(matrix: Array, vectors: Array, out: Array) -> None:
    for i in range(matrix.shape[0]):
        x = y = np.float32(0)
        for j in range(matrix.shape[1]):
            x += matrix[i, j] * vectors[0, j]
            y += matrix[i, j] * vectors[1, j]
        out[0, i], out[1, i] = x, y


@_compiled
def _misfit(query: Array, fitted: Array, precision: Array, firmness: Array, gaps: Array, pull: Array) -> float:
    """The squared Mahalanobis distance, after each bone has swung as far as pays at a linear cost."""
    for i in range(len(firmness)):
        gaps[0, i], gaps[1, i] = query[0, i] - fitted[0, i], query[1, i] - fitted[1, i]
    _times(precision, gaps, pull)
    cost = 0.0
    for i in range(len(firmness)):
        force = np.sqrt(pull[0, i] ** 2 + pull[1, i] ** 2)
        if force > firmness[i]:
            swung = (force - firmness[i]) / (precision[i, i] + np.float32(1e-3))
            x, y = pull[0, i] * swung / force, pull[1, i] * swung / force
            cost += 2 * firmness[i] * swung
            gaps[0, i] -= x
            gaps[1, i] -= y
            for j in range(len(firmness)):
                pull[0, j] -= precision[i, j] * x
                pull[1, j] -= precision[i, j] * y
    for i in range(len(firmness)):
        cost += pull[0, i] * gaps[0, i] + pull[1, i] * gaps[1, i]
    return cost


@_compiled
def directions(bones: Array, spans: Array, out: Array) -> None:
    """From each main point to each other. `spans` is (bones, pairs)."""
    xs, ys = out[0], out[1]
    out[:] = 0
    for bone in range(spans.shape[0]):
        x, y, span = bones[0, bone], bones[1, bone], spans[bone]
        for pair in range(len(span)):
            xs[pair] += span[pair] * x
            ys[pair] += span[pair] * y
    for pair in range(len(xs)):
        shrink = np.float32(1) / np.sqrt(xs[pair] * xs[pair] + ys[pair] * ys[pair] + np.float32(_SOFT**2))
        xs[pair] *= shrink
        ys[pair] *= shrink


@_compiled
def _astray(bones: Array, spans: Array, wanted: Array, weights: Array, work: Array) -> float:
    directions(bones, spans, work)
    total = np.float32(0)
    for pair in range(len(weights)):
        x, y = work[0, pair] - wanted[0, pair], work[1, pair] - wanted[1, pair]
        total += weights[pair] * np.sqrt(x * x + y * y)
    return float(total)


@_compiled
def _solve(system: Array, right: Array) -> float:
    """Solve a positive definite system in place, and return its determinant's logarithm."""
    product = 1.0
    for i in range(len(right)):
        product *= system[i, i]
        for j in range(i + 1, len(right)):
            factor = system[i, j] / system[i, i]
            right[j] -= factor * right[i]
            for k in range(j, len(right)):
                system[j, k] -= factor * system[i, k]
    for i in range(len(right) - 1, -1, -1):
        for j in range(i + 1, len(right)):
            right[i] -= system[i, j] * right[j]
        right[i] /= system[i, i]
    return float(np.log(max(product, 1e-300)))


@_compiled
def _rebuild(
    query: Array, bones: Array, precision: Array, groups: Array, builds: Array, fitted: Array, work: Array
) -> float:
    """Give `bones` the query's build, in `fitted`, by one Gauss-Newton step. Returns how unlikely that build is."""
    count = len(builds)
    system, logs, step, ratios = work[:count], work[count], work[count + 1], work[count + 2]
    logs[:] = 0.05**2
    ratios[:] = 0.05**2
    for i, group in enumerate(groups):
        logs[group] += query[0, i] ** 2 + query[1, i] ** 2
        ratios[group] += bones[0, i] ** 2 + bones[1, i] ** 2
    for group in range(count):
        ratios[group] = np.sqrt(logs[group] / ratios[group])
        logs[group] = np.log(ratios[group])
    _stretch(bones, groups, ratios, fitted)
    for a in range(count):
        step[a] = 0
        for b in range(count):
            system[a, b] = builds[a, b]
            step[a] -= builds[a, b] * logs[b]
    for i, group in enumerate(groups):
        x, y, pull = fitted[0, i], fitted[1, i], np.float32(0)
        for j in range(len(groups)):
            shared = precision[i, j] * (x * fitted[0, j] + y * fitted[1, j])
            system[group, groups[j]] += shared
            pull += precision[i, j] * (x * query[0, j] + y * query[1, j]) - shared
        step[group] += pull
    cost = 0.67 * _solve(system, step)
    for group in range(count):
        logs[group] += min(max(step[group], -0.7), 0.7)
        ratios[group] = np.exp(logs[group])
    _stretch(bones, groups, ratios, fitted)
    for a in range(count):
        for b in range(count):
            cost += logs[a] * builds[a, b] * logs[b]
    return cost


@_compiled
def _stretch(bones: Array, groups: Array, ratios: Array, fitted: Array) -> None:
    for i, group in enumerate(groups):
        fitted[0, i], fitted[1, i] = ratios[group] * bones[0, i], ratios[group] * bones[1, i]


@_compiled
def _resize(query: Array, bones: Array, precision: Array, turn: bool, fitted: Array, pull: Array) -> float:
    """Give `bones` the query's size, in `fitted`, and return how unlikely that is. `turn` turns `bones` too."""
    _times(precision, bones, pull)
    along = across = energy = 0.0
    for i in range(bones.shape[1]):
        along += pull[0, i] * query[0, i] + pull[1, i] * query[1, i]
        across += pull[0, i] * query[1, i] - pull[1, i] * query[0, i]
        energy += pull[0, i] * bones[0, i] + pull[1, i] * bones[1, i]
    length = np.hypot(along, across)
    cos, sin = (along / length, across / length) if turn and length > 0 else (1.0, 0.0)
    scale = max((along * cos + across * sin + _SIZE_SPREAD**-2) / (energy + _SIZE_SPREAD**-2), 0.3)
    for i in range(bones.shape[1]):
        bones[0, i], bones[1, i] = cos * bones[0, i] - sin * bones[1, i], sin * bones[0, i] + cos * bones[1, i]
        fitted[0, i], fitted[1, i] = scale * bones[0, i], scale * bones[1, i]
    return float(((scale - 1) / _SIZE_SPREAD) ** 2 + np.log(1 + energy * _SIZE_SPREAD**2))


@_compiled
def score(
    query: Array,
    candidates: Array,
    kinds: Array,
    precisions: Array,
    pair_weights: Array,
    spans: Array,
    firmness: Array,
    groups: Array,
    builds: Array,
    build_cost: float,
    turn: bool,
) -> Array:
    """The cost of each of (candidates, 2, bones). `kinds` says which precision and pair weights each one takes."""
    costs = np.empty(len(candidates))
    fitted, gaps, pull = np.empty_like(query), np.empty_like(query), np.empty_like(query)
    wanted, found = np.empty((2, spans.shape[1]), np.float32), np.empty((2, spans.shape[1]), np.float32)
    work = np.empty((len(builds) + 3, len(builds)))
    directions(query, spans, wanted)
    for number in range(len(candidates)):
        bones, precision, weights = candidates[number], precisions[kinds[number]], pair_weights[kinds[number]]
        same = _resize(query, bones, precision, turn, fitted, pull)
        same += _misfit(query, fitted, precision, firmness, gaps, pull)
        same += 0.6 * _astray(fitted, spans, wanted, weights, found)
        other = _rebuild(query, bones, precision, groups, builds, fitted, work) + build_cost
        other += 0.9 * _misfit(query, fitted, precision, firmness, gaps, pull)
        other += 0.47 * _astray(fitted, spans, wanted, weights, found)
        costs[number] = min(same, other) - 2 * np.log1p(np.exp(-abs(same - other) / 2))
    return costs
