"""The skeleton picture that ControlNet's OpenPose models were trained on."""

import colorsys
from collections.abc import Iterable

import cv2
import numpy as np

from posematch.engine.cutout import Pixels
from posematch.engine.skeletons import Floats

# OpenPose's 18 points and their limbs, in the order that gives each its colour: once round the hues, in steps of 20°.
_LIMBS = ((1, 2), (1, 5), (2, 3), (3, 4), (5, 6), (6, 7), (1, 8), (8, 9), (9, 10), (1, 11), (11, 12), (12, 13))
_HEAD = ((1, 0), (0, 14), (14, 16), (0, 15), (15, 17))
COLOURS = [tuple(round(255 * part) for part in colorsys.hsv_to_rgb(step / 18, 1, 1)) for step in range(18)]


def skeleton_picture(poses: Iterable[Floats], size: tuple[int, int]) -> Pixels:
    """RGBA of (width, height), from poses in the 18-point layout."""
    canvas = np.zeros((size[1], size[0], 3), np.uint8)
    radius = max(round(4 * min(size) / 512), 2)  # 4 px once ControlNet has scaled the picture to 512
    for pose in poses:
        for (a, b), colour in zip(_LIMBS + _HEAD, COLOURS, strict=False):
            if pose[a, 2] and pose[b, 2]:
                (x, y), (across, down) = (pose[a, :2] + pose[b, :2]) / 2, pose[b, :2] - pose[a, :2]
                axes, angle = (int(np.hypot(across, down) / 2), radius), round(np.degrees(np.arctan2(down, across)))
                outline = np.array(cv2.ellipse2Poly((int(x), int(y)), axes, angle, 0, 360, 1), np.int32)
                cv2.fillConvexPoly(canvas, outline, [int(0.6 * part) for part in colour])
        for (x, y, flag), colour in zip(pose, COLOURS, strict=True):
            if flag:
                cv2.circle(canvas, (int(x), int(y)), radius, colour, -1)
    return np.dstack([canvas, np.full(canvas.shape[:2], 255, np.uint8)])
