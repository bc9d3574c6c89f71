"""Where in-betweens fall between two keys, and how a correction fades along the span."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from interp.engine.arrays import Floats

MOST_INBETWEENS = 96
FAVOUR = 0.3  # the share of the way that in-betweens keep to when they favour a key
LAG = 1.7
OVERSHOOT = 0.5  # how far past either key a drawing may go, as a share of the way


class Spacing(StrEnum):
    EVEN = "even"
    SLOW_OUT = "slow-out"  # of the first key
    SLOW_IN = "slow-in"  # to the last key
    SLOW_BOTH = "slow-both"
    HALVES_OUT = "halves-out"
    HALVES_IN = "halves-in"
    THIRDS_OUT = "thirds-out"
    THIRDS_IN = "thirds-in"
    FAVOUR_A = "favour-a"
    FAVOUR_B = "favour-b"
    OVERSHOOT = "overshoot"


class Following(StrEnum):
    LATE = "late"
    EARLY = "early"


def chart(count: int, spacing: Spacing = Spacing.EVEN) -> list[float]:
    """The share of the way from the first key to the last at which each in-between is drawn."""
    t = np.arange(1, count + 1) / (count + 1)
    back = np.arange(count)[::-1]
    # Each way of dividing again and again leaves its last ticks a hair apart, so that none falls on the key.
    halves = np.maximum(0.5 ** (back + 1.0), 1e-3 * t)
    thirds = np.maximum((2 - back % 2) / 3.0 ** (back // 2 + 1) / (2 if count == 1 else 1), 1e-3 * t)
    eased = {
        Spacing.EVEN: t,
        Spacing.SLOW_OUT: t * t,
        Spacing.SLOW_IN: t * (2 - t),
        Spacing.SLOW_BOTH: t * t * (3 - 2 * t),
        Spacing.HALVES_OUT: halves,
        Spacing.HALVES_IN: 1 - halves[::-1],
        Spacing.THIRDS_OUT: thirds,
        Spacing.THIRDS_IN: 1 - thirds[::-1],
        Spacing.FAVOUR_A: FAVOUR * t,
        Spacing.FAVOUR_B: 1 - FAVOUR * (1 - t),
        Spacing.OVERSHOOT: 1 + 2.70158 * (t - 1) ** 3 + 1.70158 * (t - 1) ** 2,  # a tenth past the last key, and back
    }
    return [float(share) for share in eased[spacing].round(6)]


def with_ticks_at(ticks: Sequence[float], fixed: Sequence[float]) -> list[float]:
    """The chart with its nearest ticks moved onto the `fixed` times, of which there are no more than ticks."""
    result = list(ticks)
    if not set(fixed) <= set(ticks):
        from scipy.optimize import linear_sum_assignment  # It takes a quarter of a second to load.

        for tick, time in zip(*linear_sum_assignment(np.subtract.outer(ticks, fixed) ** 2), strict=True):
            result[tick] = fixed[int(time)]
    # Drawings are told apart by their times.
    for index in range(len(result)):
        step = 1e-6 if result[index] < 0.5 else -1e-6
        while result[index] in (0, 1, *result[:index]):
            result[index] = round(result[index] + step, 6)
    return result


def own_times(times: Sequence[float], own: Sequence[float] | Following) -> list[float]:
    """A part's time on each drawing, keys included. A chart for another number of in-betweens keeps its shape."""
    if isinstance(own, Following):
        return [t if not 0 < t < 1 else t**LAG if own == Following.LATE else 1 - (1 - t) ** LAG for t in times]
    return list(np.interp(np.linspace(0, 1, len(times)), np.linspace(0, 1, len(own) + 2), [0, *own, 1]).tolist())


def carried(times: Floats, offsets: Floats, t: float) -> Floats:
    """The offset at `t` on a smooth curve through (N, 2) `offsets` at ascending `times`, and zero at both keys.

    The curve is a monotone cubic, so it never swings further than the animator dragged.
    """
    # Past a key, the curve starts afresh from that key.
    start = min(np.floor(t), 1.0)
    between = (times > start) & (times < start + 1)
    if not between.any():
        return np.zeros(2)
    knots = np.r_[start, times[between], start + 1]
    values = np.concatenate([np.zeros((1, 2)), offsets[between], np.zeros((1, 2))])
    widths = np.diff(knots)
    secants = np.diff(values, axis=0) / widths[:, None]
    before, after = secants[:-1], secants[1:]
    agree = before * after > 0
    inner = np.where(agree, 2 * before * after / np.where(agree, before + after, 1), 0)
    # With these end slopes, one correction in the middle of the span makes a parabola: an arc.
    slopes = np.concatenate([2 * secants[:1] - inner[:1], inner, 2 * secants[-1:] - inner[-1:]])
    k = int(np.clip(np.searchsorted(knots, t) - 1, 0, len(widths) - 1))
    s = (t - knots[k]) / widths[k]
    bow = (1 - s) * (slopes[k] - secants[k]) - s * (slopes[k + 1] - secants[k])
    return np.asarray(values[k] + s * widths[k] * (secants[k] + (1 - s) * bow))
