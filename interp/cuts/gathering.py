"""Sorting a heap of files into layers of keys, a sheet, and strays."""

import io
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from animestudio.archives import Member
from animestudio.pictures.layers import read_layers
from animestudio.pictures.reader import SUFFIXES
from animestudio.pictures.writer import png_bytes
from interp.cuts import names
from interp.cuts.document import CutError
from interp.cuts.xdts import Timesheet, read_xdts

BACKGROUND = "BG"


class File(NamedTuple):
    path: PurePosixPath  # from the cut's own folder
    read: Callable[[], bytes]


@dataclass
class Gathered:
    name: str
    layers: dict[str, dict[str, File]] = field(default_factory=dict)  # from the bottom up; keys by number, in order
    sheet: Timesheet | None = None
    notes: list[str] = field(default_factory=list)

    def skip(self, path: PurePosixPath, reason: str) -> None:
        self.notes.append(f"Skipped {path}: {reason}.")


def gather(members: Sequence[Member], known: Collection[str] = ()) -> Gathered:
    """`known` names the layers that the cut has already. Raises CutError or PictureError if nothing can be made."""
    members = [member for member in members if not member.path.name.startswith("._")]
    folders = [member.path.parts[:-1] for member in members if not member.is_clutter]
    top = []
    for parts in zip(*folders, strict=False):
        if len({*parts}) > 1:
            break
        top.append(parts[0])
    found = Gathered(top[-1] if top else "")
    pictures = []
    for member in members:
        inside = member.path.is_relative_to(PurePosixPath(*top))
        path = PurePosixPath(*member.path.parts[len(top) * inside :])
        if member.is_clutter:
            found.skip(path, "a system file")
        elif path.suffix.lower() in SUFFIXES:
            pictures.append(File(path, member.read))
        elif path.suffix.lower() != ".xdts":
            found.skip(path, "not a picture or an XDTS sheet")
        elif found.sheet:
            found.skip(path, "a cut has one sheet")
        else:
            found.sheet = read_xdts(member.read(), path.name)
            found.name = found.name or path.stem
    on_sheet = [name for name, _ in found.sheet.columns] if found.sheet else []
    known = {name.casefold() for name in (*known, *on_sheet)}
    files = [each for file in pictures for each in _opened(file, found, known, alone=len(pictures) == 1)]
    _sort_into_layers(files, found, known)
    if len(pictures) == 1:  # A PSD has its own stacking order.
        found.layers = dict(sorted(found.layers.items(), key=lambda layer: min(map(files.index, layer[1].values()))))
    if not found.layers and not found.sheet:
        raise CutError(" ".join(["There are no drawings among those files.", *found.notes[:3]]))
    return found


def _opened(file: File, found: Gathered, known: set[str], *, alone: bool) -> list[File]:
    """A layered PSD is a folder of drawings, unless its name says that it is one drawing."""
    stem = file.path.stem
    if file.path.suffix.lower() not in (".psd", ".psb") or names.is_background(stem) or names.is_reference(stem):
        return [file]
    name = names.numbered(stem)
    if name and (not alone or not name.prefix or name.prefix.casefold() in known):
        return [file]
    drawings = read_layers(io.BytesIO(file.read()), file.path.name)
    if len(drawings) < 2:
        return [file]
    found.name = found.name or stem
    folder = PurePosixPath() if alone else file.path.with_suffix("")
    # Layers often share a name, or have one with no number. Then their place in the stack is their number.
    files = []
    for group, neighbours in groupby(drawings, lambda drawing: drawing.group):
        stack = list(neighbours)
        cels = [each.name for each in stack if not names.is_background(each.name) and each.name != "用紙"]
        by_name = len({*cels}) == len(cels) and sum(map(bool, map(names.numbered, cels))) > len(cels) / 2
        for place, drawing in enumerate(stack, 1):
            if not group and any(each.group for each in drawings) and drawing.name in cels:
                # Beside folders of keys, a layer of its own is a held cel.
                stem = drawing.name if names.numbered(drawing.name) else f"{drawing.name}/1"
            else:
                stem = drawing.name if by_name or drawing.name not in cels else str(place)
            path = folder / group / f"{stem}.png"
            files.append(File(path, partial(lambda each: png_bytes(each.pixels()), drawing)))
    return files


