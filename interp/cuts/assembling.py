"""Making a cut of gathered files, or adding them to one."""

import io
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from animestudio.pictures.reader import MAX_SIDE, is_animated
from animestudio.refusals import RefusedError
from interp.cuts import lining, names
from interp.cuts.document import MOST_KEYS, MOST_LAYERS, CutError, Document, Layer, Size, checked, new_id
from interp.cuts.exposure import drawable, spaced
from interp.cuts.gathering import BACKGROUND, File, Gathered
from interp.cuts.xdts import Cel, Timesheet
from interp.engine.arrays import Pixels

USUAL_COUNT, USUAL_STEP = 3, 2

Progress = Callable[[float, float, str], None]
Fields = dict[str, Any]  # a document or a layer, as `plain` gives it


class Kept(NamedTuple):
    picture: str  # its SHA-256
    size: Size
    name: str


class Shelf(Protocol):
    """Where a cut's pictures are: the project's library, or for the command the files themselves."""

    def keep(self, file: File) -> Kept: ...

    def pixels(self, picture: str) -> Pixels: ...


def keep_files(found: Gathered, shelf: Shelf, progress: Progress) -> dict[str, dict[str, Kept]]:
    """Read every drawing, by layer and number. One that cannot be read is noted and passed over."""
    files = [(layer, number, file) for layer, keys in found.layers.items() for number, file in keys.items()]
    if len(files) > MOST_KEYS or len(found.layers) > MOST_LAYERS:
        raise CutError(
            f"That is {len(files):,} drawings on {len(found.layers):,} layers. "
            f"A cut can have {MOST_KEYS:,} keys on {MOST_LAYERS} layers."
        )
    kept: dict[str, dict[str, Kept]] = {}
    for done, (layer, number, file) in enumerate(files):
        progress(done, len(files), "Reading the keys")
        try:
            key = shelf.keep(file)
        except RefusedError as error:
            found.notes.append(f"Skipped: {error}")
        else:
            kept.setdefault(layer, {})[number] = key
            if file.path.suffix.lower() in (".gif", ".webp") and is_animated(io.BytesIO(file.read())):
                found.notes.append(f"{file.path.name} is an animation, and only its first frame was taken.")
    if not kept and not found.sheet:
        raise CutError(" ".join(["None of those drawings could be read.", *found.notes[-3:]]))
    return kept


def assemble(
    document: Document, found: Gathered, kept: dict[str, dict[str, Kept]], shelf: Shelf, count: int, step: int
) -> Document:
    """The cut with the drawings in it. One whose layer and number it has already is a retake.

    Keys that no sheet places get `count` in-betweens, each held for `step` frames. What happened is added to the notes.
    """
    fields = document.plain()
    if found.sheet:
        _take_sheet(fields, found.sheet, found.notes)
    sizes = [key.size for name, keys in kept.items() if name != BACKGROUND or len(kept) == 1 for key in keys.values()]
    if sizes:
        fields.setdefault("size", _commonest(sizes))
    for name, keys in kept.items():
        layer = _layer_named(fields, name)
        timed = found.sheet is not None and bool(layer["cells"])
        added = _take_keys(layer, keys, tuple(fields["size"]), shelf, found.notes)
        if added and timed:
            numbers = ", ".join(layer["keys"][key]["number"] for key in added)
            found.notes.append(f"The sheet does not use these keys of layer {name}: {numbers}.")
        elif added and not (layer["background"] and layer["cells"]):
            end = _expose(layer, added[:1] if layer["background"] else added, count, step)
            if not found.sheet:
                fields["length"] = max(fields["length"], end)
    document = checked(fields)
    for _, each in document.stacked():
        drawable(each)  # Refuses a span that is too long.
        if each.missing:
            found.notes.append(f"The sheet names keys that have no drawing yet: {', '.join(each.missing)}.")
    return document


def offset_for(picture: str, size: Size, beside: Layer, shelf: Shelf, skip: str = "") -> tuple[int, int] | None:
    """Where a picture's peg holes meet those of the layer's first key, other than `skip`."""
    others = [key for key_id in beside.order if (key := beside.keys[key_id]).picture and key_id != skip]
    if not others or not beside.size or not others[0].picture or not lining.is_near(size, beside.size):
        return None
    reference = lining.placed(shelf.pixels(others[0].picture), beside.size, others[0].offset)
    return lining.find_offset(shelf.pixels(picture), reference)


def _commonest(sizes: list[Size]) -> Size:
    return max(Counter(sizes).items(), key=lambda entry: (entry[1], entry[0][0] * entry[0][1]))[0]


def _layer_named(fields: Fields, name: str) -> Fields:
    layers: dict[str, Fields] = fields["layers"]
    name, background = name[:60], names.is_background(name)
    for layer in layers.values():
        if layer["name"].casefold() == name.casefold() or (name == BACKGROUND and layer["background"]):
            return layer
    layer_id = new_id("l")
    fields["order"].insert(0 if background else len(fields["order"]), layer_id)
    layers[layer_id] = {"name": name, "background": background, "keys": {}, "order": [], "cells": {}}
    return layers[layer_id]


