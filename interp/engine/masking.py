"""Areas of the keys that are not drawing, such as peg holes and notes."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Mask, Pixels
from interp.engine.paper import Paper
from interp.engine.regions import Shape
from interp.engine.rulings import Ruling

WHOLE = (slice(None), slice(None))


class Masking(StrEnum):
    BARE = "bare"  # left off the in-betweens
    STILL = "still"  # kept on them, where it is
    ONLY = "only"  # everything else is left off


class Masked(NamedTuple):
    outline: Shape
    side: int | None  # None is both keys
    kind: Masking


def take_out(keys: Sequence[Pixels], papers: Sequence[Paper | None], masks: Sequence[Masked]) -> list[Ruling]:
    """Make the keys bare under the masks, in place, and return what is held still, which then belongs to the paper.

    A full scene has no bare paper, so there the other key's picture is put in and nothing moves.
    """
    held = []
    for side in (1, 0):
        own = [mask for mask in masks if mask.side in (side, None)]
        bare, still, only = (_area(keys[side], [m for m in own if m.kind == kind]) for kind in Masking)
        where = bare | still | (~only if only.any() else False)
        if still.any() and None not in papers:
            held.append(Ruling(WHOLE, keys[side].copy(), still, (still, still)))
        if None in papers:
            keys[side][where] = keys[1 - side][where]
        elif paper := papers[side]:
            paper.erase(keys[side], WHOLE, where)
    return held


def _area(key: Pixels, masks: Sequence[Masked]) -> Mask:
    area = np.zeros(key.shape[:2], np.uint8)
    for mask in masks:
        cv2.fillPoly(area, [np.round(mask.outline).astype(np.int32)], 1)
    return area.view(bool)
