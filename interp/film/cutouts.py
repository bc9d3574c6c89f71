"""The parts that training puppets are made of: invented ones, and clip art.

A cut-out is (5, SIDE, SIDE) bytes: its paint, the signed distance to its edge, and the distance to its inner lines.
Distances let a puppet ink it at any size and line width.
"""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from animestudio.pictures.alpha import fitted_size, resized
from animestudio.pictures.reader import PictureError, read_picture
from interp.engine.arrays import Floats, Indices, Mask, Pixels

SIDE = 192
REACH = 16.0  # the distance that fits in a byte


def any_colour(rng: Generator) -> list[float]:
    pure = rng.uniform(0, 255, 3)
    return [float(level) for level in pure + (rng.choice([20, 128, 250, 250]) - pure) * rng.uniform(0, 0.9)]


def _blob(rng: Generator, centre: Floats, radius: float, *, spiky: bool = False) -> Indices:
    count = rng.integers(7, 22) if spiky else rng.integers(4, 10)
    angles = (np.arange(count) + rng.uniform(-0.4, 0.4, count)) * 2 * np.pi / count + rng.uniform(0, 7)
    reach = radius * rng.uniform(0.6, 1, count)
    reach[1::2] *= rng.uniform(0.4, 0.85) if spiky else 1
    points = centre + np.column_stack([np.cos(angles), np.sin(angles)]) * reach[:, None]
    for _ in range(rng.integers(0, 2) if spiky else rng.integers(1, 4)):
        step = np.roll(points, -1, 0) - points
        points = np.stack([points + step / 4, points + 3 * step / 4], 1).reshape(-1, 2)
    return np.asarray(points, np.int32)


def _cutout(paint: Pixels, inside: Mask, lines: Mask) -> Pixels:
    def distance(mask: Mask) -> Floats:
        return np.minimum(cv2.distanceTransform(mask, cv2.DIST_L2, 5), 1e3) * (SIDE / len(paint) / REACH)

    signed = (distance(inside) - distance(1 - inside) + 1) * 127.5
    planes = [plane.clip(0, 255).astype(np.uint8) for plane in (*cv2.split(paint), signed, distance(1 - lines) * 255)]
    return np.stack([cv2.resize(plane, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for plane in planes])


def invented(rng: Generator) -> Pixels:
    side = 2 * SIDE
    inside, lines = np.zeros((2, side, side), np.uint8)
    paint = np.full((side, side, 3), any_colour(rng)).astype(np.uint8)
    if rng.random() < 0.45:  # a limb that ends in a hand or a foot
        width = rng.uniform(0.04, 0.16) * side
        spine = (side * np.array([(0.18, 0.5), (0.5, rng.normal(0.5, 0.05)), (0.78, 0.5)])).astype(np.int32)
        cv2.polylines(inside, [spine], False, 1, int(2 * width))
        end = _blob(rng, spine[-1], min(0.2 * side, width * rng.uniform(1, 2.5)), spiky=rng.random() < 0.6)
        cv2.fillPoly(inside, [end], 1)
        cv2.fillPoly(paint, [end], any_colour(rng))
        cv2.polylines(lines, [end], True, int(rng.random() < 0.7))
    else:
        for _ in range(rng.integers(1, 4)):
            cv2.fillPoly(
                inside, [_blob(rng, rng.uniform(0.4, 0.6, 2) * side, 0.37 * side, spiky=rng.random() < 0.35)], 1
            )
    for _ in range(rng.integers(0, 9)):
        radius = side * np.exp(rng.uniform(-3.5, -0.8))
        patch = _blob(rng, rng.uniform(0.15, 0.85, 2) * side, radius, spiky=rng.random() < 0.25)
        if rng.random() < 0.35:  # A shadow has no ink.
            shade = cv2.fillPoly(np.zeros_like(inside), [patch], 1)
            cv2.copyTo(cv2.convertScaleAbs(paint, alpha=rng.uniform(0.65, 0.9)), shade, paint)
        else:
            cv2.fillPoly(paint, [patch], any_colour(rng))
            cv2.fillPoly(lines, [patch], 0)
            cv2.polylines(lines, [patch], True, 1)
    for _ in range(rng.integers(0, 7)):
        fold = _blob(rng, rng.uniform(0.2, 0.8, 2) * side, side * rng.uniform(0.05, 0.35))
        cv2.polylines(lines, [fold[: max(2, int(len(fold) * rng.uniform(0.15, 0.5)))]], False, 1)
    return _cutout(paint, inside, lines)


def clip_art(path: Path) -> Pixels | None:
    """None for a file that is no picture, or is too sparse to be a part."""
    try:
        art = read_picture(path)
    except PictureError:
        return None
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(art[..., 3]))
    if max(width, height) < 100:
        return None
    size = fitted_size(width, height, 236)
    left, top = ((256 - side) // 2 for side in size)
    page = np.zeros((256, 256, 4), np.uint8)
    page[top : top + size[1], left : left + size[0]] = resized(art[y : y + height, x : x + width], size)
    inside = (page[..., 3] > 127).astype(np.uint8)
    if art[..., 3].min() == 255:  # On white paper: the figure is what its marks enclose.
        marks = inside & (page[..., :3].min(2) < 240)
        outlines, _ = cv2.findContours(marks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        inside = np.asarray(cv2.drawContours(np.zeros_like(inside), outlines, -1, 1, cv2.FILLED))
    if inside.mean() < 0.12:
        return None
    _, nearest = cv2.distanceTransformWithLabels(1 - inside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    paint = page[..., :3][inside > 0][np.asarray(nearest, int) - 1]
    return _cutout(paint, inside, np.minimum(cv2.Canny(paint, 120, 240), 1))
