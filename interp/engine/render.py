"""Step 5: draw a key through its posed mesh. Colours come from that one key and are never blended with the other's."""

from dataclasses import dataclass

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Pixels, compiled
from interp.engine.drawing import Drawing, disc, mark_strength, packed
from interp.engine.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Cutout:
    """A key taken apart into the figure, which moves, and the paper behind it, which does not."""

    figure: Pixels  # straight RGBA, clear around the figure
    corner: Indices  # the picture position of its top left pixel
    plate: Pixels  # (H, W, 4)
    two_valued: bool


def cut_out(drawing: Drawing, mesh: Mesh) -> Cutout:
    margin = 6 * drawing.unit + 3
    x, y = corner = np.maximum(mesh.vertices.min(0) - margin, 0).astype(int)
    right, bottom = np.minimum(mesh.vertices.max(0) + margin, drawing.size).astype(int)
    figure = drawing.pixels[y:bottom, x:right].copy()
    if drawing.paper is None:
        return Cutout(figure, corner, drawing.pixels, drawing.two_valued)

    def enlarged(mask: Pixels) -> Pixels:
        grid = np.column_stack([np.eye(2) / drawing.unit, drawing.to_study(corner + 0.5) - 0.5])
        return cv2.warpAffine(mask, grid, figure.shape[1::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP) > 0

    plate = drawing.pixels.copy()
    packed(plate)[y:bottom, x:right][enlarged(cv2.dilate(drawing.figure, disc(5)))] = packed(drawing.paper)
    if not drawing.transparent:
        # Bare paper around the figure must not hide what the figure passes over.
        bare = (mark_strength(figure, drawing.paper) == 0) & ~enlarged(cv2.erode(drawing.figure, disc(2)))
        figure[..., 3][bare] = 0
    return Cutout(figure, corner, plate, drawing.two_valued)


def render(cutout: Cutout, mesh: Mesh, vertices: Floats, order: Indices) -> Pixels:
    """The whole frame, (H, W, 4), with the mesh at `vertices` and its triangles painted in `order`."""
    frame = cutout.plate.copy()
    triangles = mesh.triangles[order]
    _paint(frame, cutout.figure, (mesh.vertices - cutout.corner)[triangles], vertices[triangles], cutout.two_valued)
    return frame


@compiled
def _paint(frame: Pixels, figure: Pixels, sources: Floats, places: Floats, two_valued: bool) -> None:
    colours, out = figure.view(np.uint32).reshape(figure.shape[:2]), frame.view(np.uint32).reshape(frame.shape[:2])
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
                out[row, column] = _over(_colour_at(colours, u, v, two_valued), out[row, column])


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
def _colour_at(colours: Indices, u: float, v: float, two_valued: bool) -> int:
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
        low, high = 255, 0
        for colour in (a, b, c, d):
            if channel == 3 or colour >> 24:
                low, high = min(low, colour >> 8 * channel & 255), max(high, colour >> 8 * channel & 255)
        result |= min(max(int(values[channel] + 0.5), low), high) << 8 * channel
    return result


@compiled
def _catmull_rom(t: float) -> tuple[float, float, float, float]:
    return ((1 - 0.5 * t) * t - 0.5) * t, (1.5 * t - 2.5) * t * t + 1, ((2 - 1.5 * t) * t + 0.5) * t, 0.5 * (t - 1) * t * t


@compiled
def _commonest(colours: tuple[int, int, int, int], weights: tuple[float, float, float, float]) -> int:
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
def _over(front: int, behind: np.uint32) -> int:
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
