"""The face, in the head's coordinates: the origin is the middle of the skull and the chin is 100 below it."""

import numpy as np

from .curves import Frame, Points, ellipse, mix, path
from .look import Look
from .skeleton import Pose
from .sketch import DETAIL, Sketch

_FACE = path(
    "M -80 -60 L -76 24 C -72 60 -40 86 10 97 Q 20 100 28 95 C 52 82 76 68 82 44 C 84 32 80 22 81 8"
    "C 85 -15 86 -40 78 -62 C 50 -105 -50 -105 -80 -60"
)
_EAR = path("M -70 22 C -78 4 -97 6 -96 26 C -95 42 -82 56 -66 54")

# An eye's outer corner is on its left. Lids run from the outer corner to the inner one.
_LID_OPEN = path("M -26 -3 C -22 -17 -10 -23 2 -23 C 11 -23 18 -19 23 -11")
_LID_SHUT = path("M -26 7 C -18 13 -10 15 0 15 C 8 15 15 13 22 8")
_LID_LAUGHING = path("M -26 12 C -20 1 -10 -4 0 -4 C 9 -4 16 1 21 10")
_LOWER_LID = path("M -26 -3 C -25 12 -18 24 -2 24 C 18 24 23 20 23 -11")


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
            (np.vstack([lid - (0, 5), lid[::-1] + (0, 10)]), look.eye_white.shade),
            (ellipse(0, 1, 18, 24.5) + gaze, look.iris.shade),
            (path("M -16 3 Q 0 -6 16 3 C 15 29 -15 29 -16 3") + gaze, look.iris.lit),
            (path("M -11 16 Q 0 7 11 16 Q 0 28 -11 16") + gaze, look.iris_glow),
            (ellipse(0, 0, 7.5, 11.5) + gaze, look.iris.shade),
        )
        # The iris and pupil are inked too, where the lids uncover them, so that line art still has a gaze.
        for radii in ((18, 24.5), (6, 10)):
            ring = ellipse(0, 1, *radii) + gaze
            _between_lids(pen, ring, lid[::side], lower[::side])
        for glint in (ellipse(8, -9, 6.5, 7), ellipse(-9, 11, 3, 3)):
            if glint[:, 1].min() > lid[:, 1].min():
                pen.fill(glint + gaze, look.eye_white.lit)
        pen.line(lower[5:15], 2.4)
        pen.line(lower[:6], 3.0)
        pen.line(lid[9:19] + (0, -10), 1.6)
    weight = np.interp(np.arange(21), (0, 3, 10, 16, 20), (3.5, 7.5, 7, 4.5, 1)) * (0.65 + 0.35 * openness)
    pen.stroke(lid - (0, 1), weight)
    for root, flick in ((2, (-10, -1)), (5, (-9, -6))):
        pen.stroke(np.array([lid[root], lid[root] + flip * flick]), np.array([6.0, 0.3]))


def _between_lids(pen: Sketch, curve: Points, upper: Points, lower: Points) -> None:
    x, y = curve.T
    seen = np.flatnonzero((y > np.interp(x, *upper.T)) & (y < np.interp(x, *lower.T)))
    for run in np.split(seen, np.flatnonzero(np.diff(seen) > 1) + 1):
        if len(run) > 1:
            pen.contour(curve[run], 1.6)


def _mouth(pen: Sketch, openness: float, look: Look) -> None:
    smile = path("M -13 -2 C -7 5 5 6 12 -2")
    if openness < 0.08:
        pen.line(smile, 2.8)
        return
    upper = mix(smile, path("M -15 -5 C -7 -2 6 -2 13 -6"), openness**0.5)
    lower = mix(smile, path("M -15 -5 C -14 21 11 22 13 -6"), openness)
    tongue = ellipse(-2, lower[5, 1], 13, 11 * openness)
    pen.form(np.vstack([upper, lower[-2::-1]]), look.mouth.shade, (tongue, look.mouth.lit), width=DETAIL)


def draw_face(pen: Sketch, pose: Pose, look: Look, hair_shadow: Points) -> None:
    pen.form(
        _FACE,
        look.skin.lit,
        (ellipse(-38, 57, 17, 8), look.blush),
        (ellipse(66, 54, 12, 7), look.blush),
        (hair_shadow, look.skin.shade),
        (path("M 30 45 L 24 55 L 30 57"), look.skin.shade),
    )
    pen.fill(_EAR, look.skin.lit, (ellipse(-78, 31, 9, 14), look.skin.shade))
    pen.contour(_EAR)
    pen.line(path("M -77 26 C -84 14 -93 24 -82 40"))
    _eye(pen.on(Frame(-24, 25)), pose, look, 1)
    _eye(pen.on(lambda points: points * (0.72, 0.96) + (56, 23)), pose, look, -1)
    pen.line(path("M 30 48 Q 34 54 29 56"))
    _mouth(pen.on(Frame(19, 72)), pose.mouth, look)


def draw_brows(pen: Sketch) -> None:
    """Drawn after the fringe, because anime brows show through hair."""
    pen.line(path("M -48 -15 Q -27 -29 -4 -21"), 2.8)
    pen.line(path("M 42 -22 Q 58 -29 73 -17"), 2.6)
