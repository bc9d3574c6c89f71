"""Find what the animator traced back unchanged, so that it can be held exactly still."""

import cv2
import numpy as np

from animestudio.pictures.alpha import covered
from interp.engine.arrays import Mask, Pixels, as_complex
from interp.engine.sheet import BODY, Sheet

NOISE = 16  # levels of 255 that compression may change
EVIDENCE = 5.0


def changed_pixels(first: Pixels, last: Pixels) -> Mask:
    same = cv2.inRange(cv2.absdiff(covered(first), covered(last)), np.zeros(4), np.full(4, float(NOISE)))
    return cv2.bitwise_not(same, same)


def still_vertices(sheet: Sheet, other: Sheet) -> Mask:
    """(V,) the vertices of triangles whose contours are the same in both keys."""
    drawing, mesh, spots, normals = sheet.drawing, sheet.mesh, sheet.spots, sheet.contours.normals
    near = cv2.distanceTransform(1 - sheet.changed, cv2.DIST_L2, 3)
    lattice, parts = mesh.lattice(), sheet.parts[:, None]
    clearance = drawing.read(near, lattice)
    if len(sheet.pieces) + len(other.pieces) > 2:
        # What changes there is the part in front.
        for nudge in 3 * drawing.unit * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]):
            clearance[sheet.covers(lattice + nudge, parts) | other.covers(lattice + nudge, parts)] = np.inf
    clearance = clearance.min(1)
    count = len(mesh.triangles)
    drawn = np.bincount(spots.triangles, minlength=count)
    quiet = (clearance > 2) & ((drawn > 0) | (drawing.paper is None))
    island = mesh.islands[mesh.triangles[:, 0]]
    still = ~np.isin(mesh.islands, island[clearance <= 0])
    if not quiet.any():
        return still

    patch = np.full(count, count)
    patch[quiet] = mesh.patches(np.flatnonzero(quiet))
    # A straight line that slides along itself looks unchanged too. A still patch has lines in two directions.
    doubled = as_complex(normals) ** 2
    of_point = np.where(drawing.read(near, sheet.contours.points) > 2, patch[spots.triangles], count)
    total, real, imaginary = (np.bincount(of_point, part, count + 1) for part in (None, doubled.real, doubled.imag))
    crosswise = (total - np.hypot(real, imaginary)) / 2
    held = quiet & (crosswise[patch] > EVIDENCE)
    for piece in sheet.pieces:
        if clearance[piece.triangles].min() > 0:
            # A part with no change anywhere is still throughout, also where it has no lines or is covered.
            held[piece.triangles] = held[piece.triangles].any()
        elif piece.number != BODY:
            # A part was cut because it moves. Where it happens to overlap itself it is not at rest.
            held[piece.triangles] = False
    still[mesh.triangles[held]] = True
    return still
