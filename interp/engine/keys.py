"""Read two keys together, since what they share is not always part of the figure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from interp.engine.arrays import Pixels, both_keys
from interp.engine.drawing import Drawing, KeysError, read_drawing
from interp.engine.meshing import FINE_SPACING, SPACING
from interp.engine.paper import find_paper, laid_on
from interp.engine.rulings import find_rulings
from interp.engine.sheet import Sheet, make_sheet
from interp.engine.stillness import changed_pixels


def check_sizes(sizes: Sequence[tuple[int, int]], names: Sequence[str]) -> None:
    if sizes[0] != sizes[1]:
        first, last = (f"{name} is {width} × {height}" for name, (width, height) in zip(names, sizes, strict=True))
        raise KeysError(f"{first} but {last}. Both keys must be the same size.")


def make_sheets(keys: Sequence[Pixels], names: Sequence[str], *, fine: bool = False) -> tuple[Sheet, Sheet]:
    """Study and mesh two (H, W, 4) keys. Raises KeysError if they are blank or differ in size."""
    check_sizes([(key.shape[1], key.shape[0]) for key in keys], names)
    pixels = [np.ascontiguousarray(key) for key in keys]
    papers = [find_paper(key) for key in pixels]
    for side, (own, other) in enumerate((papers, papers[::-1])):
        # With one key on paper and one clear, all in-betweens go on that paper, so that the ground never flashes.
        if own and own.clear and other and not other.clear:
            pixels[side] = laid_on(pixels[side], other.colour)
            papers[side] = replace(own, colour=other.colour)
    first, last = papers
    rulings = []
    if first and last:
        rulings = find_rulings((pixels[0], pixels[1]), (first, last), changed_pixels(*pixels))

    def read(side: int) -> Drawing:
        subject, paper = pixels[side].copy() if rulings else pixels[side], papers[side]
        for ruling in rulings:
            assert paper is not None
            paper.erase(subject, ruling.window, ruling.showing[side])
        return replace(read_drawing(subject, names[side], paper), key=keys[side], rulings=rulings)

    return both_keys(lambda side: make_sheet(read(side), FINE_SPACING if fine else SPACING))
