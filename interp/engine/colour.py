"""Read a picture between its pixels, and lay one colour over another. Colours are packed RGBA."""

from typing import Any

import numpy as np

from interp.engine.arrays import Indices, compiled

# Signed and 64 bits wide inside these loops, since Numba makes floats of mixed signed and unsigned integers.
Colour = Any


@compiled
def colour_at(colours: Indices, u: float, v: float, two_valued: bool) -> Colour:
    column, row = int(np.floor(u)), int(np.floor(v))
    s, t = u - column, v - row
    height, width = colours.shape
    left, right = min(max(column, 0), width - 1), min(max(column + 1, 0), width - 1)
    top, bottom = min(max(row, 0), height - 1), min(max(row + 1, 0), height - 1)
    a, b = np.int64(colours[top, left]), np.int64(colours[top, right])
    c, d = np.int64(colours[bottom, left]), np.int64(colours[bottom, right])
    if a == b and a == c and a == d:
        return a
    if two_valued or (min(s, 1 - s) < 1e-3 and min(t, 1 - t) < 1e-3):
        return _commonest((a, b, c, d), ((1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t))

    # Catmull-Rom keeps a line as crisp as it was drawn. It works on premultiplied colour, so clear pixels add none.
    red = green = blue = alpha = 0.0
    across, down = _catmull_rom(s), _catmull_rom(t)
    for j in range(4):
        for i in range(4):
            colour = np.int64(colours[min(max(row + j - 1, 0), height - 1), min(max(column + i - 1, 0), width - 1)])
            weight = across[i] * down[j] * (colour >> 24)
            red += weight * (colour & 255)
            green += weight * (colour >> 8 & 255)
            blue += weight * (colour >> 16 & 255)
            alpha += weight
    if alpha < 0.5:
        return 0
    result, values = 0, (red / alpha, green / alpha, blue / alpha, alpha)
    for channel in range(4):
        # Staying within the four nearest pixels stops the overshoot that would draw a halo beside ink.
        low: Colour = 255
        high: Colour = 0
        for colour in (a, b, c, d):
            if channel == 3 or colour >> 24:
                low, high = min(low, colour >> 8 * channel & 255), max(high, colour >> 8 * channel & 255)
        result |= min(max(int(values[channel] + 0.5), low), high) << 8 * channel
    return result


@compiled
def _catmull_rom(t: float) -> tuple[float, float, float, float]:
    return (
        ((1 - 0.5 * t) * t - 0.5) * t,
        (1.5 * t - 2.5) * t * t + 1,
        ((2 - 1.5 * t) * t + 0.5) * t,
        0.5 * (t - 1) * t * t,
    )


@compiled
def _commonest(colours: tuple[Colour, ...], weights: tuple[float, float, float, float]) -> Colour:
    """The colour with the most weight: a smoother contour than the nearest pixel gives, and still no new colour."""
    best, most = colours[0], -1.0
    for colour in colours:
        weight = 0.0
        for k in range(4):
            if colours[k] == colour:
                weight += weights[k]
        if weight > most:
            best, most = colour, weight
    return best


@compiled
def over(front: Colour, behind: Colour) -> Colour:
    back = np.int64(behind)
    cover = front >> 24
    if cover == 0:
        return back
    if cover == 255 or back >> 24 == 0:
        return front
    through = (back >> 24) * (255 - cover) / 255
    result = int(cover + through + 0.5) << 24
    for shift in (0, 8, 16):
        mixed = ((front >> shift & 255) * cover + (back >> shift & 255) * through) / (cover + through)
        result |= int(mixed + 0.5) << shift
    return result
