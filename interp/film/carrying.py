"""Carry a key along FILM's flow, at its full size and in its own colours."""

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, uncovered
from interp.engine.arrays import Floats, Pixels, packed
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
    places[..., 0] += np.arange(width, dtype=np.float32)
    places[..., 1] += np.arange(height, dtype=np.float32)[:, None]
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
    loose = np.asarray(free, np.float32)[..., None]
    weight = np.minimum(lines * 5, 1)[..., None] * loose**2 + np.float32(0.01)
    both = np.concatenate(flows, 2)
    both = trust[..., None] * _spread(both, weight, FINE) + (1 - trust[..., None]) * GUESSED * _spread(
        both, weight, BROAD
    )
    return np.stack([_eased_out(flow, weight) * loose for flow in np.split(both, 2, 2)])


def _spread(values: Floats, weight: Floats, sigma: float) -> Floats:
    """(h, w, C) means of the values around each pixel, by (h, w, 1) weights. Broad ones are taken on a coarser grid."""
    height, width = values.shape[:2]
    step = max(1, int(sigma / 3))
    coarse = -(-width // step), -(-height // step)
    sums, weights = (
        np.atleast_3d(blurred(cv2.resize(x, coarse, interpolation=cv2.INTER_AREA), sigma / step))
        for x in (values * weight, weight)
    )
    return np.atleast_3d(cv2.resize(sums / weights, (width, height)))


def _eased_out(flow: Floats, weight: Floats) -> Floats:
    """Where FILM has followed only part of a large move, a face would stretch. Spread the move until it does not."""
    for sigma in EASING:
        across, down = (cv2.Sobel(flow, -1, dx, 1 - dx, scale=1 / 8, borderType=cv2.BORDER_REPLICATE) for dx in (1, 0))
        squared = across[..., :1] ** 2 + down[..., 1:] ** 2 + (across[..., 1:] + down[..., :1]) ** 2 / 2
        strained = eased(np.sqrt(_spread(squared, weight, AROUND)[..., 0]) / STRAIN - 1)
        if not strained.any():
            break
        # Out to where the broader flow takes over gently, or the join would be a new strain.
        share = np.minimum(1, 3 * _spread(strained[..., None], np.ones_like(weight), sigma))
        flow = flow + share * (_spread(flow, weight, sigma) - flow)
    return flow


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
