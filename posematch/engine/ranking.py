"""How unlike two poses are: roughly, twice the negative log likelihood of the query's points given the other pose.

Every click is a little off, and every bone swings a little and carries the points beyond it along. A few bones swing
far. Two accounts are weighed: that the figures are built alike, where foreshortening is evidence, and that they are
not, where the lengths of arms, legs, trunk and head are fitted first. Only points that both poses have are compared.
"""

import numpy as np
from numpy.typing import NDArray

from posematch.engine import scoring
from posematch.engine.body import Body, distinct
from posematch.engine.skeletons import FEWEST_PLACED, Flags, Floats, PoseError, Shapes

CLICK = 0.0215  # in body heights
_UNSHARED_MAIN, _UNSHARED_OTHER = 4.0, 0.5  # The cost of a query's point that the other pose lacks.


def planes(shapes: Shapes) -> NDArray[np.float32]:
    return np.stack([shapes.real, shapes.imag], -2, dtype=np.float32)


class Query:
    def __init__(self, body: Body, shape: Shapes, weights: Floats, placed: Flags, *, turn: bool) -> None:
        self.body, self.turn = body, turn
        self.points = np.flatnonzero(placed * weights)
        if len(self.points) < FEWEST_PLACED or np.ptp(shape[self.points]) == 0:
            raise PoseError(f"The chosen parts need at least {FEWEST_PLACED} points in different places.")
        self.weights = weights[self.points]
        whole, lengths = body.standardise(shape[None], placed[None])
        self.shape, self.lengths = whole[0], lengths[0]

        moves = body.moves[self.points]
        self._bones = np.flatnonzero(np.ptp(moves, axis=0) > 1e-6)
        self._moves = moves[:, self._bones]
        # A bone counts for as much as the least of its ends.
        ends = np.where((body.bones[self._bones] != 0) & (weights > 0), weights, 1).min(1)
        self._swings = (body.kinds[self._bones, 1] * self.lengths[self._bones]) ** 2 / ends
        self._firmness = ends * body.kinds[self._bones, 2] / self.lengths[self._bones]
        self._main = np.isin(self.points, body.main)
        self._sparseness = min((np.count_nonzero(weights[body.main]) / max(int(self._main.sum()), 1)) ** 1.2, 1.7)

    def covariance(self, looseness: float = 1) -> Floats:
        """Of the query's points. The constant leaves the figure's place free."""
        return np.asarray(
            np.diag(CLICK**2 / self.weights) + self._moves * (looseness * self._swings) @ self._moves.T + 1
        )

    def costs(self, shapes: Shapes, placed: Flags) -> Floats:
        """For standardised (poses, points), as a cost for each coordinate compared. Infinite if too few are shared."""
        body = self.body
        patterns, kinds = distinct(placed[:, self.points])
        covariances = self.covariance() + 1e4 * ~patterns[:, :, None] * np.eye(len(self.points))
        precisions = self._moves.T @ np.linalg.solve(covariances, self._moves[None])
        main = np.flatnonzero(self._main)
        firsts, seconds = main[np.array(np.nonzero(main[:, None] < main))]
        shared = patterns * self.weights
        used, groups = np.unique(body.groups[self._bones], return_inverse=True)
        builds, bones = body.builds[np.ix_(used, used)], body.bones[self._bones]
        # Another build explains too much where joints are skipped, so there it costs more. Fewer parts cost less.
        build_cost = (
            scoring.OTHER_BUILD * self._sparseness * min(len(used) / 8, 1) + 0.67 * np.linalg.slogdet(builds)[1]
        )
        order, costs = np.argsort(kinds), np.empty(len(kinds))
        costs[order] = scoring.score(
            planes(bones @ self.shape[:, None]),
            planes(bones.astype(shapes.dtype) @ shapes[order].T),
            np.bincount(kinds).cumsum(),
            precisions.astype(np.float32),
            np.ascontiguousarray(np.minimum(shared[:, firsts], shared[:, seconds]), np.float32),
            np.ascontiguousarray(self._moves[firsts] - self._moves[seconds], np.float32),
            self._firmness.astype(np.float32),
            groups,
            np.ascontiguousarray(np.linalg.inv(builds), np.float32),
            build_cost,
            self.turn,
        )
        lacking = (self.weights - shared) @ np.where(self._main, _UNSHARED_MAIN, _UNSHARED_OTHER)
        lacking = np.where(patterns.sum(1) < FEWEST_PLACED, np.inf, lacking / (2 * self.weights.sum()))
        return np.asarray(costs / np.maximum(2 * shared.sum(1), 1e-3)[kinds] + lacking[kinds])
