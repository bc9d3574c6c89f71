"""A frame drawn by FILM, from the two keys as the mesh has bent them. Torch loads when the first one is drawn.

The network's own picture is small and soft, so it is not shown as it is. Its flow moves the full-size keys, and its
picture says which of them to show where.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, on_white
from interp.engine.arrays import Floats, Mask, Pixels, both_keys
from interp.engine.motion import DIRECT, Anchor, Course, Motion, Pose
from interp.film.carrying import carried, pulled, steadied
from interp.film.holding import hold_still
from interp.film.joining import blended, patched
from interp.film.methods import Method, method_for, style_of
from interp.film.view import FIGURE_PIXELS, MOST_PIXELS, View, contrast, differing, distance_to, eased, view_around
from interp.film.weights import BUNDLED

REACH = 18  # view pixels from a disagreement, beyond which nothing moves
FEATHER = 8  # view pixels over which motion fades, inside a painted area's edge and beside what is still
SLIDE = 3


class Poses(NamedTuple):
    first: Pose  # of the first key
    last: Pose  # of the last key, at the same time
    side: int  # the one that the mesh alone would draw


def poses_at(
    motion: Motion, t: float, anchors: Sequence[Anchor] = (), changeover: float | None = None, course: Course = DIRECT
) -> Poses:
    """Takes what `Motion.pose` takes."""
    first, last = (motion.pose(t, anchors, change, course) for change in (1, 0))
    return Poses(first, last, motion.pose(t, (), changeover, course).side)


class Seen(NamedTuple):
    """All but `view` are of the view's size."""

    view: View
    guess: Pixels  # FILM's own picture
    flows: Floats  # (2, h, w, 2) how far from each pixel to look in each bent key
    freedom: Floats  # from 1 down to 0, where the mesh's frame must stay as it is


def draw(motion: Motion, poses: Poses, model: Path = BUNDLED, area: Mask | None = None) -> Pixels:
    """The frame, (H, W, 4) straight RGBA. Outside an (H, W) `area`, and at or beyond a key, it is exactly the mesh's.

    Raises ModelError.
    """
    bent = both_keys(lambda side: motion.draw((poses.first, poses.last)[side]))
    seen = _look(motion, bent, poses, model, area)
    if seen is None:
        return bent[poses.side]
    window, style = seen.view.window, style_of(motion)
    moved = both_keys(lambda side: carried(bent[side][window], seen.flows[side], two_valued=style.two_valued))
    own, other = moved[poses.side], moved[1 - poses.side]
    if style.scene and not style.flat:
        part = blended(own, other, seen.view, seen.guess)
    else:
        part = patched(own, other, seen.view, seen.guess, seen.freedom, exact=style.two_valued)
    frame = bent[poses.side].copy()
    frame[window] = cv2.copyTo(part, (seen.view.enlarged(seen.freedom) > 0).view(np.uint8), frame[window].copy())
    # An anchor may mean to move what is the same in both keys.
    if style.scene and not style.two_valued and not len(poses.first.anchors):
        hold_still(frame, *(puppet.sheet.drawing.key for puppet in motion.puppets))
    return frame if area is None else cv2.copyTo(bent[poses.side], (area == 0).view(np.uint8), frame)


def draw_at(motion: Motion, t: float, method: Method = Method.AUTO, model: Path = BUNDLED) -> Pixels:
    """The frame by either method, for keys with no edits."""
    if method_for(motion, method) == Method.FILM:
        return draw(motion, poses_at(motion, t), model)
    return motion.draw(motion.pose(t))


def flow_picture(motion: Motion, poses: Poses, model: Path = BUNDLED) -> Pixels:
    """(H, W, 4), opaque: the motion that FILM adds, over the mesh's frame in pale grey.

    Hue is the direction (red right, yellow-green down, cyan left, violet up), and strength is the distance.
    """
    bent = both_keys(lambda side: motion.draw((poses.first, poses.last)[side]))
    grey = cv2.cvtColor(on_white(covered(bent[poses.side])), cv2.COLOR_RGB2GRAY)
    picture = cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=0.4, beta=153), cv2.COLOR_GRAY2RGB)
    if seen := _look(motion, bent, poses, model, None):
        across, down = cv2.split(seen.flows[1] - seen.flows[0])
        length, hue = cv2.cartToPolar(across, down, angleInDegrees=True)
        strength = np.minimum(length / max(2.0, float(np.percentile(length, 99))), 1)
        colours = cv2.cvtColor(cv2.merge([hue, strength, np.ones_like(hue)]), cv2.COLOR_HSV2RGB)
        tint = seen.view.enlarged(cv2.convertScaleAbs(colours, alpha=255))
        picture[seen.view.window] = cv2.multiply(picture[seen.view.window], tint, scale=1 / 255)
    return cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)


def _look(motion: Motion, bent: tuple[Pixels, Pixels], poses: Poses, model: Path, area: Mask | None) -> Seen | None:
    """None where there is nothing for FILM to do."""
    if not 0 < poses.first.t < 1:
        return None
    differs = differing(*both_keys(lambda side: covered(bent[side])))
    scene = style_of(motion).scene
    view = view_around(differs if area is None else differs & (area > 0), MOST_PIXELS if scene else FIGURE_PIXELS)
    if view is None:
        return None

    from interp.film.inference import guess, guess_flows

    keys = list(both_keys(lambda side: view.of(bent[side])))
    freedom, t = _freedom(motion, view, keys[0], differs, area), poses.first.t
    if scene:
        # The mesh leaves more undone in a scene, so a second pass starts where the first leaves the keys.
        flows = steadied(keys, guess_flows(model, keys[0], keys[1], t), freedom)
        picture, rest = guess(model, pulled(keys[0], flows[0]), pulled(keys[1], flows[1]), t)
        flows = rest + np.stack([pulled(flows[side], rest[side]) for side in (0, 1)])
    else:
        picture, flows = guess(model, keys[0], keys[1], t)
    return Seen(view, picture, steadied(keys, flows, freedom), freedom)


def _freedom(motion: Motion, view: View, bent: Pixels, differs: Mask, area: Mask | None) -> Floats:
    """`bent` is the view of a bent key, and `differs` marks where in the frame the other is unlike it."""
    away = distance_to(view.shrunk(differs[view.window]))
    first, last = both_keys(lambda side: view.of(motion.puppets[side].sheet.drawing.key))
    # Lines and texture that neither the animator nor the mesh has moved.
    moved = distance_to(differing(first, last) | differing(first, bent))
    still = (contrast(first) > 0.02) & (np.minimum(away, moved) > 2)
    # A figure slides over a scene's background, but its own lines are joined to each other.
    feather = SLIDE if style_of(motion).scene else FEATHER
    freedom = eased((REACH - away) / FEATHER) * eased((distance_to(still) - 1) / feather)
    if area is not None:
        freedom *= eased(distance_to(view.shrunk((area[view.window] == 0) * np.uint8(255))) / FEATHER)
    return np.asarray(freedom)
