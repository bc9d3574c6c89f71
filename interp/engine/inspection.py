"""Pictures and figures that show what a step found."""

import cv2
import numpy as np

from interp.engine.arrays import Floats, Mask, Pixels
from interp.engine.drawing import Drawing
from interp.engine.mesh import Mesh


def foreground_picture(drawing: Drawing) -> Pixels:
    """A tint over the figure, at the study's size."""
    return np.array([(0, 0, 0, 0), (40, 130, 255, 120)], np.uint8).take(drawing.figure, 0)


def segments_picture(drawing: Drawing) -> Pixels:
    """Each colour segment in a false colour. Steps of the golden angle keep neighbours apart in hue."""
    numbers = np.arange(drawing.segments.max() + 1)
    hsv = np.column_stack([numbers * 68.75 % 180, 110 + numbers % 3 * 45, 250 - numbers % 2 * 35]).astype(np.uint8)
    palette = cv2.cvtColor(cv2.cvtColor(hsv[None], cv2.COLOR_HSV2RGB), cv2.COLOR_RGB2RGBA)[0]
    palette[:, 3] = np.where(numbers, 215, 0)
    return np.asarray(palette.take(drawing.segments, 0))


def outlines(drawing: Drawing, mask: Mask) -> list[Floats]:
    """The borders of a mask of the study, holes included, as closed runs of picture points."""
    borders = cv2.findContours(np.asarray(mask, np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    return [
        drawing.to_picture(cv2.approxPolyDP(border, 0.8, closed=True)[:, 0] + 0.5)
        for border in borders
        if len(border) > 8
    ]


def distortion(mesh: Mesh, vertices: Floats) -> Floats:
    """(F,) how far each triangle is stretched or squashed, in doublings, up to 2. A folded one gives 3."""
    turn, shear = map(np.abs, mesh.strain(vertices))
    longest, shortest = np.log2(np.clip([turn + shear, turn - shear], 0.25, 4))
    return np.where(shear > turn, 3, np.maximum(np.abs(longest), np.abs(shortest)))
