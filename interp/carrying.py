"""Carry a span's edits over to another key: a retake, or an in-between that becomes a breakdown."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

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
    edits = edits.model_copy(update={"guides": ()})
    fields = edits.model_dump(mode="json")
    if old.shape != new.shape:
        dropped = sum(len(fields.pop(name)) for name in ("masks", "retouches", "areas")) + _carry(
            fields, side, lambda _: None
        )
        return Edits.model_validate(fields | {"strokes": {}}), dropped
    if not (edits.pins or edits.anchors or edits.parts or edits.stiffness):
        return edits, 0
    sheets = make_sheets((old, new), ("The key", "The retake"))
    sheet, match = sheets[0], match_keys(sheets)[0]

    def carry(points: Floats) -> Floats | None:
        near = np.argsort(lengths(points[:: 1 + len(points) // 20, None] - sheet.contours.points))[:, :AROUND]
        return sheet.locate(points).on(match.vertices) if match.found[near].mean() > LOST else None

    dropped = _carry(fields, side, carry)
    return Edits.model_validate(fields), dropped


def to_halves(recipe: Recipe, number: int) -> tuple[Edits, Edits]:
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
        timed = {
            kind: {
                name: each | {"t": each["t"] and share(each["t"])}
                for name, each in fields[kind].items()
                if each["t"] is None or start < each["t"] < end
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
                "part_charts": {},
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
