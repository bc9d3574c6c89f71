"""Take the corner out of the motion at a key, where one span hands over to the next."""

import numpy as np

from interp.engine.arrays import Floats
from interp.engine.puppet import Puppet

STEP = 0.02
SPREAD = 25.0  # study pixels


def handover(puppets: tuple[Puppet, Puppet], neighbour: Puppet, pace: float) -> tuple[Floats, Floats]:
    """The velocity that each key's vertices must gain, at the key that `neighbour` shares, to meet it half way.

    `neighbour` is that key in the other span, and `pace` is this span's length in drawings over that span's.
    """
    own, other = puppets[1 - neighbour.side], puppets[neighbour.side]
    theirs = neighbour.sheet.locate(own.sheet.contours.points).on(_velocity(neighbour))
    gain = _over_mesh(own, (pace * theirs - own.sheet.spots.on(_velocity(own))) / 2)
    carried = _over_mesh(other, own.sheet.locate(other.sheet.spots.on(other.match.vertices)).on(gain))
    return (gain, carried) if own.side == 0 else (carried, gain)


def swerve(end: int, t: float) -> float:
    """How far a velocity gained at one key has carried the drawing by time `t`: a cubic Hermite basis."""
    t = min(max(t, 0.0), 1.0)
    return t * t * (t - 1) if end else t * (1 - t) ** 2


def _velocity(puppet: Puppet) -> Floats:
    """(V, 2) at the puppet's own key, in pixels for the whole span."""
    start = puppet.side * (1 - STEP)
    return np.asarray((puppet.at(start + STEP) - puppet.at(start)) / STEP)


def _over_mesh(puppet: Puppet, values: Floats) -> Floats:
    # What is traced back in this span stays still, however it moved in the other.
    still = puppet.match.still
    return np.asarray(puppet.sheet.diffuse(values, np.ones(len(values)), SPREAD, still) * ~still[:, None])
