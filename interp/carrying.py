"""Carry a span's edits over to another key: a retake, or an in-between that becomes a breakdown."""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np

from animestudio.pictures.alpha import covered
from interp.edits import Edits
from interp.engine.arrays import Floats, Pixels, lengths
from interp.engine.keys import make_sheets
from interp.engine.matching import LOST, match_keys
from interp.engine.timing import OVERSHOOT
from interp.recipe import Recipe

# Takes (N, 2) points of the old key to the new, or gives None where the new key has no such place.
Carry = Callable[[Floats], Floats | None]
ENDS = ("first", "last")
AROUND = 24  # the contour points that say whether a place is still there


def to_retake(edits: Edits, side: int, old: Pixels, new: Pixels) -> tuple[Edits, int]:
    """The edits for a retake of one key, and how many marks were dropped because it no longer has their place."""
    edits = edits.model_copy(update={"guides": ()})
    fields = edits.model_dump(mode="json")
    if old.shape != new.shape:
        dropped = sum(len(fields.pop(name)) for name in ("masks", "retouches", "areas"))
        dropped += _carry(fields, side, lambda _: None)
        return Edits.model_validate(fields | {"strokes": {}}), dropped
    if not (edits.pins or edits.anchors or edits.parts or edits.stiffness or edits.masks):
        return edits, 0
    if (shift := _shift_between(old, new)) is not None:
        fields["masks"] = _shifted_masks(fields["masks"], side, shift)
        _carry(fields, side, lambda points: points + shift)
        return Edits.model_validate(fields), 0
    sheets = make_sheets((old, new), ("The key", "The retake"))
    sheet, match = sheets[0], match_keys(sheets)[0]

    def carry(points: Floats) -> Floats | None:
        near = np.argsort(lengths(points[:: 1 + len(points) // 20, None] - sheet.contours.points))[:, :AROUND]
        return sheet.locate(points).on(match.vertices) if match.found[near].mean() > LOST else None

    dropped = _carry(fields, side, carry)
    return Edits.model_validate(fields), dropped


def _shift_between(old: Pixels, new: Pixels) -> Floats | None:
    """How far the drawing was moved on its paper, if that is all that happened to it."""
    first, last = (cv2.cvtColor(covered(key), cv2.COLOR_RGBA2GRAY) for key in (old, new))
    shift = np.round(cv2.phaseCorrelate(first.astype(np.float32), last.astype(np.float32))[0]).astype(int)
    x, y = np.abs(shift) + 1
    same = np.roll(first, shift[::-1], (0, 1))[y:-y, x:-x] == last[y:-y, x:-x]
    return shift if same.size and same.all() else None


def _shifted_masks(masks: dict[str, Any], side: int, shift: Floats) -> dict[str, Any]:
    """A mask on both keys becomes one for each."""
    result = {}
    for name, mask in masks.items():
        if mask["side"] is None:
            result[f"{name[:23]}x"] = mask | {"side": 1 - side}
        moved = {"side": side, "outline": (mask["outline"] + shift).tolist()}
        result[name] = mask if mask["side"] == 1 - side else mask | moved
    return result


def to_halves(recipe: Recipe, number: int) -> tuple[Edits, Edits]:
    """The edits of the two spans that come of making in-between `number` a key. Each has at least one in-between."""
    edits, motion, times = recipe.edits, recipe.motion, recipe.times
    pose = recipe.pose(times[number])

    def half(side: int, drawings: slice, start: float, end: float) -> Edits:
        """The half in which the breakdown takes the place of key `side`."""
        fields, ticks = edits.model_dump(mode="json"), times[drawings]
        _carry(fields, side, lambda points: motion.follow(side, points, pose))

        def share(t: float) -> float:
            way = float(np.clip(round((t - start) / (end - start), 6), -OVERSHOOT, 1 + OVERSHOOT))
            # A drawing at the breakdown's own time stays an in-between.
            return {0.0: 1e-6, 1.0: 1 - 1e-6}.get(way, way)

        # A breakdown has none of the replaced key's notes.
        masks = {name: mask for name, mask in fields["masks"].items() if mask["side"] != side}
        anchors = {
            name: anchor | {"places": places}
            for name, anchor in fields["anchors"].items()
            if (places := [(share(t), x, y) for t, x, y in anchor["places"] if start < t < end])
        }
        retouches = {
            name: each | {"t": share(each["t"])} for name, each in fields["retouches"].items() if each["t"] in ticks
        }
        among = {each: (each - drawings.start + 1) / (len(ticks) + 1) for each in range(len(times))[drawings]}
        timed = {
            kind: {
                name: each | {"place": each["place"] and among[edits.number_at(each["place"])]}
                for name, each in fields[kind].items()
                if each["place"] is None or edits.number_at(each["place"]) in among
            }
            for kind in ("drawing_methods", "areas")
        }
        strokes = {name: stroke for name, stroke in fields["strokes"].items() if stroke["retouch"] in retouches}
        return Edits.model_validate(
            fields
            | timed
            | {
                "count": max(len(ticks), 1),
                "chart": [share(t) for t in ticks],
                "changeover": None,
                "guides": (),
                "part_charts": {name: own for name, own in fields["part_charts"].items() if isinstance(own, str)},
            }
            | {"anchors": anchors, "masks": masks, "retouches": retouches, "strokes": strokes}
        )

    return half(1, slice(1, number), 0, pose.t), half(0, slice(number + 1, -1), pose.t, 1)


def _carry(fields: dict[str, Any], side: int, carry: Carry) -> int:
    """Move every mark on one key, in place, and return how many had nowhere to go."""

    def moved(points: Sequence[Sequence[float]]) -> Any:
        there = carry(np.array(points, float))
        return None if there is None else there.round(1).tolist()

    end, dropped = ENDS[side], 0
    for kind, names in (("pins", [end]), ("anchors", ["point", "segment"]), ("stiffness", ["points"])):
        for key, mark in list(fields[kind].items()):
            for name in names if mark.get("side", side) == side else ():
                if mark[name] is None:
                    continue
                if (there := moved(np.reshape(mark[name], (-1, 2)).tolist())) is None:
                    del fields[kind][key]
                    dropped += 1
                    break
                mark[name] = there if name == "points" else there[0]
    for part in fields["parts"].values():
        shapes = [there for shape in part[end] if (there := moved(shape))]
        dropped += len(part[end]) - len(shapes)
        part[end] = shapes
    return dropped
