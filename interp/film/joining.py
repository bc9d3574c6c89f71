"""Make one frame of two keys that FILM has carried to the same time, as its own picture says.

`own` is the key that the mesh would draw and `other` the other one, both straight RGBA of the view's window.
"""

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, on_white, uncovered
from interp.engine.arrays import Floats, Pixels
from interp.engine.masks import blobs_of
from interp.film.view import View, apart, blurred, contrast, differing, eased, lone_ink

DISAGREEMENT = 0.08
RIM = np.ones((7, 7), np.uint8)
CLEARLY = 0.5  # The other key takes a place if it is this much as far from FILM's picture, or less.
LONE_INK = 0.05  # how much unmatched ink nearby keeps a pixel of a scene to its own key
LARGEST_PATCH = 0.05  # as a share of the view


def _seen(view: View, part: Pixels) -> Pixels:
    return on_white(view.shrunk(covered(part)))


def patched(own: Pixels, other: Pixels, view: View, guess: Pixels, freedom: Floats, *, exact: bool) -> Pixels:
    """For flat colour. Each patch in which the keys disagree comes whole from one of them, so nothing can ghost.

    They agree all round a patch, so no line breaks at its edge. With `exact`, they must agree there to the pixel.
    """
    ours, theirs, wanted = (blurred(picture, 0.8) for picture in (_seen(view, own), _seen(view, other), guess))
    core = apart(ours, theirs) > DISAGREEMENT
    patches, areas = blobs_of(cv2.dilate(core.view(np.uint8), RIM))

    def total(values: Floats) -> Floats:
        return np.bincount(patches[core], values[core], len(areas))

    taken = total(apart(theirs, wanted)) < CLEARLY * total(apart(ours, wanted))
    # A network in doubt leaves lines out, so a patch is never taken for having fewer.
    taken &= total(contrast(theirs)) > 0.9 * total(contrast(ours))
    taken &= (total(freedom < 0.5) == 0) & (total(core) < LARGEST_PATCH * core.size)
    if exact and taken.any():
        rim = (cv2.erode((patches > 0).view(np.uint8), RIM[:3, :3]) == 0) & (patches > 0)
        taken[patches[rim & (view.shrunk(differing(own, other, 0)) > 0)]] = False
    if not taken.any():
        return own
    chosen = view.enlarged(taken[patches].astype(np.float32)) > 0.5
    return cv2.copyTo(other, chosen.view(np.uint8), own)


def blended(own: Pixels, other: Pixels, view: View, guess: Pixels) -> Pixels:
    """For painted scenes. The other key shows wherever FILM's picture is clearly its, as on uncovered ground."""
    ours, theirs = _seen(view, own), _seen(view, other)
    our_miss, their_miss = (blurred(apart(picture, guess), 3) for picture in (ours, theirs))
    # A line that only one key has would be left in pieces.
    safe = 1 - eased(blurred(cv2.dilate(lone_ink(ours, theirs), RIM[:5, :5]), 4) / LONE_INK)
    weight = view.enlarged(safe * eased(4 * (CLEARLY - their_miss / (our_miss + 0.001)) + 0.5))
    mixed = cv2.blendLinear(covered(own), covered(other), 1 - weight, weight)
    return cv2.copyTo(uncovered(mixed), (weight > 0.01).view(np.uint8), own)
