"""The point distribution model of Cootes et al. (1992): generalised Procrustes alignment, then PCA.

Points that were skipped are never given a made-up place that would shrink the variance: they are estimated, with
their uncertainty, by expectation maximisation.
"""

from dataclasses import dataclass

import numpy as np

from posematch.engine.skeletons import Flags, Floats, PoseError, Shapes, centred

FEWEST_POSES = 3
KEPT_VARIANCE = 0.95
_ROUNDS = 12
_CLICK = 0.03  # How far a click may be off, as a share of the clicked points' spread.


def fit_onto(shapes: Shapes, target: Shapes, weights: Floats | Flags, *, turn: bool = True) -> Shapes:
    """Move, scale and perhaps turn each shape so that its weighted points lie nearest the target's."""
    own, wanted = centred(shapes, weights), centred(target, weights)
    energy = np.maximum((weights * np.abs(own) ** 2).sum(-1, keepdims=True), 1e-18)
    if turn:
        factor = (weights * own.conj() * wanted).sum(-1, keepdims=True) / energy
    else:  # By spread, since a least-squares scale would shrink a figure that is upside down to nothing.
        factor = np.sqrt((weights * np.abs(wanted) ** 2).sum(-1, keepdims=True) / energy)
    return np.asarray(factor * own + (target - wanted))


def _flat(shapes: Shapes) -> Floats:
    return np.ascontiguousarray(shapes, np.complex128).view(np.float64)


def _unit(shapes: Shapes) -> Shapes:
    shapes = shapes - shapes.mean(-1, keepdims=True)
    return np.asarray(shapes / np.maximum(np.linalg.norm(shapes, axis=-1, keepdims=True), 1e-12))


def riemannian_distance(first: Shapes, second: Shapes) -> Floats:
    """Kendall's distance between shapes, in radians."""
    return np.asarray(np.arccos(np.minimum(np.abs((_unit(first).conj() * _unit(second)).sum(-1)), 1)))


def _expect(shapes: Shapes, placed: Flags, mean: Shapes, covariance: Floats) -> tuple[Shapes, Floats]:
    """Aligned shapes with their skipped points estimated, and the summed covariance of those estimates."""
    # A fit on some of the points is off in place and size, which must not be read as a change of shape.
    slack = _flat(np.stack([mean, 1j * mean, np.ones_like(mean), np.full_like(mean, 1j)]))
    loose = (
        covariance + slack.T @ slack + (1e-3 * np.trace(covariance) / len(covariance) + 1e-10) * np.eye(len(slack.T))
    )
    filled, doubt = _flat(shapes - mean), np.zeros_like(covariance)
    patterns, kinds = np.unique(placed, axis=0, return_inverse=True)
    for kind, pattern in enumerate(patterns):
        if not pattern.all():
            rows, known = np.flatnonzero(kinds == kind), np.repeat(pattern, 2)
            gain = np.linalg.solve(loose[np.ix_(known, known)], loose[np.ix_(known, ~known)])
            filled[np.ix_(rows, ~known)] = filled[np.ix_(rows, known)] @ gain
            left = loose[np.ix_(~known, ~known)] - loose[np.ix_(~known, known)] @ gain
            doubt[np.ix_(~known, ~known)] += len(rows) * left
    basis = np.linalg.qr(slack.T)[0]
    shape_only = np.eye(len(basis)) - basis @ basis.T
    return filled.view(np.complex128) + mean, shape_only @ doubt @ shape_only


