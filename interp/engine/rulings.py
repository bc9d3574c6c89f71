"""Ruled lines that both keys share: a camera frame, a ground line, a guide. They belong to the paper."""

from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Mask, Pixels
from interp.engine.paper import TOLERANCE, Paper

SHORTEST = 0.35  # as a share of all that is drawn
ALIKE = 40  # levels of 255


class Ruling(NamedTuple):
    window: tuple[slice, slice]
    pixels: Pixels  # the whole line, also where a figure stands in front of it
    known: Mask  # where `pixels` holds it
    showing: tuple[Mask, Mask]  # where each key has the line and nothing else


def find_rulings(keys: tuple[Pixels, Pixels], papers: tuple[Paper, Paper], changed: Mask) -> list[Ruling]:
    strengths = [paper.strength(key) for key, paper in zip(keys, papers, strict=True)]
    marks = [strength > paper.noise + TOLERANCE for strength, paper in zip(strengths, papers, strict=True)]
    shared = marks[0] & marks[1] & (changed == 0)
    if not (changed.any() and shared.any()):
        return []
    extent = max(cv2.boundingRect((marks[0] | marks[1]).view(np.uint8))[2:])
    turned = [[each.swapaxes(0, 1) for each in both] for both in (keys, strengths, marks)]
    upright = _along_rows(turned[0], turned[1], turned[2], shared.T, extent)
    return _along_rows(list(keys), strengths, marks, shared, extent) + [
        Ruling(window[::-1], pixels.swapaxes(0, 1), known.T, (showing[0].T, showing[1].T))
        for window, pixels, known, showing in upright
    ]


def _along_rows(
    keys: list[Pixels], strengths: list[Mask], marks: list[Mask], shared: Mask, extent: int
) -> list[Ruling]:
    clearance, shortest = max(6, extent // 150), max(SHORTEST * extent, 40)

    def beside(mask: Mask, row: int) -> Mask:
        return np.asarray(mask[row]) if 0 <= row < len(mask) else np.zeros(mask.shape[1], bool)

    def thin(mask: Mask, row: int) -> Mask:
        return np.asarray(mask[row] & ~beside(mask, row - clearance) & ~beside(mask, row + clearance))

    rulings, counts = [], np.count_nonzero(shared, axis=1)
    # A dashed line is half gaps.
    lines = {
        row: shared[row] & (thin(marks[0], row) | thin(marks[1], row))
        for row in np.flatnonzero(counts > shortest / 2).tolist()
    }
    rows = np.array([row for row, line in lines.items() if line.sum() > shortest / 2], int)
    for band in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else []:
        centre = band[len(band) // 2]
        along = np.flatnonzero(lines[centre])
        left, right = along[0], along[-1] + 1
        # The edge of a box that slides along itself is shared too, but its ends are not.
        differs = thin(marks[0], centre) ^ thin(marks[1], centre)
        slides = (differs & (marks[0][centre] ^ marks[1][centre]))[max(left - 2 * clearance, 0) : right + 2 * clearance]
        steps = np.diff(along)
        if steps[steps <= 2 * clearance].sum() < shortest or slides.sum() > clearance / 2:
            continue
        ends = np.flatnonzero(~shared[centre])
        left, right = ends[ends < left].max(initial=-1) + 1, ends[ends >= right].min(initial=shared.shape[1])
        top, bottom = max(band[0] - 1, 0), band[-1] + 2
        window = (slice(top, bottom), slice(left, right))
        profile = np.percentile(keys[0][top:bottom, along], 50, axis=1, method="lower", keepdims=True).astype(np.uint8)
        unlike = [np.abs(key[window].astype(int) - profile).max(2) for key in keys]
        # Where a figure crosses, those pixels are the figure's too.
        crossed = [(beside(each, top - 1) & beside(each, bottom))[left:right] for each in marks]
        doubt = [np.minimum(unlike[k], strengths[k][window]) + 255 * crossed[k] for k in (0, 1)]
        free = [each <= ALIKE for each in doubt]
        clearest = np.where((doubt[0] <= doubt[1])[..., None], keys[0][window], keys[1][window])
        whole = np.where((free[0] | free[1])[..., None], clearest, profile)
        inked = marks[0][top:bottom, along].mean(1, keepdims=True) > 0.5
        known = free[0] | free[1] | (inked & (keys[0][window][..., 3] == 255))
        rulings.append(Ruling(window, whole, known, (free[0], free[1])))
    return rulings
