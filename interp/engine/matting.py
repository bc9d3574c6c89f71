"""The pixel work at a cut: lift a part off what is behind it."""

from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Mask, Pixels
from interp.engine.masks import disc, grown, nearest_of

ALIKE = 24.0  # colours nearer than this cannot tell two parts apart


class Pen(NamedTuple):
    colour: Pixels  # RGBA
    width: float  # picture pixels


def darkness(pixels: Pixels, widest: int) -> Pixels:
    """How much darker each pixel is than both sides of the stroke that it is in, for strokes up to `widest`."""
    covered = cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA)
    lightness = cv2.add(cv2.cvtColor(covered, cv2.COLOR_RGBA2GRAY), 255 - covered[..., 3])
    return cv2.morphologyEx(lightness, cv2.MORPH_BLACKHAT, np.ones((widest // 2 * 2 + 3,) * 2, np.uint8))


def find_pen(pixels: Pixels, rim: Mask, unit: float, rim_width: int) -> Pen | None:
    """The line that runs along a band `rim_width` study pixels wide, or None if the drawing has no outline there."""
    dark = darkness(pixels, int(rim_width * unit))[rim]
    if not dark.size or (strong := np.percentile(dark, 95)) < 20:
        return None
    ink = pixels[rim][dark > strong / 2]
    width = len(ink) / len(dark) * (rim_width + 1) * unit
    if width < 0.35 * unit:
        return None
    # A pixel of the key itself, so that a two-valued key gains no colour.
    depth = (255 - ink[:, :3].mean(1)) * ink[:, 3]
    return Pen(ink[np.argsort(depth)[int(0.8 * len(ink))]], float(np.clip(0.9 * width, 1, 6 * unit)))


def _on_white(colours: Pixels) -> Floats:
    return np.asarray(255 - (255.0 - colours[..., :3]) * colours[..., 3:] / 255)


def _blend(colour: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """The share of the way from `start` to `end` that comes nearest to `colour`, and by how much it misses."""
    way = end - start
    share = np.clip(((colour - start) * way).sum(-1) / ((way * way).sum(-1) + 1e-6), 0, 1)
    return share, np.linalg.norm(start + share[:, None] * way - colour, axis=-1)


def lift(
    pixels: Pixels, key: Pixels, seen: Mask, behind: Mask, flat: Mask, pen: Pen | None, unit: float, *, two_valued: bool
) -> None:
    """Clear from `pixels` what is `behind` the part that is `seen`. The part keeps its whole line, with a soft edge."""
    if not (seen.any() and behind.any()):
        return
    (outside, _), (inside, _) = nearest_of(seen), nearest_of(behind)
    slack = unit + 1
    reach = (pen.width / 2 if pen else 0) + slack
    near = inside <= np.maximum(outside, slack)
    band = near & (outside <= reach)
    pixels[..., 3][near & ~band] = 0

    def paint_of(region: Mask) -> Pixels:
        plain = region & flat
        return key.reshape(-1, 4)[nearest_of(plain if plain.any() else region)[1][band]]

    own, back, colour = paint_of(seen), _on_white(paint_of(behind)), _on_white(key[band])
    edge = np.broadcast_to(pen.colour, own.shape) if pen else own
    cover, missed = _blend(colour, back, _on_white(edge))
    told_apart = np.linalg.norm(_on_white(own) - back, axis=-1) > ALIKE
    is_own = np.where(told_apart, _blend(colour, _on_white(own), _on_white(edge))[1] + 4 < missed, seen[band])
    is_own &= outside[band] <= slack
    result = key[band] if two_valued else edge.copy()
    result[:, 3] = np.minimum(pixels[band][:, 3], 255 * (cover > 0.5) if two_valued else 255 * cover * (cover > 0.1))
    pixels[band] = np.where((is_own | (cover > 0.9))[:, None], pixels[band], result)
    # Lines of what is behind that run up to the part would stay on it as stubble.
    cover = np.maximum(pixels[..., 3], seen.view(np.uint8) * np.uint8(255))
    shaved = cv2.morphologyEx(cover, cv2.MORPH_OPEN, disc(int(np.ceil(reach))))
    np.minimum(pixels[..., 3], shaved, out=pixels[..., 3], where=inside <= 3 * reach)


def free_of_paper(pixels: Pixels, edge: Mask, strength: Mask, paper: Pixels) -> None:
    """Turn the paper in a soft `edge` into transparency, or it would ring a part that passes over dark paint."""
    edge = edge & (strength > 0)
    # With the cover rounded first, laying the result on the paper again gives the very same pixel.
    cover = np.ceil(255.0 * strength[edge] / grown(strength, 2)[edge])[:, None] / 255
    colour = (paper[:3] + (pixels[edge][:, :3] - paper[:3].astype(float)) / cover).round()
    fits = ((colour >= 0) & (colour <= 255)).all(1, keepdims=True)
    pixels[edge] = np.where(fits, np.c_[colour, (255 * cover).round()], pixels[edge])
