"""A drawing as a back-to-front list of fills and ink strokes, independent of any canvas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .curves import Points, normals, progress
from .look import Colour

Patch = tuple[Points, Colour]

LINE = 2.8  # The outline's mean width, in figure units.
DETAIL = 1.9


class Fill(NamedTuple):
    """A flat area, with patches (shadows, stripes, highlights) clipped to it."""

    outline: Points
    colour: Colour
    patches: Sequence[Patch]


class Stroke(NamedTuple):
    points: Points
    widths: Points


@dataclass
class Sketch:
    """A pen that appends to `marks`, after passing every point through `place`."""

    marks: list[Fill | Stroke] = field(default_factory=list)
    place: Callable[[Points], Points] = np.asarray

    def on(self, transform: Callable[[Points], Points]) -> "Sketch":
        """A pen on the same drawing that works in a bone's, or a bent shape's, own coordinates."""
        return Sketch(self.marks, lambda points: self.place(transform(points)))

    def fill(self, outline: Points, colour: Colour, *patches: Patch) -> None:
        self.marks.append(Fill(self.place(outline), colour, [(self.place(area), tint) for area, tint in patches]))

    def stroke(self, points: Points, widths: Points) -> None:
        self.marks.append(Stroke(self.place(points), widths))

    def contour(self, points: Points, width: float = LINE, *, taper: float = 0.0) -> None:
        """An edge that swells and thins with its direction, as under a slanted nib.

        `taper` is the fraction at each end over which it fades into the shape it grows from.
        """
        widths = width * (0.72 + 0.45 * np.abs(normals(points) @ (0.8, -0.6)))
        if taper:
            widths *= np.interp(progress(points), (0, taper, 1 - taper, 1), (0.1, 1, 1, 0.1))
        self.stroke(points, widths)

    def line(self, points: Points, width: float = DETAIL) -> None:
        """A free stroke, tapered at both ends."""
        self.stroke(points, width * (0.15 + 0.85 * np.sin(np.linspace(0.01, 3.13, len(points))) ** 0.7))

    def form(self, outline: Points, colour: Colour, *patches: Patch, width: float = LINE) -> None:
        """A fill inked all the way round."""
        self.fill(outline, colour, *patches)
        closed = np.allclose(outline[0], outline[-1])
        self.contour(outline if closed else np.vstack([outline, outline[:1]]), width)
