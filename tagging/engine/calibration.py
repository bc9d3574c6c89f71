"""From two kinds of raw score to one probability for each tag, and from that to yes or no."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from tagging.engine.basics import Flags, Floats, Ints
from tagging.engine.lesson import YES
from tagging.engine.space import evenly

_SURE = 1e-7
_FEW_EXAMPLES_BLEND = np.array([0.8, 0.2, 0])  # Ridge, network, bias. The network needs more examples.
LOWEST_THRESHOLD = 0.1


class Calibration(NamedTuple):
    ridge: Floats  # (tags, 2): slope and bias, from the ridge's score to a logit
    blend: Floats  # (tags, 3): weights of that logit and the network's, and a bias
    thresholds: Floats  # (tags,)

    def probabilities(self, ridge_scores: Floats, logits: Floats, pairs: Ints) -> Floats:
        blended = ridge_logits(self.ridge, ridge_scores) * self.blend[:, 0] + logits * self.blend[:, 1]
        return under_parents(expit((blended + self.blend[:, 2]).astype(np.float64)), pairs)


def ridge_logits(line: Floats, scores: Floats) -> Floats:
    return np.asarray(scores * line[:, 0] + line[:, 1], np.float32)


def fit_ridge_line(left_out: Floats, labels: Ints, trust: Floats) -> Floats:
    """Platt scaling, on scores that never saw their own picture."""
    lines = []
    for scores, truth, weights in zip(left_out.T, labels.T == YES, trust.T, strict=True):
        mean, spread = scores.mean(), scores.std() + 1e-6
        usual = logit((weights[truth].sum() + 0.5) / (weights.sum() + 1))
        inputs = np.column_stack([(scores - mean) / spread, np.ones(len(scores))])
        slope, bias = _logistic(inputs, truth, weights, np.array([1.5, usual]), np.array([2, 3]))
        lines.append((slope / spread, bias - slope * mean / spread))
    return np.array(lines, np.float32)


def fit_blend(ridge: Floats, logits: Floats, labels: Ints, trust: Floats, examples: Ints) -> Floats:
    """On validation pictures. Each tag starts from the blend that suits all, and moves as far as its own say."""
    inputs, truth = np.stack([ridge, logits, np.ones_like(ridge)], 2), labels == YES
    rows = evenly(len(inputs), 2000)
    pooled = (inputs[rows].reshape(-1, 3), truth[rows].ravel(), trust[rows].ravel())
    common = _logistic(*pooled, np.array([0.5, 0.5, 0]), np.array([0.3, 0.3, 0.5]))
    blends = []
    for tag, count in enumerate(examples):
        start = common + (_FEW_EXAMPLES_BLEND - common) / (1 + (count / 10) ** 2)
        blends.append(_logistic(inputs[:, tag], truth[:, tag], trust[:, tag], start, np.array([0.15, 0.15, 0.4])))
    return np.array(blends, np.float32)


def fit_thresholds(probabilities: Floats, pairs: Ints) -> Floats:
    """Half of the best F1 that the probabilities promise, which is where that F1 is reached (Lipton et al., 2014).

    It needs no labels, so it is steady for a rare tag. No parent's is above its child's, so no child is said alone.
    """
    found = np.sort(probabilities, 0)[::-1].cumsum(0)
    best = (2 * found / (np.arange(1, len(found) + 1)[:, None] + found[-1])).max(0)
    thresholds = np.clip(best / 2, LOWEST_THRESHOLD, 0.5)
    np.minimum.at(thresholds, pairs[:, 1], thresholds[pairs[:, 0]])
    return np.asarray(thresholds, np.float32)


def under_parents(probabilities: Floats, pairs: Ints) -> Floats:
    """Where a child is above an ancestor, the two meet halfway."""
    raised, lowered = probabilities.copy(), probabilities.copy()
    for child, ancestor in pairs:
        np.maximum(raised[:, ancestor], probabilities[:, child], out=raised[:, ancestor])
        np.minimum(lowered[:, child], probabilities[:, ancestor], out=lowered[:, child])
    return np.asarray((raised + lowered) / 2)


def scaled(probabilities: Floats, thresholds: Floats) -> Floats:
    """Scores in the same order, with each tag's threshold at 0.5."""
    odds = logit(probabilities.astype(np.float64).clip(_SURE, 1 - _SURE))
    return np.asarray(expit(odds - logit(thresholds.astype(np.float64))))


def _logistic(inputs: Floats, truth: Flags, weights: Floats, start: Floats, leeway: Floats) -> Floats:
    """Logistic regression with a normal prior of mean `start`. All but the last coefficient stay positive."""
    from scipy.optimize import minimize  # Slow to import, and only training needs it.

    inputs = inputs.astype(np.float64)

    def cost(coefficients: Floats) -> tuple[float, Floats]:
        z, away = inputs @ coefficients, (coefficients - start) / leeway
        loss = weights @ (np.logaddexp(0, z) - truth * z) + away @ away / 2
        return float(loss), inputs.T @ (weights * (expit(z) - truth)) + away / leeway

    bounds = [(0.01, np.inf)] * (len(start) - 1) + [(-np.inf, np.inf)]
    return np.asarray(minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x)