def _key_numbered(layer: Fields, number: str) -> tuple[str, bool]:
    """The key's id, and whether it had to be made."""
    for key_id, key in layer["keys"].items():
        if key["number"].casefold() == number.casefold():
            return key_id, False
    key_id = new_id("k")
    layer["keys"][key_id] = {"number": number}
    layer["order"].append(key_id)
    return key_id, True


def _take_sheet(fields: Fields, sheet: Timesheet, notes: list[str]) -> None:
    if len(sheet.columns) > MOST_LAYERS:
        raise CutError(f"The sheet has {len(sheet.columns):,} layers, and a cut can have {MOST_LAYERS}.")
    fields.update(length=sheet.length, paperwork=sheet.paperwork)
    seen: Counter[str] = Counter()
    for name, column in sheet.columns:
        seen[name.casefold()] += 1
        layer = _layer_named(fields, name if seen[name.casefold()] == 1 else f"{name[:50]} {seen[name.casefold()]}")
        ids: dict[Cel | str, str] = {}
        for cel in dict.fromkeys(cell for _, cell in sorted(column.items()) if isinstance(cell, Cel)):
            if len(ids) > MOST_KEYS:
                raise CutError(f"The sheet names more than {MOST_KEYS:,} keys.")
            parsed = names.numbered(cel.written)
            ids[cel] = _key_numbered(layer, parsed.number if parsed else cel.written[:60])[0]
            layer["keys"][ids[cel]]["written"] = cel.written[:60]
        layer["cells"] = {frame: ids.get(cell, cell) for frame, cell in column.items()}
    if sheet.other_tables:
        notes.append(f"The sheet has {sheet.other_tables + 1} tables, and the first was used.")


def _take_keys(layer: Fields, keys: dict[str, Kept], cut_size: Size, shelf: Shelf, notes: list[str]) -> list[str]:
    """Returns the ids of the keys that are new."""
    fresh = "size" not in layer
    if fresh:
        usual = _commonest([key.size for key in keys.values()])
        layer["size"] = cut_size if lining.is_near(usual, cut_size) and not layer["background"] else usual
        layer["clear_white"] = not layer["background"] and all(k.name.lower().endswith(".tga") for k in keys.values())
    size, added, odd = tuple(layer["size"]), [], {}
    for number, key in keys.items():
        if not lining.is_near(key.size, size) and not layer["background"]:
            notes.append(
                f"Skipped {key.name}: it is {key.size[0]} × {key.size[1]}, "
                f"and layer {layer['name']} is {size[0]} × {size[1]}."
            )
            continue
        key_id, made = _key_numbered(layer, number)
        added += [key_id] * made
        entry = layer["keys"][key_id]
        if entry.get("picture") == key.picture:
            continue
        if "picture" in entry:
            notes.append(f"{key.name} replaced key {number} of layer {layer['name']}.")
        entry.update(picture=key.picture, offset=lining.centred(key.size, size))
        if key.size != size and not layer["background"]:
            odd[key_id] = key
    if odd:
        _line_up(layer, odd, shelf, notes, may_grow=fresh)
    return added


def _line_up(layer: Fields, odd: dict[str, Kept], shelf: Shelf, notes: list[str], *, may_grow: bool) -> None:
    # Keys of the layer's own size come first, as the ones to line up with.
    beside = Layer.model_validate(layer | {"order": sorted(layer["order"], key=odd.__contains__)})
    size, more = tuple(layer["size"]), np.zeros(2, int)
    for key_id, key in odd.items():
        entry = layer["keys"][key_id]
        offset = offset_for(key.picture, key.size, beside, shelf)
        entry["offset"] = offset or entry["offset"]
        how = "lined up by its peg holes and frame" if offset else "centred"
        notes.append(f"{key.name} is {key.size[0]} × {key.size[1]}, not {size[0]} × {size[1]}, and was {how}.")
        over = lining.overhang(shelf.pixels(key.picture), size, entry["offset"])
        more = np.maximum(more, over)
        if any(over) and not may_grow:
            notes.append(f"{max(over)} px of {key.name} lie outside the layer.")
    if may_grow and more.any() and (size + 2 * more).max() <= MAX_SIDE:
        layer["size"] = (size + 2 * more).tolist()
        for entry in layer["keys"].values():
            entry["offset"] = (entry.get("offset", 0) + more).tolist()
        notes.append(
            "Layer {} was widened to {} × {}, so that no line is cut off.".format(layer["name"], *layer["size"])
        )


def _expose(layer: Fields, keys: list[str], count: int, step: int) -> int:
    """Put keys on the sheet after what is there. Returns the frame after the last one's exposure."""
    cells = {int(frame): cell for frame, cell in layer["cells"].items()}
    end = max(cells, default=0)
    if cells.get(end) in layer["keys"]:
        cells |= spaced([cells[end], *keys], count, step, end)
    else:
        cells |= spaced(keys, count, step, end + step * bool(cells))
    layer["cells"] = cells
    return max(cells) + step
