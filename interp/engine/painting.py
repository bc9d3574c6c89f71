"""The brush, eraser and fill that repair a finished in-between, and the keys' palette that they use."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Mask, Pixels, packed
from interp.engine.drawing import is_two_valued
from interp.engine.masks import grown
from interp.engine.paper import find_paper
from interp.engine.regions import Shape

FINENESS = 4  # OpenCV takes points in 2 ** -FINENESS pixels
SAME_FILL = 14  # levels of 255, where lines are antialiased
MOST_COLOURS = 40
ALIKE = 10


class Dab(NamedTuple):
    tool: Literal["brush", "eraser", "fill"]
    points: Shape
    width: float
    colour: tuple[int, int, int, int]


def painted(drawing: Pixels, dabs: Iterable[Dab]) -> Pixels:
    """A two-valued drawing stays so. The eraser leaves bare paper, or in a full scene the drawing as it was."""
    pixels, hard, paper = drawing.copy(), is_two_valued(drawing), find_paper(drawing)
    bare = drawing if paper is None else paper.colour if paper.shade is None else paper.shade
    for dab in dabs:
        colour = np.array(dab.colour, np.uint8)
        if dab.tool == "fill":
            _fill(pixels, dab.points[0], colour, hard=hard)
            continue
        cover = _stroke(pixels.shape[:2], dab, hard=hard)
        x, y, width, height = cv2.boundingRect(cover)
        window = np.s_[y : y + height, x : x + width]
        paint = np.broadcast_to(colour if dab.tool == "brush" else bare, pixels.shape)[window]
        pixels[window] = _mixed(pixels[window], paint, cover[window] / 255)
    return pixels


def _stroke(shape: tuple[int, ...], dab: Dab, *, hard: bool) -> Mask:
    """How much of each pixel the stroke covers, 0 to 255."""
    cover, points = np.zeros(shape, np.uint8), np.array([*dab.points, dab.points[-1]])
    corner = np.clip(points.min(0) - dab.width - 1, 0, shape[::-1]).astype(int)
    width, height = np.clip(points.max(0) + dab.width + 2, 0, shape[::-1]).astype(int) - corner
    if not (width and height):
        return cover
    # OpenCV's own smoothing makes a line a pixel wider than was asked.
    scale = 1 if hard or width * height > 2**22 else 3
    large = np.zeros((height * scale, width * scale), np.uint8)
    line = np.round(((points - corner) * scale - 0.5) * 2**FINENESS).astype(np.int32)
    cv2.polylines(large, [line], False, 255, max(round(dab.width * scale) - 1, 1), shift=FINENESS)
    small = cv2.resize(large, (int(width), int(height)), interpolation=cv2.INTER_AREA)
    cover[corner[1] : corner[1] + height, corner[0] : corner[0] + width] = small
    return cover


def _mixed(under: Pixels, over: Pixels, share: Floats) -> Pixels:
    weights = [(1 - share) * under[..., 3], share * over[..., 3]]
    alpha = weights[0] + weights[1]
    colour = (weights[0][..., None] * under[..., :3] + weights[1][..., None] * over[..., :3]) / (
        alpha[..., None] + 1e-9
    )
    mixed = np.concatenate([colour, alpha[..., None]], -1).round().astype(np.uint8)
    return np.where((share == 0)[..., None], under, np.where((share == 1)[..., None], over, mixed))


def _fill(pixels: Pixels, point: tuple[float, float], colour: Pixels, *, hard: bool) -> None:
    x, y = int(point[0]), int(point[1])
    if not (0 <= x < pixels.shape[1] and 0 <= y < pixels.shape[0]):
        return
    covered = cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA)
    old, slack = covered[y, x].astype(float), 0 if hard else SAME_FILL
    region = cv2.inRange(covered, old - slack, old + slack)
    cv2.floodFill(region, None, (x, y), 1)
    region = (region == 1).view(np.uint8)
    if not hard:
        # The soft edge of a line holds some of the old colour too, which would be left as a halo.
        edge = grown(region, 1) > region
        red, green, blue, alpha = cv2.split(cv2.absdiff(covered, old))
        away = cv2.max(cv2.max(red, green), cv2.max(blue, alpha))
        share = 1 - away[edge] / np.maximum(grown(away, 2)[edge], 1)
        new = cv2.cvtColor(colour[None, None], cv2.COLOR_RGBA2mRGBA)[0, 0]
        changed = np.clip(covered[edge] + share[:, None] * (new - old), 0, 255).round().astype(np.uint8)
        changed[:, :3] = np.minimum(changed[:, :3], changed[:, 3:])
        if len(changed):
            pixels[edge] = cv2.cvtColor(changed[None], cv2.COLOR_mRGBA2RGBA)[0]
    pixels[region > 0] = colour


def palette_of(keys: Sequence[Pixels]) -> list[list[int]]:
    """The keys' commonest exact colours as RGBA, from dark to light, without the blends at their edges."""
    rows = np.concatenate([packed(np.ascontiguousarray(key[:: 1 + len(key) // 1000])) for key in keys])
    hard = all(map(is_two_valued, keys))
    values, counts = np.unique(rows if hard else rows[:, 1:][rows[:, 1:] == rows[:, :-1]], return_counts=True)
    order = np.argsort(-counts, kind="stable")[: 20 * MOST_COLOURS]
    chosen: list[Pixels] = []
    for colour, count in zip(values[order].view(np.uint8).reshape(-1, 4).astype(int), counts[order], strict=True):
        distinct = hard or (count >= 30 and all(np.abs(colour - other).max() > ALIKE for other in chosen))
        if colour[3] == 255 and distinct and len(chosen) < MOST_COLOURS:
            chosen.append(colour)
    return sorted((colour.tolist() for colour in chosen), key=sum)
