"""Carry a key along FILM's flow, at its full size and in its own colours."""

from collections.abc import Callable

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, uncovered
from interp.engine.arrays import Floats, Pixels, both_keys, packed
from interp.engine.ink import find_strokes
from interp.film.view import apart, blurred, contrast, differing, eased

FINE, BROAD = 2.0, 12.0  # view pixels over which the flow is smoothed where it is trusted, and where it is not
AROUND = 7.0  # view pixels over which trust is judged
TOLERATED = 0.5  # the disagreement, as a share of the lines' contrast, that leaves a third of the trust
STRAIN = 0.15  # the stretch or shear that a drawing takes without being seen to
EASING = (8.0, 16.0, 32.0)  # view pixels
GUESSED = 0.7  # how much of an untrusted flow is followed


def _places(flow: Floats, shape: tuple[int, ...]) -> Floats:
    """(H, W, 2) where each pixel of a picture reads, by a flow in the pixels of a smaller one."""
    height, width = shape[:2]
    scale = np.array([width / flow.shape[1], height / flow.shape[0]], np.float32)
    places: Floats = cv2.resize(flow * scale, (width, height))
    pairs = places.view(np.complex64)[..., 0]  # NumPy is far quicker over whole rows than over every other number.
    pairs += np.arange(width, dtype=np.complex64)
    pairs += 1j * np.arange(height, dtype=np.float32)[:, None]
    return places


def _read(picture: Pixels, places: Floats, method: int = cv2.INTER_LINEAR) -> Pixels:
    return cv2.remap(picture, places, None, method, borderMode=cv2.BORDER_REPLICATE)


def pulled(picture: Pixels, flow: Floats) -> Pixels:
    return _read(picture, _places(flow, picture.shape))


def steadied(keys: list[Pixels], flows: Floats, free: Floats | float = 1.0) -> Floats:
    """(2, h, w, 2) flows that cannot crumple a drawing: as fine as FILM's only where two RGB keys then agree.

    Where (h, w) `free` is 0 nothing moves, and what is there does not hold back its neighbours.
    """
    first, last = (pulled(key, flow) for key, flow in zip(keys, flows, strict=True))
    lines = np.maximum(contrast(first), contrast(last))
    miss = blurred(apart(blurred(first, 1), blurred(last, 1)), AROUND) / (blurred(lines, AROUND) + 0.004)
    trust = np.exp(-((miss / TOLERATED) ** 2))
    # Flow means nothing on bare paint, so there it is filled in from the lines nearby.
    weight = np.minimum(lines * 5, 1) * np.float32(free) ** 2 + np.float32(0.01)
    fine, broad, around, *easing = (_spreader(weight, sigma) for sigma in (FINE, BROAD, AROUND, *EASING))

    def steady(side: int) -> Floats:
        flow = [trust * fine(axis) + (1 - trust) * GUESSED * broad(axis) for axis in cv2.split(flows[side])]
        # Where FILM has followed only part of a large move, a face would stretch. Spread the move until it does not.
        for sigma, spread in zip(EASING, easing, strict=True):
            strained = eased(np.sqrt(around(_squared_strain(*flow))) / STRAIN - 1)
            if not strained.any():
                break
            # Out to where the broader flow takes over gently, or the join would be a new strain.
            share = np.minimum(1, 3 * cv2.resize(_coarsely_blurred(strained, sigma), weight.shape[::-1]))
            flow = [axis + share * (spread(axis) - axis) for axis in flow]
        return np.asarray(cv2.merge([axis * np.float32(free) for axis in flow]))

    return np.stack(both_keys(steady))


def _coarsely_blurred(values: Floats, sigma: float) -> Floats:
    """On a grid that is the coarser, the broader the blur."""
    step = max(1, int(sigma / 3))
    coarse = [-(-side // step) for side in values.shape[::-1]]
    return blurred(cv2.resize(values, coarse, interpolation=cv2.INTER_AREA), sigma / step)


def _spreader(weight: Floats, sigma: float) -> Callable[[Floats], Floats]:
    """Gives the means of (h, w) values around each pixel, by these weights."""
    total = _coarsely_blurred(weight, sigma)
    return lambda values: cv2.resize(_coarsely_blurred(values * weight, sigma) / total, weight.shape[::-1])


def _squared_strain(across: Floats, down: Floats) -> Floats:
    def slope(axis: Floats, dx: int) -> Floats:
        return cv2.Sobel(axis, -1, dx, 1 - dx, scale=1 / 8, borderType=cv2.BORDER_REPLICATE)

    return np.asarray(slope(across, 1) ** 2 + slope(down, 0) ** 2 + (slope(down, 1) + slope(across, 0)) ** 2 / 2)


def carried(key: Pixels, flow: Floats, *, two_valued: bool) -> Pixels:
    """Straight RGBA `key`, moved. Flat paint keeps its exact colour, and a two-valued key gains no colour at all."""
    places = _places(flow, key.shape)
    nearest = _read(key, places, cv2.INTER_NEAREST)
    if two_valued:
        _ink_again(nearest, key, places)
        return nearest
    # A cubic keeps a line crisp. Held within the neighbours' range, it draws no halo beside the ink.
    paint, square = covered(key), np.ones((3, 3), np.uint8)
    low, high = (_read(bound(paint, square), places, cv2.INTER_NEAREST) for bound in (cv2.erode, cv2.dilate))
    smooth = cv2.min(cv2.max(_read(paint, places, cv2.INTER_CUBIC), low), high)
    return cv2.copyTo(uncovered(smooth), differing(smooth, covered(nearest), 0), nearest)


def _ink_again(frame: Pixels, key: Pixels, places: Floats) -> None:
    """Draw each stroke's centre line where it went, since a thin line that is squashed loses pixels and leaks paint."""
    strokes = find_strokes(np.ascontiguousarray(key))
    limit = np.array(key.shape[1::-1]) - 1
    points = strokes.pixels.astype(np.float32)
    for _ in range(12):
        x, y = points.round().clip(0, limit).astype(int).T
        miss = strokes.pixels - (places[y, x] + points - np.column_stack([x, y]))
        points += 0.6 * miss
    links = strokes.links[(np.abs(miss).max(1, initial=0) < 1.5)[strokes.links].all(1)]
    ends, colours = points.round().astype(np.int32)[links], strokes.colours[links[:, 0]]
    for colour in np.unique(colours):
        cv2.polylines(packed(frame).view(np.int32), list(ends[colours == colour]), False, int(colour.view(np.int32)))
