"""The compiled loops that put pixels on a frame. Colours are packed RGBA.

They stay in one file because Numba's cache does not notice a change to a function that is called from another.
"""

from typing import Any

import numpy as np

from animestudio.compiling import compiled, inlined
from interp.engine.arrays import Floats, Indices

# Signed and 64 bits wide inside these loops, since Numba makes floats of mixed signed and unsigned integers.
Colour = Any
# Clear, but it rubs out what is behind: the inside of line art that has no paint to hide another line with.
HOLLOW = 0x00FE01FD
_BATCH = 256  # pixels that are interpolated together, so that the processor can do many at once


@compiled
def paint_triangles(  # noqa: C901 (see the note on helpers)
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
    taps, shares = np.empty((16, _BATCH), np.uint32), np.empty((2, _BATCH), np.float32)
    waiting, (height, width) = np.empty((2, _BATCH), np.uint32), colours.shape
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
        top, bottom, count = y0 + min(0.0, y1, y2), y0 + max(0.0, y1, y2), 0
        for row in range(max(int(np.ceil(top - 0.51)), 0), min(int(np.ceil(bottom - 0.49)), out.shape[0])):
            left, right = _crossings(places[f], row + 0.5)
            for column in range(max(int(np.ceil(left - 0.5)), 0), min(int(np.ceil(right - 0.5)), out.shape[1])):
                x, y = column + 0.5 - x0, row + 0.5 - y0
                u, v = u0 + ux * x + uy * y - 0.5, v0 + vx * x + vy * y - 0.5
                # Arrays are read here and not in a helper, since passing one costs more than the rest of a flat pixel.
                x, y = (u + 0.5) / step - 0.5, (v + 0.5) / step - 0.5
                if 0 <= x < outward.shape[1] - 1 and 0 <= y < outward.shape[0] - 1:
                    i, j = int(x), int(y)
                    if outward[j, i, 0] or outward[j, i, 1]:
                        du = dv = 0.0
                        for corner, weight in enumerate(_bilinear(x - i, y - j)):
                            du += weight * outward[j + corner // 2, i + corner % 2, 0]
                            dv += weight * outward[j + corner // 2, i + corner % 2, 1]
                        u, v = _unstretched(u, v, du, dv, (ux, uy, vx, vy), pen)
                i, j = int(np.floor(u)), int(np.floor(v))
                s, t, xs, ys = u - i, v - j, _around(i, width), _around(j, height)
                a, b = np.int64(colours[ys[1], xs[1]]), np.int64(colours[ys[1], xs[2]])
                c, d = np.int64(colours[ys[2], xs[1]]), np.int64(colours[ys[2], xs[2]])
                if a == b and a == c and a == d:
                    colour = a
                elif two_valued or (min(s, 1 - s) < 1e-3 and min(t, 1 - t) < 1e-3):
                    colour = _commonest((a, b, c, d), _bilinear(s, t))
                else:
                    for tap in range(16):
                        taps[tap, count] = colours[ys[tap // 4], xs[tap % 4]]
                    shares[0, count], shares[1, count], waiting[0, count], waiting[1, count] = s, t, row, column
                    count += 1
                    if count == _BATCH:
                        _interpolate(out, waiting, taps, shares, count)
                        count = 0
                    continue
                out[row, column] = _over(colour, out[row, column])
                if two_valued and (colour >> 24 or colour == HOLLOW):
                    painter[row, column] = f + 1
        if count:
            _interpolate(out, waiting, taps, shares, count)


@inlined
def _around(place: int, size: int) -> tuple[Any, Any, Any, Any]:
    """Unsigned, which spares Numba a test for counting from the end."""
    return _within(place - 1, size), _within(place, size), _within(place + 1, size), _within(place + 2, size)


@inlined
def _within(place: int, size: int) -> Any:
    return np.uint64(min(max(place, 0), size - 1))


@inlined
def _bilinear(s: float, t: float) -> tuple[float, float, float, float]:
    return (1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t


@inlined
def _unstretched(
    u: float, v: float, du: float, dv: float, to_source: tuple[float, float, float, float], pen: float
) -> tuple[float, float]:
    """Where to read instead, so that a pixel is as far from the middle of its line as it is in the key."""
    ux, uy, vx, vy = to_source
    stretch = np.sqrt((du * du + dv * dv + 1e-12) / ((ux * du + vx * dv) ** 2 + (uy * du + vy * dv) ** 2 + 1e-12))
    excess = stretch / min(max(stretch, min(pen, 1.0)), max(pen, 1.0)) - 1
    # Beyond these limits the paint beside the line would fold over.
    excess = min(max(excess, -0.65), 0.9)
    return u + excess * du, v + excess * dv


@inlined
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
def _interpolate(out: Indices, places: Indices, taps: Indices, shares: Floats, count: int) -> None:
    """Lay `count` pixels over `out`, each from the 4 by 4 `taps` around it and its `shares` of the way across and down.

    Catmull-Rom keeps a line as crisp as it was drawn. It works on premultiplied colour, so clear pixels add none.
    """
    weights, sums = np.empty((2, 4, count), np.float32), np.zeros((4, count), np.float32)
    for axis in range(2):
        own = weights[axis]
        for n in range(count):
            own[0, n], own[1, n], own[2, n], own[3, n] = _catmull_rom(shares[axis, n])
    red, green, blue, alpha = sums[0], sums[1], sums[2], sums[3]
    for tap in range(16):
        colours, across, down = taps[tap], weights[0, tap % 4], weights[1, tap // 4]
        for n in range(count):
            weight = across[n] * down[n] * _level(colours[n], 24)
            red[n] += weight * _level(colours[n], 0)
            green[n] += weight * _level(colours[n], 8)
            blue[n] += weight * _level(colours[n], 16)
            alpha[n] += weight
    mixed, a, b, c, d = np.empty(count, np.uint32), taps[5], taps[6], taps[9], taps[10]
    for n in range(count):
        nearest, scale = (a[n], b[n], c[n], d[n]), np.float32(1) / max(alpha[n], np.float32(0.5))
        colour = _held(red[n] * scale, nearest, 0) | _held(green[n] * scale, nearest, 8)
        mixed[n] = colour | _held(blue[n] * scale, nearest, 16) | _held(alpha[n], nearest, 24)
    for n in range(count):
        if alpha[n] >= 0.5:
            out[places[0, n], places[1, n]] = _over(np.int64(mixed[n]), out[places[0, n], places[1, n]])


@inlined
def _level(colour: Colour, shift: int) -> Any:
    return np.float32(np.int32(colour >> shift & 255))


@inlined
def _held(level: Any, nearest: tuple[Colour, Colour, Colour, Colour], shift: int) -> Colour:
    """Within the four nearest pixels' levels, which stops the overshoot that would draw a halo beside ink."""
    a, b = _bounds(nearest[0], shift), _bounds(nearest[1], shift)
    c, d = _bounds(nearest[2], shift), _bounds(nearest[3], shift)
    low, high = min(a[0], b[0], c[0], d[0]), max(a[1], b[1], c[1], d[1], np.float32(0))
    return np.int32(min(max(level + np.float32(0.5), low), high)) << shift


@inlined
def _bounds(colour: Colour, shift: int) -> tuple[Any, Any]:
    """A clear pixel's colour sets none."""
    level, slack = _level(colour, shift), np.float32(255) * np.float32((shift != 24) & (colour >> 24 == 0))
    return level + slack, level - slack


@inlined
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


@inlined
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
