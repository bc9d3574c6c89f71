"""A figure cut from its picture and brought to a standard size, so that drawings of any size can be compared."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from animestudio.pictures.alpha import covered, on_white
from posematch.engine.skeletons import Flags, PoseError, Shapes

Pixels = NDArray[np.uint8]
Box = tuple[float, float, float, float]  # left, top, right, bottom

SIDE = 88  # Every figure is scaled to cover this many pixels squared, which a change of pose hardly alters.
MARGIN = 6
_ROUGH_SIDE = 640
_LONGEST = 5 * SIDE


def resized(pixels: Pixels, scale: float) -> Pixels:
    size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
    return np.asarray(
        cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR), np.uint8
    )


def _drawn(colours: Pixels, alpha: Pixels) -> Flags | None:
    """What is not paper, or None in a full scene."""
    if (alpha < 128).mean() > 0.02:
        drawn = alpha > 60
    else:
        rim = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
        paper = np.median(rim, 0).astype(np.int16)
        if (np.abs(rim - paper).max(1) < 20).mean() < 0.6:
            return None
        drawn = np.abs(colours - paper).max(2) > 20
    # Line art and white clothes are paper inside a line, which may have small gaps.
    closed = cv2.morphologyEx(drawn.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    filled: Flags = np.asarray(ndimage.binary_fill_holes(closed))
    return drawn if (alpha > 60).sum() == drawn.sum() > 0.6 * filled.sum() else filled


def _figure_among(drawn: Flags, points: Shapes | None) -> Flags:
    """The pieces under the landmarks, or else the largest, with whatever nearly touches them."""
    pieces, _ = ndimage.label(cv2.dilate(drawn.astype(np.uint8), np.ones((9, 9), np.uint8)))
    chosen = np.zeros(0, int)
    if points is not None:
        rows, columns = np.clip([points.imag, points.real], 0, np.array(drawn.shape)[:, None] - 1).astype(int)
        chosen = np.setdiff1d(pieces[rows, columns], [0])
    return np.asarray(drawn & np.isin(pieces, chosen if len(chosen) else np.bincount(pieces[drawn]).argmax()))


def _around(points: Shapes) -> Box:
    reach = 0.15 * max(np.ptp(points.real), np.ptp(points.imag))
    return points.real.min() - reach, points.imag.min() - reach, points.real.max() + reach, points.imag.max() + reach


@dataclass(frozen=True)
class Cutout:
    colours: Pixels  # (height, width, 3), on white
    mask: Flags
    origin: complex  # Its top left corner in the picture.
    scale: float
    box: Box  # The figure's bounds in the picture.

    @classmethod
    def of(cls, pixels: Pixels, box: Box | None = None, points: Shapes | None = None) -> "Cutout":
        """The figure in RGBA `pixels` that is inside the user's `box`, or under known `points`."""
        height, width = pixels.shape[:2]
        left, top, right, bottom = np.clip(box or (0, 0, width, height), 0, [width, height] * 2).astype(int)
        if min(right - left, bottom - top) < 8:
            raise PoseError("The crop holds too little of the picture.")
        crop, origin = pixels[top:bottom, left:right], complex(left, top)
        rough = min(_ROUGH_SIDE / max(crop.shape), 1)
        colours, alpha = resized(on_white(covered(crop)), rough), resized(crop[..., 3], rough)
        drawn = _drawn(colours, alpha)
        if drawn is None and box is None and points is not None:
            return cls.of(pixels, _around(points), points)
        if drawn is not None and drawn.sum() < 16:
            raise PoseError("Nothing is drawn there.")
        inside = None if points is None else (points - origin) * rough
        mask = np.ones(alpha.shape, bool) if drawn is None else _figure_among(drawn, inside)

        x, y, across, down = cv2.boundingRect(mask.astype(np.uint8))
        scale = min(SIDE / np.sqrt(mask.sum()), _LONGEST / max(across, down))
        both = np.dstack([np.where(mask[..., None], colours, 255), 255 * mask]).astype(np.uint8)
        both = resized(both[y : y + down, x : x + across], scale)
        both = np.asarray(
            cv2.copyMakeBorder(both, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT, value=(255, 255, 255, 0)),
            np.uint8,
        )
        corner = origin + complex(x, y) / rough
        bounds = (corner.real, corner.imag, corner.real + across / rough, corner.imag + down / rough)
        scale *= rough
        return cls(both[..., :3].copy(), both[..., 3] > 100, corner - MARGIN * (1 + 1j) / scale, float(scale), bounds)

    def from_picture(self, points: Shapes) -> Shapes:
        return (points - self.origin) * self.scale

    def to_picture(self, points: Shapes) -> Shapes:
        return points / self.scale + self.origin
