"""A cut's drawings as the numbered cels and the sheet that the next department expects."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import NamedTuple

from animestudio.pictures.writer import png_bytes, tga_bytes
from interp.cuts.assembling import Progress
from interp.cuts.cels import is_opaque, on_white, white_cleared
from interp.cuts.document import BLANK, Document, Layer
from interp.cuts.exposure import Drawing, Inbetween, exposed
from interp.cuts.xdts import Cel, Timesheet, xdts_bytes
from interp.engine.arrays import Pixels
from interp.export import file_stem

# A drawing of a layer, at the layer's size. None if a key that it needs has no usable picture.
Source = Callable[[Layer, Drawing], Pixels | None]


class CelFormat(StrEnum):
    PNG = "png"
    TGA = "tga"


class Delivered(NamedTuple):
    path: str
    data: bytes


def key_sheet(document: Document, name: str) -> bytes:
    """The sheet as the animator wrote it: key numbers and in-between marks."""
    columns = []
    for _, layer in document.stacked():
        cels = {key_id: Cel(key.written or key.number) for key_id, key in layer.keys.items()}
        columns.append((layer.name, {frame: cels.get(cell, cell) for frame, cell in layer.cells.items()}))
    return _sheet(document, name, columns)


def numbering(layer: Layer) -> dict[Drawing, int]:
    """Each drawing once, in the order of its first frame. Keys that the sheet does not use come last."""
    drawings = [drawing for drawing in exposed(layer).values() if drawing]
    drawings += [key for key in layer.order if layer.keys[key].picture]
    return {drawing: number for number, drawing in enumerate(dict.fromkeys(drawings), 1)}


def layer_stems(document: Document) -> dict[str, str]:
    """Each layer's name as files can have it, and no two alike."""
    stems: dict[str, str] = {}
    for layer_id, layer in document.stacked():
        stem = file_stem(layer.name, "layer")
        while stem.casefold() in map(str.casefold, stems.values()):
            stem += "_"
        stems[layer_id] = stem
    return stems


def cel_files(
    document: Document, name: str, source: Source, kind: CelFormat, progress: Progress
) -> Iterator[Delivered]:
    """A folder of cels for each layer, a sheet that exposes them by those numbers, and a list of what each is."""
    stems, numbers = layer_stems(document), {layer_id: numbering(layer) for layer_id, layer in document.stacked()}
    listing: list[str] = []
    columns = []
    with ThreadPoolExecutor(1) as encoder:
        waiting = []
        for layer_id, layer in document.stacked():
            stem = stems[layer_id]
            for drawing, number in numbers[layer_id].items():
                progress(len(listing), sum(map(len, numbers.values())), "Writing the cels")
                path = f"{stem}/{stem}{'_' * stem[-1].isdigit()}{number:04}.{kind}"
                pixels = source(layer, drawing)
                listing.append(f"{path}\t{describe(layer, drawing)}{', missing' * (pixels is None)}\n")
                if pixels is not None:
                    waiting.append(encoder.submit(_encoded, path, pixels, layer, kind))
                if len(waiting) > 1:  # One is encoded while the next is drawn.
                    yield waiting.pop(0).result()
            cels = {
                frame: Cel(str(numbers[layer_id][each])) if each else BLANK for frame, each in exposed(layer).items()
            }
            columns.append((stem, cels))
        yield from (each.result() for each in waiting)
    yield Delivered(f"{file_stem(name, 'cut')}.xdts", _sheet(document, name, columns))
    yield Delivered("drawings.txt", "".join(listing).encode())


def describe(layer: Layer, drawing: Drawing) -> str:
    if not isinstance(drawing, Inbetween):
        return f"Key {layer.label(drawing)}"
    first, last, count = drawing.pair
    return f"In-between {drawing.number} of {count}, {layer.label(first)} to {layer.label(last)}"


def _encoded(path: str, pixels: Pixels, layer: Layer, kind: CelFormat) -> Delivered:
    if kind == CelFormat.TGA:
        return Delivered(path, tga_bytes(on_white(pixels)))
    return Delivered(path, png_bytes(white_cleared(pixels) if layer.clear_white and is_opaque(pixels) else pixels))


def _sheet(document: Document, name: str, columns: list[tuple[str, dict[int, Cel | str]]]) -> bytes:
    paperwork = document.paperwork.model_copy(update={"title": document.paperwork.title or name})
    return xdts_bytes(Timesheet(document.length, columns, paperwork))
