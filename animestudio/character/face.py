"""The face, in the head's coordinates: the origin is the middle of the skull and the chin is 100 below it."""

import numpy as np

from .curves import Frame, Points, ellipse, mix, part, path, progress
from .look import Look
from .skeleton import Pose
from .sketch import DETAIL, Sketch

_FACE = path(
    "M -80 -60 L -76 24 C -72 62 -38 86 12 97 Q 20 99 27 95 C 50 83 76 70 82 46 C 84 34 80 22 81 8"
    "C 85 -15 86 -40 78 -62 C 50 -105 -50 -105 -80 -60"
)
_EAR = path("M -70 22 C -78 4 -97 6 -96 26 C -95 42 -82 56 -66 54")

# An eye's outer corner is on its left. Lids run from the outer corner to the inner one.
_LID_OPEN = path("M -28 -1 C -22 -14 -10 -20 2 -20 C 11 -20 18 -17 23 -10")
_LID_SHUT = path("M -26 7 C -18 13 -10 15 0 15 C 8 15 15 13 22 8")
_LID_LAUGHING = path("M -26 12 C -20 1 -10 -4 0 -4 C 9 -4 16 1 21 10")
_LOWER_LID = path("M -28 -1 C -26 12 -18 23 -2 23 C 20 23 24 20 23 -10")
_IRIS, _PUPIL = (18.5, 24.0), (7.0, 10.5)


def _eye(pen: Sketch, pose: Pose, look: Look, side: int) -> None:
    """`side` is -1 for the far eye, which is mirrored but keeps its gaze and its highlights' direction."""
    openness = min(max(pose.eyes, 0.0), 1.0)
    shut = mix(_LID_SHUT, _LID_LAUGHING, pose.joy)
    flip = np.array([side, 1.0])
    lid = mix(shut, _LID_OPEN, openness) * flip
    if openness > 0.1:
        lower = mix(shut, _LOWER_LID, openness**0.5) * flip
        gaze = np.array([1.5 if side > 0 else -3.0, 0.0])
        pen.fill(
            np.vstack([lid, lower[::-1]]),
            look.eye_white.lit,
            (np.vstack([lid - (0, 5), np.add(lid[::-1], (0, 10))]), look.eye_white.shade),
            (ellipse(0, 1, *_IRIS) + gaze, look.iris.shade),
            (path("M -16 3 Q 0 -6 16 3 C 15 29 -15 29 -16 3") + gaze, look.iris.lit),
            (path("M -11 16 Q 0 7 11 16 Q 0 28 -11 16") + gaze, look.iris_glow),
            (ellipse(0, 1, *_PUPIL) + gaze, look.pupil),
        )
        # The iris and pupil are inked too, where the lids uncover them, so that line art still has a gaze.
        for radii in (_IRIS, _PUPIL):
            _between_lids(pen, ellipse(0, 1, *radii) + gaze, lid[::side], lower[::side])
        for glint in (ellipse(8, -7, 6.5, 6.5), ellipse(-10, 11, 2.8, 2.8)):
            if lid[:, 1].min() < glint[:, 1].min() and glint[:, 1].max() < lower[:, 1].max():
                pen.fill(glint + gaze, look.eye_white.lit)
        # A hairline all the way round keeps the white a closed region for a paint bucket.
        pen.stroke(lower, np.interp(progress(lower), (0, 0.2, 0.3, 0.45, 0.7, 1), (4.5, 0.5, 0.8, 2.4, 0.5, 0.3)))
        pen.line(part(lid, 0.5, 0.95) - (0, 9), 1.3)
    weight = np.interp(progress(lid), (0, 0.15, 0.5, 0.8, 1), (4, 8.5, 7.5, 4.5, 1)) * (0.68 + 0.32 * openness)
    pen.stroke(lid - (0, 1), weight)
    for place, flick in ((0.04, (-8, -1)), (0.2, (-10, -5))):
        root = part(lid, place, 1)[0] - (0, 1)
        pen.stroke(np.array([root, root + flip * flick]), np.array([5.5, 0.3]))


def _between_lids(pen: Sketch, curve: Points, upper: Points, lower: Points) -> None:
    x, y = curve.T
    seen = np.flatnonzero((y > np.interp(x, *upper.T)) & (y < np.interp(x, *lower.T)))
    for run in np.split(seen, np.flatnonzero(np.diff(seen) > 1) + 1):
        if len(run) > 1:
            pen.contour(curve[run], 1.3)


def _mouth(pen: Sketch, openness: float, look: Look) -> None:
    smile = path("M -14 -2 C -7 5 5 6 12 -3")
    if openness < 0.08:
        pen.line(smile, 2.8)
        return
    upper = mix(smile, path("M -15 -5 C -7 -2 6 -2 13 -6"), openness**0.5)
    lower = mix(smile, path("M -15 -5 C -14 21 11 22 13 -6"), openness)
    tongue = ellipse(-2, lower[:, 1].max(), 13, 11 * openness)
    pen.form(np.vstack([upper, lower[-2::-1]]), look.mouth.shade, (tongue, look.mouth.lit), width=DETAIL)


def draw_face(pen: Sketch, pose: Pose, look: Look, hair_shadow: Points) -> None:
    pen.form(
        _FACE,
        look.skin.lit,
        (ellipse(-38, 57, 17, 8), look.blush),
        (ellipse(66, 54, 12, 7), look.blush),
        (hair_shadow, look.skin.shade),
        (path("M 31 47 L 26 54 L 30 57"), look.skin.shade),
    )
    pen.fill(_EAR, look.skin.lit, (ellipse(-78, 31, 9, 14), look.skin.shade))
    pen.contour(_EAR)
    pen.line(path("M -77 26 C -84 14 -93 24 -82 40"))
    _eye(pen.on(Frame(-24, 25)), pose, look, 1)
    _eye(pen.on(lambda points: points * (0.72, 0.96) + (56, 23)), pose, look, -1)
    for x, y in ((-45, 57), (-38, 58), (-31, 58), (62, 55), (68, 54)):
        pen.fill(ellipse(0, 0, 0.9, 4.5) @ np.array([[1, 0], [-0.4, 1]]) + (x, y), look.mouth.lit)
    pen.line(path("M 31 49 Q 34 54 30 56"))
    _mouth(pen.on(Frame(19, 72)), pose.mouth, look)


def draw_brows(pen: Sketch) -> None:
    """Drawn after the fringe, because anime brows show through hair."""
    pen.line(path("M -48 -15 Q -28 -28 -6 -22"), 2.2)
    pen.line(path("M 43 -23 Q 58 -28 73 -17"), 2.1)
