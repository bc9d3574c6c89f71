"""Tags from the whole picture, by kernel ridge regression.

It needs only a few examples of a tag, and it can say exactly what it would have scored a picture had it never seen it
or its near copies. Calibration and the search for wrong tags rest on those scores.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from tagging.engine.basics import Floats, Ints
from tagging.engine.lesson import UNKNOWN, YES
from tagging.engine.space import Space, evenly

_PENALTY = 0.05
_LANDMARKS = 3000  # With more pictures than this, it is Nyström's approximation.


class Ridge(NamedTuple):
    landmarks: Floats  # (landmarks, channels) summaries
    weights: Floats  # (landmarks, tags)
    means: Floats  # (tags,)

    def scores(self, space: Space, summaries: Floats) -> Floats:
        return np.asarray(_kernel(space, summaries, self.landmarks) @ self.weights + self.means)


def fit_ridge(space: Space, summaries: Floats, labels: Ints, groups: Ints) -> tuple[Ridge, Floats]:
    """The fit, and each picture's (pictures, tags) scores from a fit that leaves out its group."""
    chosen = evenly(len(summaries), _LANDMARKS)
    kernel = _kernel(space, summaries, summaries[chosen])
    identity = np.eye(len(chosen), dtype=np.float32)
    first = cholesky(kernel[chosen] + 2e-3 * identity, lower=True, check_finite=False)
    basis = solve_triangular(first, kernel.T, lower=True, overwrite_b=True, check_finite=False)
    second = cholesky(basis @ basis.T + _PENALTY * identity, lower=True, check_finite=False)
    basis = solve_triangular(second, basis, lower=True, overwrite_b=True, check_finite=False).T  # hat = basis basisᵀ

    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    undoing = [np.linalg.inv(np.eye(len(rows)) - basis[rows] @ basis[rows].T) for rows in members]

    targets = (labels == YES).astype(np.float32)
    means, unknown = targets.mean(0), labels == UNKNOWN
    # What nobody has decided starts as a "no", and then takes the value that the other pictures suggest.
    for again in (True, True, False) if unknown.any() else (False,):
        solution = basis.T @ (targets - means)
        left_out = targets - means - basis @ solution
        for rows, undo in zip(members, undoing, strict=True):
            left_out[rows] = targets[rows] - undo @ left_out[rows]
        if again:
            targets = np.where(unknown, left_out.clip(0, 1), targets)
    for factor in (second, first):
        solution = solve_triangular(factor, solution, lower=True, trans="T", check_finite=False)
    return Ridge(summaries[chosen], solution, means), left_out


def _kernel(space: Space, summaries: Floats, landmarks: Floats) -> Floats:
    likeness = space.times(summaries, space.vectors(landmarks).T)
    likeness -= 1
    return np.exp(likeness, out=likeness)
