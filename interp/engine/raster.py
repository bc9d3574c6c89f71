"""The compiled loops that put pixels on a frame. Colours are packed RGBA.

They stay in one file because Numba's cache does not notice a change to a function that is called from another.
"""

from typing import Any

import numpy as np

from animestudio.compiling import compiled
from interp.engine.arrays import Floats, Indices

# Signed and 64 bits wide inside these loops, since Numba makes floats of mixed signed and unsigned integers.
Colour = Any
# Clear, but it rubs out what is behind: the inside of line art that has no paint to hide another line with.
HOLLOW = 0x00FE01FD


@compiled
def paint_triangles(
    out: Indices,
    painter: Indices,
    colours: Indices,
    sources: Floats,
    places: Floats,
    two_valued: bool,
    outward: Floats,
    step: int,
    pen: float,
) -> None:
    """Paint triangles in order. With two values, `painter` records which one painted each pixel, counting from 1.

    `outward` and `step` are those of `Lines`. A line's width may follow the mesh only as far as `pen` times its own.
    """
    for f in range(len(places)):
        x0, y0 = places[f, 0, 0], places[f, 0, 1]
        x1, y1, x2, y2 = places[f, 1, 0] - x0, places[f, 1, 1] - y0, places[f, 2, 0] - x0, places[f, 2, 1] - y0
        area = x1 * y2 - x2 * y1
        # A folded triangle shows the back of the sheet, which the triangles around it cover.
        if area < 1e-9:
            continue
        u0, v0 = sources[f, 0, 0], sources[f, 0, 1]
        u1, v1, u2, v2 = sources[f, 1, 0] - u0, sources[f, 1, 1] - v0, sources[f, 2, 0] - u0, sources[f, 2, 1] - v0
        ux, uy = (u1 * y2 - u2 * y1) / area, (u2 * x1 - u1 * x2) / area
        vx, vy = (v1 * y2 - v2 * y1) / area, (v2 * x1 - v1 * x2) / area
        top, bottom = y0 + min(0.0, y1, y2), y0 + max(0.0, y1, y2)
        for row in range(max(int(np.ceil(top - 0.51)), 0), min(int(np.ceil(bottom - 0.49)), out.shape[0])):
            left, right = _crossings(places[f], row + 0.5)
            for column in range(max(int(np.ceil(left - 0.5)), 0), min(int(np.ceil(right - 0.5)), out.shape[1])):
                x, y = column + 0.5 - x0, row + 0.5 - y0
                u, v = u0 + ux * x + uy * y - 0.5, v0 + vx * x + vy * y - 0.5
                if len(outward):
                    u, v = _unstretched(u, v, outward, step, (ux, uy, vx, vy), pen)
                colour = _colour_at(colours, u, v, two_valued)
                out[row, column] = _over(colour, out[row, column])
                if two_valued and (colour >> 24 or colour == HOLLOW):
                    painter[row, column] = f + 1


@compiled
def _unstretched(
    u: float, v: float, outward: Floats, step: int, to_source: tuple[float, float, float, float], pen: float
) -> tuple[float, float]:
    """Where to read instead, so that a pixel is as far from the middle of its line as it is in the key."""
    x, y = (u + 0.5) / step - 0.5, (v + 0.5) / step - 0.5
    if not (0 <= x < outward.shape[1] - 1 and 0 <= y < outward.shape[0] - 1):
        return u, v
    i, j = int(x), int(y)
    if outward[j, i, 0] == 0 and outward[j, i, 1] == 0:
        return u, v
    a, b, c, d = (i + 1 - x) * (j + 1 - y), (x - i) * (j + 1 - y), (i + 1 - x) * (y - j), (x - i) * (y - j)
    du = a * outward[j, i, 0] + b * outward[j, i + 1, 0] + c * outward[j + 1, i, 0] + d * outward[j + 1, i + 1, 0]
    dv = a * outward[j, i, 1] + b * outward[j, i + 1, 1] + c * outward[j + 1, i, 1] + d * outward[j + 1, i + 1, 1]
    ux, uy, vx, vy = to_source
    stretch = np.sqrt((du * du + dv * dv + 1e-12) / ((ux * du + vx * dv) ** 2 + (uy * du + vy * dv) ** 2 + 1e-12))
    excess = stretch / min(max(stretch, min(pen, 1.0)), max(pen, 1.0)) - 1
    # Beyond these limits the paint beside the line would fold over.
    excess = min(max(excess, -0.65), 0.9)
    return u + excess * du, v + excess * dv


@compiled
def _crossings(corners: Floats, y: float) -> tuple[float, float]:
    """Where a row enters and leaves a triangle. Neighbours get the very same number, so no pixel is missed."""
    left, right = 1e9, -1e9
    for c in range(3):
        a, b = c, (c + 1) % 3
        if corners[a, 1] > corners[b, 1]:
            a, b = b, a
        if corners[a, 1] <= y < corners[b, 1]:
            x = corners[a, 0] + (y - corners[a, 1]) / (corners[b, 1] - corners[a, 1]) * (corners[b, 0] - corners[a, 0])
            left, right = min(left, x), max(right, x)
    return left, right


@compiled
def ink_strokes(
    out: Indices,
    painter: Indices,
    triangles: Indices,
    homes: Indices,
    points: Indices,
    colours: Indices,
    links: Indices,
) -> None:
    """Join each stroke's pixels where they have landed, except where another stretch of the sheet covers them."""
    for a, b in links:
        dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
        steps = max(abs(dx), abs(dy), 1)
        for step in range(steps + 1):
            x, y = points[a, 0] + round(dx * step / steps), points[a, 1] + round(dy * step / steps)
            if 0 <= y < out.shape[0] and 0 <= x < out.shape[1]:
                cover = np.int64(painter[y, x]) - 1
                near = cover <= homes[a]
                for k in range(9):
                    near = near or triangles[cover, k // 3] == triangles[homes[a], k % 3]
                if near:
                    out[y, x] = colours[a if 2 * step < steps else b]


@compiled
def _colour_at(colours: Indices, u: float, v: float, two_valued: bool) -> Colour:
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
def _over(front: Colour, behind: Colour) -> Colour:
    back = np.int64(behind)
    cover = front >> 24
    if cover == 0:
        return front if front == HOLLOW else back
    if cover == 255 or back >> 24 == 0:
        return front
    through = (back >> 24) * (255 - cover) / 255
    result = int(cover + through + 0.5) << 24
    for shift in (0, 8, 16):
        mixed = ((front >> shift & 255) * cover + (back >> shift & 255) * through) / (cover + through)
        result |= int(mixed + 0.5) << shift
    return result
