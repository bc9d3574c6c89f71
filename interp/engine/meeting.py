"""Make the two directions agree where the in-betweens change from one key's drawing to the other's."""

from collections.abc import Sequence

import numpy as np

from interp.engine.arrays import Floats, both_keys
from interp.engine.likeness import attract
from interp.engine.match import Match

SIGMAS = (9.0, 6.5, 4.5, 3.2, 2.4)  # study pixels
SPREAD = 12.0


def meet(matches: Sequence[Match], poses: list[Floats], t: float) -> tuple[Floats, Floats]:
    """How far to shift each key's vertices, posed at time `t`, so that the two drawings' lines fall together.

    The key that is further from its own time gives way more.
    """
    sheets = [match.sheet for match in matches]

    def closer(shifts: tuple[Floats, Floats], sigma: float) -> tuple[Floats, Floats]:
        contours = [sheet.posed(pose + shift) for sheet, pose, shift in zip(sheets, poses, shifts, strict=True)]

        def shifted(side: int) -> Floats:
            sheet, match, mine = sheets[side], matches[side], contours[side]
            pull = attract(mine, contours[1 - side], sigma)
            wanted = sheet.spots.on(shifts[side]) + (1 - t if side else t) * (pull.goal - mine.points)
            return np.asarray(
                sheet.diffuse(wanted, pull.mass * match.shown, SPREAD, match.still) * ~match.still[:, None]
            )

        return both_keys(shifted)

    shifts = np.zeros_like(poses[0]), np.zeros_like(poses[1])
    unit = np.interp(t, (0, 1), [sheet.drawing.unit for sheet in sheets])
    for sigma in SIGMAS:
        shifts = closer(shifts, sigma * unit)
    return shifts
