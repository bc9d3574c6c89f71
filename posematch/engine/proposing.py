"""Landmarks for a new drawing of a character, from drawings of it that have them.

This is a pictorial structure (Felzenszwalb and Huttenlocher, 2005). Each reference's trunk and head are laid on the
drawing at every place and angle. From the best of those, each limb is grown bone by bone along its own colours, kept
off its twin. The shape model then moves the points that the picture says little about.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from posematch.engine.cutout import Box, Cutout, Pixels
from posematch.engine.mannequin import examples_of
from posematch.engine.patches import ANGLES, RINGS, TURNS, Field, Palette, Singles, sample, spectra
from posematch.engine.shape_model import complete
from posematch.engine.skeletons import (
    SKIPPED,
    VISIBLE,
    Flags,
    Floats,
    Indices,
    PoseError,
    Shapes,
    Skeleton,
    pose_of,
    shapes_of,
)

# Scores are in units of a patch's fit, from 0 to 1. Distances are pixels of a cutout.
_KIN, _PAPER, _OTHER = 0.4, 0.4, 0.15  # How much a template heeds the next bone, the background and other parts.
_TRUNK, _LIMB = 6.0, 0.3  # Their say in which reference is likest.
_TILT, _SWING, _STRETCH = 0.15, 0.1, 0.1  # The costs of a turned trunk, and of a bone's unusual angle and length.
_DRIFT = 7.0  # How far a point of the trunk may be from where the reference has it.
_ROOM, _CROWDING = 6.0, 0.3  # A limb this near its twin costs this much.
_UNCOVERED = 0.1
_TRIES = 4
_PROBES = 14
_LENGTHS = np.array([0.45, 0.65, 0.85, 1.0, 1.15])

Spectra = NDArray[np.complex64]


class Reference(NamedTuple):
    cutout: Cutout
    shape: Shapes  # in the cutout, with skipped points estimated
    placed: Flags

    @classmethod
    def of(cls, skeleton: Skeleton, pixels: Pixels, pose: Floats, box: Box | None = None) -> "Reference":
        shape, placed = shapes_of(pose)
        cutout = Cutout.of(pixels, box, shape[placed])
        whole = np.where(placed, shape, complete(examples_of(skeleton), shape, placed.astype(float)))
        return cls(cutout, cutout.from_picture(whole), placed)


def _gap(points: Shapes, start: complex, end: complex) -> Floats:
    along = np.clip(((points - start) * np.conj(end - start)).real / (abs(end - start) ** 2 + 1e-9), 0, 1)
    return np.asarray(np.abs(points - start - along * (end - start)))


class _View:
    """One reference, or its mirror image, as templates."""

    def __init__(self, skeleton: Skeleton, reference: Reference, palette: Palette, *, mirrored: bool) -> None:
        cutout, self.shape, self.placed = reference
        self._colours, self._mask, self._rarity = palette.describe(cutout), cutout.mask, palette.rarity
        if mirrored:
            self._colours, self._mask = self._colours[:, ::-1], self._mask[:, ::-1]
            self.shape = self._mask.shape[1] - self.shape[skeleton.twins].conj()
            self.placed = self.placed[skeleton.twins]
        self._bones = [bone for limb in skeleton.limbs for bone in pairwise(limb)]
        self.anchors = np.setdiff1d(np.arange(len(self.shape)), [end for _, end in self._bones])
        self.centre = self.shape[[limb[0] for limb in skeleton.limbs] or self.anchors].mean()

        # Each pixel belongs to the nearest limb bone, or else to the trunk, which is numbered last.
        rows, columns = np.indices(self._mask.shape)
        pixels: Shapes = np.asarray(columns + 1j * rows + (0.5 + 0.5j))
        spokes = [_gap(pixels, self.centre, self.shape[anchor]) for anchor in self.anchors]
        gaps = [_gap(pixels, self.shape[a], self.shape[b]) for a, b in self._bones]
        self._owners = np.argmin([*(1.3 * gap for gap in gaps), np.min(spokes, 0)], 0).astype(np.float32)
        trunk = pixels[self._mask & (self._owners == len(self._bones))]
        self.trunk = np.append(trunk[:: max(len(trunk) // 300, 1)], self.centre)
        self.probes = _spread_out(self.trunk, self.centre)
        self.trunk_templates = self._templates(np.append(self.probes, self.shape[self.anchors]), 1, len(self._bones))

    def bone_templates(self, start: int, end: int) -> Spectra:
        """The bone's middle and its far end, as if it pointed along x."""
        a, b = self.shape[[start, end]]
        kin = [number for number, bone in enumerate(self._bones) if {start, end} & set(bone)]
        return self._templates(
            np.array([(a + b) / 2, b]), np.exp(1j * np.angle(b - a)), self._bones.index((start, end)), kin
        )

    def _templates(self, centres: Shapes, turn: complex, owner: int, kin: Sequence[int] = ()) -> Spectra:
        """What lies around a part changes with the pose, so that counts for less than the part itself."""
        points = centres[:, None, None] + turn * RINGS
        colours, owners = sample(self._colours, points), sample(self._owners, points)
        weights = np.where(owners == owner, 1, np.where(np.isin(owners, kin), _KIN, _OTHER))
        weights = np.where(colours[..., -1] > 0.7, _PAPER, weights) * (colours**2 @ self._rarity)
        return spectra(colours * (weights / weights.sum((1, 2), keepdims=True))[..., None].astype(np.float32))


