"""A span's motion, kept in memory while it is in use.

Matching is short, and gives the same answer for the same edits. So each process matches for itself, the editor never
waits in a queue behind an export, and nothing but the edits is stored.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from animestudio.pictures.models import Picture
from interp.edits import Edits
from interp.engine.arrays import both_keys
from interp.engine.keys import check_sizes, make_sheets
from interp.engine.motion import Motion
from interp.engine.rigging import Stages
from interp.engine.sheet import Sheet

T = TypeVar("T")

MEMORY = 2**30
_kept: LRUCache[Hashable, tuple[object, int]] = LRUCache(MEMORY, getsizeof=lambda entry: entry[1])
# An open editor holds its motion anyway, so however many are open, none is matched twice.
_in_use: WeakValueDictionary[Hashable, Motion] = WeakValueDictionary()
_looking = threading.Lock()
# One at a time: each uses two cores, and several at once would only multiply the memory that they need.
_making = threading.RLock()


def _remembered(what: Hashable, keys: Sequence[Picture], make: Callable[[], T]) -> T:
    name = (what, *(key.sha256 for key in keys))

    def look() -> tuple[object, int] | None:
        with _looking:
            return _kept.get(name)

    entry = look()
    if entry is None:
        with _making:
            # However large the keys, one span's sheets and motion must fit together.
            entry = look() or (make(), min(12 * keys[0].width * keys[0].height + 2**24, MEMORY // 2))
            with _looking:
                _kept[name] = entry
    return cast("T", entry[0])


def sheets_of(keys: tuple[Picture, Picture], edits: Edits) -> tuple[tuple[Sheet, Sheet], Stages]:
    """The keys made ready, and the latest matches that a correction to them can start from."""
    names = [key.name for key in keys]
    check_sizes([(key.width, key.height) for key in keys], names)

    def read() -> tuple[tuple[Sheet, Sheet], Stages]:
        masks = [mask.for_engine() for _, mask in sorted(edits.masks.items())]
        pixels = both_keys(lambda side: keys[side].pixels())
        return make_sheets(pixels, names, fine=edits.fine_mesh, masks=masks), LRUCache(4)

    return _remembered(("sheets", edits.digest("fine_mesh", "masks")), keys, read)


def motion_of(keys: tuple[Picture, Picture], edits: Edits) -> Motion:
    def match() -> Motion:
        pins, guides = (
            np.array([(pin.first, pin.last) for pin in each]).reshape(-1, 2, 2)
            for each in (edits.pins.values(), edits.guides if edits.use_guides else ())
        )
        # Ids sort by age, and a later part or stroke goes over an earlier one.
        parts = None if edits.find_parts else [part.for_engine() for _, part in sorted(edits.parts.items())]
        stiffness = [stroke.for_engine() for _, stroke in sorted(edits.stiffness.items())]
        sheets, stages = sheets_of(keys, edits)
        return Motion(sheets, edits.matcher, pins, parts, stiffness, stages, guides)

    name = (edits.match_digest, *(key.sha256 for key in keys))
    motion = _in_use[name] = _in_use.get(name) or _remembered(edits.match_digest, keys, match)
    return motion
