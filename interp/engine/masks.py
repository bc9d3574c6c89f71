"""Small tools for masks."""

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask


def disc(radius: int) -> Mask:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return np.asarray(x * x + y * y <= radius * (radius + 0.9), np.uint8)


def grown(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask, disc(radius))


def shrunk(mask: Mask, radius: int) -> Mask:
    return cv2.erode(mask, disc(radius))


def blobs_of(mask: Mask, connectivity: int = 8) -> tuple[Indices, Indices]:
    """Each pixel's connected blob, numbered from 1, and the blobs' areas, with 0 for what is outside the mask."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(np.asarray(mask, np.uint8), connectivity=connectivity)
    return labels, np.r_[0, stats[1:, cv2.CC_STAT_AREA]]


def hull_of(mask: Mask) -> Mask:
    """The convex hull of a mask that is not empty."""
    points = cv2.findNonZero(np.asarray(mask, np.uint8))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), cv2.convexHull(points), 1)


def nearest_of(mask: Mask) -> tuple[Floats, Indices]:
    """Each pixel's distance to a mask that is not empty, and the flat index of the nearest pixel in it."""
    away, labels = cv2.distanceTransformWithLabels(
        (mask == 0).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return away, np.flatnonzero(mask).take(np.asarray(labels, np.int32) - 1)