def _spread_out(points: Shapes, first: complex) -> Shapes:
    """Probes that cover the points evenly."""
    chosen = np.array([first])
    for _ in range(_PROBES - 1):
        chosen = np.append(chosen, points[np.abs(points[:, None] - chosen).min(1).argmax()])
    for _ in range(4):
        nearest = np.abs(points[:, None] - chosen).argmin(1)
        chosen = np.array([points[nearest == n].mean() if (nearest == n).any() else at for n, at in enumerate(chosen)])
    return chosen


@dataclass
class _Bone:
    """One limb bone on one drawing."""

    ends: Indices  # (angles, lengths, places): where it ends if it starts at each place
    fits: Singles  # likewise
    swings: Shapes  # The way it points in each view.


class Proposer:
    def __init__(self, skeleton: Skeleton, references: Sequence[Reference]) -> None:
        self._skeleton = skeleton
        self._palette = Palette([reference.cutout for reference in references])
        self._views = [
            _View(skeleton, reference, self._palette, mirrored=mirrored)
            for reference in references
            for mirrored in ((False, True) if (skeleton.twins != np.arange(len(skeleton.twins))).any() else (False,))
        ]
        self._examples = np.array([view.shape for view in self._views])
        self._templates = {
            bone: np.concatenate([view.bone_templates(*bone) for view in self._views], 1)
            for limb in skeleton.limbs
            for bone in pairwise(limb)
        }

    def propose(self, cutout: Cutout, *, wary: bool = False) -> Floats:
        """A pose in picture pixels, skipping what the likest reference skips. `wary` refuses a stranger."""
        if wary and not self._palette.explains(cutout):
            raise PoseError("Its colours are not this character’s.")
        field = Field(cutout, self._palette)
        bones = {bone: self._fit_bone(field, *bone) for bone in self._templates}
        trunks = sorted((self._fit_trunk(field, view) for view in self._views), key=lambda trunk: -trunk[0])
        grown = [self._grow(field, bones, *trunk) for trunk in trunks[:_TRIES]]
        _, view, shape, fits = max(grown, key=lambda each: each[0])
        trust = np.clip(np.exp((fits - np.median(fits)) / 0.1), 1e-3, 1)
        return pose_of(
            cutout.to_picture(complete(self._examples, shape, trust)) * view.placed,
            np.where(view.placed, VISIBLE, SKIPPED),
        )

    def _fit_bone(self, field: Field, start: int, end: int) -> _Bone:
        spans = self._examples[:, end] - self._examples[:, start]
        offsets = TURNS[:, None] * _LENGTHS * np.percentile(np.abs(spans), 70)
        fits = field.match(self._templates[start, end])
        middle, far = fits[:, ::2].max(1), fits[:, 1::2].max(1)
        ends, angles = field.reached(offsets), np.arange(ANGLES)[:, None, None]
        total = middle[angles, field.reached(offsets / 2)] + far[angles, ends]
        stretch = _STRETCH * np.minimum(np.abs(np.log(_LENGTHS)) / 0.3, 2)
        return _Bone(ends, total - stretch[:, None].astype(np.float32), np.exp(1j * np.angle(spans)))

    def _fit_trunk(self, field: Field, view: _View) -> tuple[float, _View, int, complex, Singles]:
        """The best fit of a view's trunk: its score, angle and centre, and how its points fit at about that angle."""
        fits = field.match(view.trunk_templates)
        probes = field.loosened(fits[:, :_PROBES])
        reached = field.reached(TURNS[:, None] * (view.probes - view.centre))
        scores = _TRUNK * np.take_along_axis(probes, reached, 2).mean(1) - _TILT * np.abs(TURNS - 1)[:, None]
        angle, place = np.unravel_index(scores.argmax(), scores.shape)
        near = fits[(angle + np.arange(-2, 3)) % ANGLES, _PROBES:, :-1].max(0)
        return float(scores.max()), view, int(angle), complex(field.places[int(place)]), near

    def _grow(
        self,
        field: Field,
        bones: dict[tuple[int, int], _Bone],
        score: float,
        view: _View,
        angle: int,
        centre: complex,
        near: Singles,
    ) -> tuple[float, _View, Shapes, Floats]:
        shape = centre + TURNS[angle] * (view.shape - view.centre)
        fits = np.zeros(len(shape))
        starts = {}
        for anchor, fit in zip(view.anchors, near, strict=True):
            starts[anchor] = fit - 0.1 * (np.abs(field.places - shape[anchor]) / _DRIFT) ** 2
            shape[anchor], fits[anchor] = field.places[starts[anchor].argmax()], fit[starts[anchor].argmax()]
        # What the trunk does not cover has to be a limb.
        trunk = centre + TURNS[angle] * (view.trunk - view.centre)
        free = _UNCOVERED * np.minimum(np.abs(field.places[:, None] - trunk).min(1) / 10, 1)

        def grow(limb: list[int], taken: Shapes | None = None) -> tuple[float, Shapes, Floats]:
            bonus = free
            if taken is not None:
                bonus = free - _CROWDING * np.exp(-((np.abs(field.places[:, None] - taken[1:]).min(1) / _ROOM) ** 2))
            return _grow_limb(field, [bones[bone] for bone in pairwise(limb)], starts[limb[0]], bonus, TURNS[angle])

        limbs = self._skeleton.limbs
        for limb in limbs:
            twin = list(self._skeleton.twins[limb])
            if twin == limb or twin not in limbs:
                found = [(limb, grow(limb))]
            elif limb < twin:
                left, right = grow(limb), grow(twin)
                orders = [(left, grow(twin, left[1])), (grow(limb, right[1]), right)]
                found = list(zip((limb, twin), max(orders, key=lambda pair: pair[0][0] + pair[1][0]), strict=True))
            else:
                continue
            for points, (gain, places, limb_fits) in found:
                score += _LIMB * gain
                shape[points], fits[points[1:]] = places, limb_fits
        return score, view, shape, fits


def _grow_limb(
    field: Field, bones: list[_Bone], start: Floats, bonus: Floats, turn: complex
) -> tuple[float, Shapes, Floats]:
    """The best chain of bones, by dynamic programming from the tip inwards."""
    onward, choices = np.zeros(field.count), []
    for bone in reversed(bones):
        usual = np.exp(2 * ((TURNS[:, None] / (turn * bone.swings)).real - 1)).mean(1)
        totals = np.append(onward + bonus, -9).astype(np.float32)[bone.ends] + bone.fits
        totals += (_SWING * np.log(usual + 0.05)).astype(np.float32)[:, None, None]
        totals = totals.reshape(-1, field.count)
        onward = totals.max(0)
        choices.append(totals)
    places, fits = [int((onward + start).argmax())], []
    for bone, totals in zip(bones, reversed(choices), strict=True):
        choice = totals[:, places[-1]].argmax()
        fits.append(bone.fits.reshape(totals.shape)[choice, places[-1]] / 2)
        places.append(min(bone.ends.reshape(totals.shape)[choice, places[-1]], field.count - 1))
    return float((onward + start).max()), field.places[places], np.array(fits)
