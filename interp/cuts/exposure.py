"""Reading an exposure sheet: which spans it asks for, and which drawing is on each frame."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from interp.cuts.document import BACK, BLANK, TICK, CutError, Document, Layer, checked
from interp.engine.timing import MOST_INBETWEENS


class Pair(NamedTuple):
    """What a span is to the sheet. A cycle that passes this way again uses the same drawings."""

    first: str
    last: str
    inbetweens: int


class Inbetween(NamedTuple):
    pair: Pair
    number: int  # from 1


Drawing = str | Inbetween  # A key is known by its id.


class Passage(NamedTuple):
    """One stretch of the sheet from a key, through in-between marks, to another key."""

    pair: Pair
    frames: tuple[int, ...]  # of both keys, and the marks between them
    backward: bool

    def inbetweens(self) -> Iterator[tuple[int, Inbetween]]:
        marks = self.frames[1:-1]
        for number, frame in enumerate(reversed(marks) if self.backward else marks, 1):
            yield frame, Inbetween(self.pair, number)


def passages(layer: Layer) -> Iterator[Passage]:
    """Marks that have no two different keys around them are in none, and so only hold the drawing before."""
    start: int | None = None
    marks: list[int] = []
    for frame, cell in sorted(layer.cells.items()):
        if cell in (TICK, BACK):
            marks.append(frame)
            continue
        if start is not None and marks and cell not in (BLANK, layer.cells[start]):
            ends = layer.cells[start], cell
            if len(marks) > MOST_INBETWEENS:
                between = " and ".join(map(layer.label, ends))
                raise CutError(f"{between} would have {len(marks)} in-betweens, and the limit is {MOST_INBETWEENS}.")
            backward = all(layer.cells[mark] == BACK for mark in marks)
            first, last = ends[::-1] if backward else ends
            yield Passage(Pair(first, last, len(marks)), (start, *marks, frame), backward)
        start, marks = None if cell == BLANK else frame, []


def drawable(layer: Layer) -> list[Pair]:
    """The layer's spans that have both their keys' pictures, each once."""
    pairs = dict.fromkeys(passage.pair for passage in passages(layer))
    return [pair for pair in pairs if layer.keys[pair.first].picture and layer.keys[pair.last].picture]


def exposed(layer: Layer) -> dict[int, Drawing | None]:
    """The frames on which the layer changes, in order, and to what. None is a blank."""
    shown: dict[int, Drawing | None] = {
        frame: None if cell == BLANK else cell for frame, cell in layer.cells.items() if cell not in (TICK, BACK)
    }
    for passage in passages(layer):
        shown.update(passage.inbetweens())
    return dict(sorted(shown.items()))


def flowing(layer: Layer) -> dict[Pair, Pair]:
    """For each span that leaves a key without a corner, the span that arrives there. The first passing decides."""
    earlier: dict[Pair, Pair] = {}
    for one, other in pairwise(passages(layer)):
        meet = one.frames[-1] == other.frames[0] and not one.backward and not other.backward
        if meet and layer.keys[other.pair.first].flows and one.pair not in earlier.values():
            earlier.setdefault(other.pair, one.pair)
    return earlier


def spaced(keys: Sequence[str], count: int, step: int, start: int = 0) -> dict[int, str]:
    """Cells for keys with `count` in-betweens after each but the last, and each drawing held for `step` frames."""
    cells = [cell for key in keys for cell in (key, *[TICK] * count)][: (len(keys) - 1) * (count + 1) + 1]
    return {start + n * step: cell for n, cell in enumerate(cells)}


def with_count(document: Document, pair: Pair, count: int) -> Document:
    """The sheet with `count` in-betweens wherever it passes through a span.

    The drawings keep their exposure, so what follows on that layer moves, and the cut grows if it must.
    """
    fields = document.plain()
    for layer_id, layer in document.layers.items():
        found = [passage for passage in passages(layer) if passage.pair == pair]
        cells = dict(layer.cells)
        for passage in reversed(found):
            *_, before, end = passage.frames
            step, begin = end - before, passage.frames[min(count, pair.inbetweens)]
            moved = begin + step * (max(count - pair.inbetweens, 0) + 1) - end
            cells = {
                frame + moved * (frame >= end): cell for frame, cell in cells.items() if not begin < frame < end
            } | dict.fromkeys(range(begin + step, end + moved, step), cells[before])
        if found:
            fields["layers"][layer_id]["cells"] = cells
            tail = min(document.length - max(layer.cells), step)
            fields["length"] = max(document.length, max(cells) + tail)
    return checked(fields)
