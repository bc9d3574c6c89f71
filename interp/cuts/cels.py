"""A drawing as a cel: what of it lets the layers beneath show through."""

import cv2
import numpy as np

from animestudio.pictures.alpha import resized, uncovered
from interp.engine.arrays import Pixels, packed

_WHITE = 0xFFFFFFFF
_LIGHT_PAPER = 200


def is_opaque(pixels: Pixels) -> bool:
    return bool(pixels[..., 3].min() == 255)


def border(pixels: Pixels) -> Pixels:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def white_cleared(pixels: Pixels) -> Pixels:
    """Only exact white, since the white of an eye is painted just off it. No colour changes."""
    cleared = pixels.copy()
    cleared[..., 3][packed(cleared) == _WHITE] = 0
    return cleared


def on_white(pixels: Pixels) -> Pixels:
    """Opaque, with exact white for what was transparent. Paint that was exact white moves one level off it."""
    if is_opaque(pixels):
        return pixels
    alpha = cv2.cvtColor(pixels[..., 3], cv2.COLOR_GRAY2RGBA)
    flat = ~np.asarray(cv2.multiply(~pixels, alpha, scale=1 / 255), np.uint8)
    flat[..., 3] = 255
    flat[(packed(flat) == _WHITE) & (pixels[..., 3] >= 128)] = (254, 254, 254, 255)
    return flat


def as_cel(pixels: Pixels) -> Pixels:
    """For playback and previews: its own alpha, or else exact white, or else a scan's paper, is see-through."""
    if not is_opaque(pixels):
        return pixels
    edge = border(pixels)[:, :3]
    if (edge == 255).all(1).mean() > 0.3:
        return white_cleared(pixels)
    paper = np.median(edge, axis=0)
    if paper.min() < _LIGHT_PAPER or np.median(np.abs(edge - paper)) > 8:
        return pixels
    # As on a light table: the thinnest ink that would darken the paper this much.
    darkness = ~np.asarray(cv2.multiply(pixels, (*(255 / paper), 1)), np.uint8)
    darkness[..., 3] = np.maximum(np.maximum(darkness[..., 0], darkness[..., 1]), darkness[..., 2])
    cel = uncovered(darkness)
    cel[..., :3] = ~cel[..., :3]
    return cel


def drawn_box(cel: Pixels, grid: int = 1) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of what is not transparent, widened to multiples of `grid`. Never empty."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(cel[..., 3]))
    right, bottom = (-(-max(end, 1) // grid) * grid for end in (x + width, y + height))
    return x // grid * grid, y // grid * grid, min(right, cel.shape[1]), min(bottom, cel.shape[0])


def shrunk(cel: Pixels, factor: int) -> Pixels:
    """Averaged with its alpha, so that the colour under transparent pixels never darkens an edge."""
    return cel if factor == 1 else resized(cel, [-(-side // factor) for side in cel.shape[1::-1]])