@dataclass(frozen=True)
class ShapeModel:
    mean: Shapes  # (points,)
    modes: Shapes  # (modes, points), each of length one
    variances: Floats  # (modes,), largest first
    turn: bool  # Whether alignment turns the poses.

    @classmethod
    def fit(cls, shapes: Shapes, placed: Flags, *, turn: bool = True) -> "ShapeModel":
        """From (poses, points). Every point must be placed in some pose."""
        if len(shapes) < FEWEST_POSES:
            raise PoseError(f"A shape model needs at least {FEWEST_POSES} poses, and there are {len(shapes)}.")
        aligned = _unit(centred(shapes, placed) * placed)
        usual = _unit(aligned.sum(0))
        mean = aligned[placed.sum(1).argmax()]
        for _ in range(2 * _ROUNDS):
            aligned = fit_onto(shapes, mean, placed, turn=turn)
            mean = _unit((aligned * placed).sum(0) / placed.sum(0))
        if turn:  # Procrustes leaves the mean's own angle open, so set it the way most poses stand.
            upright = np.exp(1j * np.angle(np.vdot(mean, usual)))
            mean, aligned = mean * upright, aligned * upright
        whole = np.where(placed, aligned, mean)
        covariance = np.cov(_flat(whole).T)
        for _ in range(0 if placed.all() else _ROUNDS):
            whole, doubt = _expect(np.where(placed, whole, mean), placed, whole.mean(0), covariance)
            whole = fit_onto(whole, mean, np.ones_like(placed), turn=turn)
            mean = _unit(whole.mean(0))
            covariance = np.cov(_flat(whole).T) + doubt / (len(whole) - 1)
        variances, vectors = np.linalg.eigh(covariance)
        count = min(int((variances > 1e-12).sum()), len(shapes) - 1)
        if not count:
            raise PoseError("These poses are all the same, so there is no variation to model.")
        vectors = vectors.T[::-1][:count]
        vectors = vectors * np.sign(vectors[np.arange(count), np.abs(vectors).argmax(1)])[:, None]
        return cls(whole.mean(0), np.ascontiguousarray(vectors).view(np.complex128), variances[::-1][:count], turn)

    @property
    def explained(self) -> Floats:
        return np.asarray(self.variances / self.variances.sum())

    @property
    def kept(self) -> int:
        """How many modes the weight vector has."""
        return int(np.searchsorted(np.cumsum(self.explained), KEPT_VARIANCE)) + 1

    def align(self, shapes: Shapes, placed: Flags) -> Shapes:
        """(poses, points) on the mean, with skipped points estimated."""
        mean, modes = _unit(self.mean), _flat(self.modes)
        aligned = np.where(placed, fit_onto(shapes, mean, placed, turn=self.turn), mean)
        whole = _expect(aligned, placed, self.mean, modes.T * self.variances @ modes)[0]
        return fit_onto(whole, mean, np.ones_like(placed), turn=self.turn)

    def weights(self, aligned: Shapes) -> Floats:
        """The paper's b: how far each aligned pose lies along each kept mode."""
        return np.asarray(_flat(aligned - self.mean) @ _flat(self.modes[: self.kept]).T)


def complete(examples: Shapes, shape: Shapes, trust: Floats, favour: Floats | None = None) -> Shapes:
    """The likeliest whole pose, given points trusted from 0 (not placed) to 1 (clicked).

    One Gaussian over all poses would average front views with back views. So the model is built afresh from the
    (examples, points) that fit the trusted points best. `favour` is each example's prior weight.
    """
    spread = float((trust * np.abs(centred(shape, trust)) ** 2).sum() / trust.sum())
    best = []
    for turn, cost in ((False, 0), (True, 6)):  # A figure is upright until its points say otherwise.
        fitted = fit_onto(examples, shape, trust, turn=turn)
        best.append((fitted, (trust * np.abs(fitted - shape) ** 2).sum(1) / (spread * 0.15**2) + cost))
    upright = best[0][1] <= best[1][1]
    fitted, misfit = np.where(upright[:, None], best[0][0], best[1][0]), np.minimum(best[0][1], best[1][1])
    share = np.exp(-(misfit - misfit.min()) / max(2, 0.5 * misfit.min())) * (1 if favour is None else favour)
    share /= share.sum()
    mean = share @ fitted
    # Real, so that it treats every direction alike. The last term lets near points follow each other.
    apart = np.abs(mean[:, None] - mean)
    covariance = ((fitted - mean).conj().T * share @ (fitted - mean)).real / 2
    covariance += 0.1**2 * spread * np.exp(-apart / (0.4 * apart.max() + 1e-9))
    known = trust > 0
    noise = np.diag(_CLICK**2 * spread / trust[known])
    return np.asarray(
        mean + covariance[:, known] @ np.linalg.solve(covariance[np.ix_(known, known)] + noise, (shape - mean)[known])
    )


def most_varied(shapes: Shapes, placed: Flags, count: int) -> list[int]:
    """Up to `count` of the poses, each as far as can be from those before it."""
    units = _unit(centred(shapes, placed) * placed)
    chosen, apart = [0], np.full(len(shapes), np.inf)
    while len(chosen) < min(count, len(shapes)):
        apart = np.minimum(apart, riemannian_distance(units, units[chosen[-1]]))
        apart[chosen] = -1
        chosen.append(int(apart.argmax()))
    return chosen