def _sort_into_layers(files: Sequence[File], found: Gathered, known: set[str]) -> None:
    groups: defaultdict[tuple[PurePosixPath, str], list[tuple[str, File]]] = defaultdict(list)
    backgrounds, unnumbered = [], []
    # A cut of nothing but layouts is still a cut.
    has_others = bool(known) or not all(names.is_reference(str(file.path)) for file in files)
    for file in sorted(files, key=lambda each: names.in_order(str(each.path))):
        parts = [*file.path.parts[:-1], file.path.stem]
        name = names.numbered(file.path.stem)
        on_sheet = not known.isdisjoint(part.casefold() for part in [*parts, name.prefix if name else ""])
        if any(map(names.is_background, parts)):
            backgrounds.append(file)
        elif any(map(names.is_reference, parts)) and has_others and not on_sheet:
            found.skip(file.path, "its name says that it is for reference")
        elif name:
            groups[file.path.parent, name.prefix.casefold()].append((name.number, file))
        else:
            unnumbered.append(file)
    by_name = not groups and not known  # With nothing else to go by, start.png and stop.png are keys 1 and 2.
    for file in unnumbered:
        stem = names.plain(file.path.stem).casefold()
        if by_name or names.is_cel_letter(stem) or stem in known:
            keys = groups[file.path.parent, "" if by_name else stem]
            keys.append((str(len(keys) + 1), file))
        else:
            found.skip(file.path, "its name has no drawing number")
    if backgrounds:
        found.layers[BACKGROUND] = {str(n): file for n, file in enumerate(backgrounds, 1)}
    _name_layers(groups, found, known)


def _name_layers(
    groups: dict[tuple[PurePosixPath, str], list[tuple[str, File]]], found: Gathered, known: set[str]
) -> None:
    sharing = Counter(folder for folder, _ in groups)

    def choices(folder: PurePosixPath, first: File, prefix: str) -> list[str]:
        """What the layer might be called, best first."""
        own = (name.prefix if (name := names.numbered(first.path.stem)) else first.path.stem) if prefix else ""
        # c012_A_0001 is layer A.
        letter = own[-1:] if len(own) == 1 or own[-2:-1] in ("_", "-", ".", " ") else ""
        letter = letter.upper() if names.is_cel_letter(letter) else ""
        home = names.plain(folder.name or found.name) if sharing[folder] == 1 else ""
        named = [each for each in (own, home) if each.casefold() in known]
        usual = [home, own] if folder.name or names.is_cel_letter(home) else [own]
        return [each[-60:].strip() for each in (*named, letter, *usual, f"{folder.name} {own}".strip() or "A") if each]

    options = {place: choices(place[0], keys[0][1], place[1]) for place, keys in groups.items()}
    wanted = Counter(each[0].casefold() for each in options.values())
    layers: dict[str, dict[str, File]] = {}
    several = bool(known) or any(len(keys) > 1 for keys in groups.values())
    for place, keys in groups.items():
        best = options[place][0]
        # One file with a word and some number for a name, such as Screenshot2024.
        lone = len(keys) == 1 and keys[0][0] != "1" and not place[0].name and len(best) > 1
        if several and lone and best.casefold() not in known:
            found.skip(keys[0][1].path, "it belongs to no layer")
            continue
        taken = {name.casefold() for name in (*layers, *found.layers)}
        # Where two would share a name, as genga/A and douga/A do, their folders tell them apart.
        clear = [
            name
            for name in options[place]
            if wanted[name.casefold()] < 2 or place[0].name.casefold() == name.casefold()
        ]
        name = next(each for each in (*clear, best, f"{best[:50]} {len(layers) + 1}") if each.casefold() not in taken)
        layers[name] = {}
        for number, file in sorted(keys, key=lambda key: names.in_order(key[0])):
            if (earlier := layers[name].setdefault(number, file)) is not file:
                found.skip(file.path, f"{earlier.path.name} has the same number")
    found.layers |= {name: layers[name] for name in sorted(layers, key=names.in_order)}
