"""Put back the background that one mesh over a whole scene drags along with the figures."""

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, on_white
from interp.engine.arrays import Pixels
from interp.engine.masks import grown
from interp.film.carrying import pulled
from interp.film.view import View, differing

STUDIED = 480  # pixels on the long side
SMALLEST = 32  # OpenCV's flow needs this many on the short one
DRAG = 8  # the furthest that background is taken to have been dragged
CLEARANCE = 4  # around what really moves


def hold_still(frame: Pixels, first: Pixels, last: Pixels) -> None:
    """Where the keys are alike, give `frame` their pixels, unless something is passing there between the two."""
    height, width = frame.shape[:2]
    scale = min(1, STUDIED / max(height, width))
    view = View(np.s_[0:height, 0:width], (round(width * scale), round(height * scale)))
    if min(view.size) < SMALLEST:
        return
    ours, key = view.of(frame), view.of(first)
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (ours, key)]
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    drag = finder.calc(greys[0], greys[1], np.zeros((*ours.shape[:2], 2), np.float32)).clip(-DRAG, DRAG)
    square = np.ones((3, 3), np.uint8)
    low, high = (pulled(bound(key, square), drag) for bound in (cv2.erode, cv2.dilate))
    passing = differing(ours, cv2.min(cv2.max(ours, low), high))
    changed = view.shrunk(differing(on_white(covered(first)), on_white(covered(last))))
    busy = view.enlarged(grown(np.maximum(passing, changed), CLEARANCE))
    cv2.copyTo(first, (busy == 0).view(np.uint8), frame)
