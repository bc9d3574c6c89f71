"""The centre lines of a two-valued key's strokes, which are drawn again so that no line breaks under a squash."""

from typing import NamedTuple

import numpy as np

from animestudio.compiling import compiled
from interp.engine.arrays import Indices, Mask, Pixels, packed
from interp.engine.matting import darkness

WIDEST_STROKE = 5


class Strokes(NamedTuple):
    pixels: Indices  # (N, 2) x and y
    colours: Indices  # (N,) packed
    links: Indices  # (L, 2) neighbouring pixels


def find_strokes(figure: Pixels) -> Strokes:
    centre = np.pad(darkness(figure, WIDEST_STROKE) > 8, 1).astype(np.uint8)
    _thin(centre, *np.nonzero(centre))
    rows, columns = np.nonzero(centre)
    cells = rows * centre.shape[1] + columns
    links = []
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        joined = centre[rows + down, columns + across] > 0
        if down and across:
            joined &= (centre[rows + down, columns] | centre[rows, columns + across]) == 0
        others = np.searchsorted(cells, cells[joined] + down * centre.shape[1] + across)
        links.append(np.column_stack([np.flatnonzero(joined), others]))
    return Strokes(np.column_stack([columns, rows]) - 1, packed(figure)[rows - 1, columns - 1], np.concatenate(links))


@compiled
def _thin(mask: Mask, rows: Indices, columns: Indices) -> None:
    """Guo and Hall's thinning (1989), in place. It keeps every loop closed."""
    doomed = np.zeros(len(rows), np.bool_)
    for sweep in range(2 * WIDEST_STROKE):
        for k in range(len(rows)):
            y, x = rows[k], columns[k]
            n, ne, e, se = mask[y - 1, x], mask[y - 1, x + 1], mask[y, x + 1], mask[y + 1, x + 1]
            s, sw, w, nw = mask[y + 1, x], mask[y + 1, x - 1], mask[y, x - 1], mask[y - 1, x - 1]
            pieces = ((n ^ 1) & (ne | e)) + ((e ^ 1) & (se | s)) + ((s ^ 1) & (sw | w)) + ((w ^ 1) & (nw | n))
            around = min((nw | n) + (ne | e) + (se | s) + (sw | w), (n | ne) + (e | se) + (s | sw) + (w | nw))
            sheltered = (n | ne | (se ^ 1)) & e if sweep % 2 else (s | sw | (nw ^ 1)) & w
            doomed[k] = pieces == 1 and 2 <= around <= 3 and not sheltered
        for k in range(len(rows)):
            if doomed[k]:
                mask[rows[k], columns[k]] = 0
