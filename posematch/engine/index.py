"""The poses of one family of skeletons, kept ready to search.

A search scans every pose roughly, orders the best, and has `ranking.py` score them in that order. It looks both
among the poses as drawn and among the poses brought to one build, so that neither the same character nor
a different one is missed.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from posematch.engine.body import body_of
from posematch.engine.ranking import Query, planes
from posematch.engine.scanning import scan
from posematch.engine.skeletons import (
    Flags,
    Floats,
    Indices,
    Shapes,
    Skeleton,
    centred,
    check_shape,
    has_shape,
    shapes_of,
)

VERY_CLOSE, CLOSE = 1.6, 3.0
_FEW = 600  # So many are simply all scored.
_SCANNED, _FIRST_DEPTH, _MARGIN = 3000, 450, 6
_LOOSENESS = (3, 1)  # As drawn, the bones must also allow for small differences of build.
_CROWD, _FROM_THE_CROWD, _MOST_SHIFT = 25, 0.27, 0.02
_STEPS = 100  # for each body height, in the first scan's bytes


class Match(NamedTuple):
    id: int
    distance: float
    mirrored: bool


def _largest(values: NDArray[Any], count: int) -> Indices:
    """About `count` of the largest finite values. A sample finds the threshold far sooner than a partition would."""
    if len(values) < 10 * count:
        chosen = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    else:
        chosen = np.flatnonzero(values >= np.partition(values[::7], -count // 7)[-count // 7])
    return chosen[values[chosen] > -np.inf]


class PoseIndex:
    def __init__(self, skeleton: Skeleton) -> None:
        self.body = body_of(skeleton)
        points = len(self.body.skeleton.points)
        self._count = 0
        self._rows: dict[int, int] = {}
        self._ids = np.zeros(0, np.int64)
        self._live = np.zeros(0, bool)
        self._placed = np.zeros((0, points), bool)
        self._placings = np.zeros(points)
        # As drawn, and in the usual build.
        self._shapes = np.zeros((2, 0, points), np.complex64)
        self._planes = np.zeros((2, points, 2, 0), np.int8)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def ids(self) -> NDArray[np.int64]:
        """In the order of `search`'s `among`. Those of removed poses are still there."""
        return self._ids[: self._count]

    def remove(self, pose_id: int) -> None:
        if (row := self._rows.pop(pose_id, None)) is not None:
            self._live[row] = False
            self._placings -= self._placed[row]

    def add(self, ids: list[int], skeleton: Skeleton, poses: Floats) -> None:
        """Add or replace (poses, points, 3). Those with too few points are left out."""
        for pose_id in self._rows.keys() & ids:
            self.remove(pose_id)
        poses = skeleton.convert(poses, self.body.skeleton)
        usable = has_shape(poses)
        if not usable.any():
            return
        shapes, placed = shapes_of(poses[usable])
        shapes, lengths = self.body.standardise(shapes, placed)
        both = np.stack([shapes, self.body.in_usual_build(shapes, lengths)])
        rows = slice(self._count, self._count + len(shapes))
        if rows.stop > len(self._ids):
            self._grow(rows.stop + rows.stop // 4 + 64)
        self._ids[rows], self._live[rows], self._placed[rows] = np.array(ids)[usable], True, placed
        self._shapes[:, rows] = both
        self._planes[..., rows] = np.rint(planes(both) * _STEPS).clip(-127, 127).astype(np.int8).transpose(0, 3, 2, 1)
        self._rows.update(zip(self._ids[rows].tolist(), range(rows.start, rows.stop), strict=True))
        self._placings += placed.sum(0)
        self._count = rows.stop

    def _grow(self, room: int) -> None:
        for name, axis in (("_ids", 0), ("_live", 0), ("_placed", 0), ("_shapes", 1), ("_planes", 3)):
            array = getattr(self, name)
            setattr(self, name, np.pad(array, [(0, (room - size) * (n == axis)) for n, size in enumerate(array.shape)]))

    def search(
        self,
        skeleton: Skeleton,
        pose: Floats,
        top: int = 10,
        *,
        mirror: bool = False,
        turn: bool = False,
        parts: Mapping[str, float] | None = None,
        among: Flags | None = None,
        exact: bool = False,
    ) -> list[Match]:
        """The nearest poses, best first. `turn` ignores rotation, and `exact` scores every pose. Raises PoseError."""
        pose = skeleton.convert(pose, self.body.skeleton)
        check_shape(pose)
        (shape, placed), weights = shapes_of(pose), self.body.point_weights(parts or {})
        allowed = self._live[: self._count] if among is None else self._live[: self._count] & among
        twins = self.body.skeleton.twins
        views = [(shape, weights, placed), (-shape[twins].conj(), weights[twins], placed[twins])][: 1 + mirror]
        matches = []
        for mirrored, view in enumerate(views):
            query = Query(self.body, *view, turn=turn)
            rows, costs = self._best(query, allowed, top, exact=exact)
            matches += [
                Match(int(pose_id), float(cost), bool(mirrored))
                for pose_id, cost in zip(self._ids[rows], costs, strict=True)
            ]
        nearest: dict[int, Match] = {}
        for match in sorted(matches, key=lambda match: match.distance):
            nearest.setdefault(match.id, match)
        return list(nearest.values())[:top]

    def _best(self, query: Query, allowed: Flags, top: int, *, exact: bool) -> tuple[Indices, Floats]:
        """Rows and their costs. It reads down the shortlist until the best all come from well before where it is."""
        count = np.count_nonzero(allowed)
        rows, ranks = self._shortlist(query, allowed, top) if count > _FEW else (np.zeros(0, np.intp),) * 2
        if exact or count <= _FEW:
            rows, ranks = np.flatnonzero(allowed), np.zeros(count, np.intp)
        costs, best, depth = np.zeros(0), np.zeros(0, np.intp), _FIRST_DEPTH
        while len(costs) < len(rows):
            if len(more := rows[len(costs) : np.searchsorted(ranks, depth)]):
                costs = np.append(costs, query.costs(self._shapes[0, more], self._placed[more]))
            best = np.lexsort((rows[: len(costs)], costs))[:top]
            best = best[np.isfinite(costs[best])]
            needed = _MARGIN * ranks[best].max() if len(best) == top else _MARGIN * depth
            if needed <= depth:
                break
            depth = max(needed, 2 * depth)
        return rows[best], costs[best]

    def _shortlist(self, query: Query, allowed: Flags, top: int) -> tuple[Indices, Indices]:
        """Rows in the order to score them, each with its better rank. It also moves the query off its crowd."""
        count = max(_SCANNED, 4 * top)
        drawn = self._nearest(0, query, query.shape, allowed, count)
        # A commonplace pose is fairly near everything, so what sets the query apart from its crowd should decide.
        own = centred(query.shape[query.points], query.weights)
        crowd = centred(self._shapes[0, drawn[:_CROWD]][:, query.points].astype(complex), query.weights)
        if query.turn:
            crowd = crowd * np.exp(1j * np.angle(crowd.conj() @ own))[:, None]
        middle = crowd.mean(0)
        shift = _FROM_THE_CROWD * (own - middle * np.vdot(middle, own).real / (np.vdot(middle, middle).real + 1e-12))
        query.shape[query.points] += shift * _MOST_SHIFT / max(float(shift.std()), _MOST_SHIFT)
        usual = self._nearest(1, query, self.body.in_usual_build(query.shape, query.lengths), allowed, count)
        both = np.column_stack([drawn[: len(usual)], usual[: len(drawn)]]).ravel()
        places, earliest = np.arange(len(both)), np.empty(self._count, np.intp)
        earliest[both] = len(both)
        np.minimum.at(earliest, both, places)
        firsts = np.flatnonzero(earliest[both] == places)
        return both[firsts], firsts // 2

    def _nearest(self, space: int, query: Query, shape: Shapes, allowed: Flags, count: int) -> Indices:
        """Best first, by a scan of all rows and then by the query's own covariance."""
        # A point that most poses lack is only an estimate there.
        doubt = 0.03**2 * (1 - self._placings[query.points] / len(self))
        covariance = query.covariance(_LOOSENESS[space]) + np.diag(doubt)
        spreads = np.diag(covariance) + covariance.mean() - 2 * covariance.mean(0)
        weights = np.minimum(1 / spreads, 2 / np.median(spreads))
        own = centred(shape[query.points], weights)
        likeness = np.empty(self._count, np.float32)
        scan(self._planes[space], query.points, weights.astype(np.float32), planes(own), query.turn, likeness)
        if not allowed.all():
            likeness[~allowed] = -np.inf
        rows = _largest(likeness, count)

        whitening = np.zeros((len(shape), len(own)), np.complex64)
        whitening[query.points] = np.linalg.cholesky(np.linalg.inv(covariance))
        whitened = self._shapes[space].take(rows, 0) @ whitening
        shared = whitened @ (shape @ whitening).conj().astype(np.complex64)
        flat = whitened.view(np.float32)
        likeness = (np.abs(shared) if query.turn else shared.real) / np.sqrt(np.einsum("ij,ij->i", flat, flat) + 1e-9)
        return np.asarray(rows[np.argsort(-likeness)])
