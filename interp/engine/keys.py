"""Read two keys together, since what they share is not always part of the figure."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from interp.engine.arrays import Pixels, both_keys
from interp.engine.drawing import KeysError, read_drawing
from interp.engine.masking import Masked, take_out
from interp.engine.meshing import FINE_SPACING, SPACING
from interp.engine.paper import find_paper, laid_on
from interp.engine.rulings import find_rulings
from interp.engine.sheet import Sheet, make_sheet
from interp.engine.stillness import changed_pixels


def check_sizes(sizes: Sequence[tuple[int, int]], names: Sequence[str]) -> None:
    if sizes[0] != sizes[1]:
        first, last = (f"{name} is {width} × {height}" for name, (width, height) in zip(names, sizes, strict=True))
        raise KeysError(f"{first} but {last}. Both keys must be the same size.")


def make_sheets(
    keys: Sequence[Pixels], names: Sequence[str], *, fine: bool = False, masks: Sequence[Masked] = ()
) -> tuple[Sheet, Sheet]:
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
    changed = changed_pixels(*pixels)
    rulings = find_rulings((pixels[0], pixels[1]), (first, last), changed) if first and last else []
    if rulings or masks:
        pixels = [key.copy() for key in pixels]
        for (side, paper), ruling in product(enumerate(papers), rulings):
            assert paper is not None
            paper.erase(pixels[side], ruling.window, ruling.showing[side])
        rulings = [*(take_out(pixels, papers, masks) if masks else ()), *rulings]
        changed = changed_pixels(*pixels)

    def read(side: int) -> Sheet:
        drawing = replace(read_drawing(pixels[side], names[side], papers[side]), key=keys[side], rulings=rulings)
        return make_sheet(drawing, changed, FINE_SPACING if fine else SPACING)

    return both_keys(read)
