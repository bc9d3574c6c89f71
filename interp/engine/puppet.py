"""One key, rigged: it can be posed at any time of the span, bent by anchors, and drawn."""

from functools import cached_property

import numpy as np

from interp.engine.arap import Tween
from interp.engine.arrays import Floats, Pixels, packed
from interp.engine.bending import Bender
from interp.engine.confidence import Doubt, doubts
from interp.engine.cutting import layers_of, plate_of
from interp.engine.depth import nearness
from interp.engine.frame_edge import FrameEdge
from interp.engine.match import Match
from interp.engine.mesh import Spots
from interp.engine.raster import HOLLOW


class Puppet:
    def __init__(self, match: Match, side: int) -> None:
        sheet = match.sheet
        self.sheet, self.match, self.side = sheet, match, side
        self.mesh = sheet.mesh
        self.edge = FrameEdge(sheet.drawing, sheet.mesh, match.other.drawing)
        self._tween = Tween(sheet.mesh, match.vertices, match.still, match.headings)
        self._bender: tuple[bytes, Bender] | None = None
        self._meeting: tuple[float, Floats] | None = None
        self.plate = plate_of(sheet, match.other.drawing)
        self.layers = layers_of(match, nearness(match, self._tween))

    @cached_property
    def doubts(self) -> list[Doubt]:
        return doubts(self.match)

    @property
    def line_width(self) -> float:
        return max(self.layers, key=lambda layer: len(layer.order)).lines.width

    def meet_at(self, t: float, shift: Floats) -> None:
        """From now on, lean towards the other key's drawing: by `shift` at time `t`, and not at all at the keys."""
        self._meeting = t, shift

    def at(self, t: float, lags: tuple[tuple[int, float], ...] = ()) -> Floats:
        """(V, 2) vertices at time `t` of the span, before any anchor. `lags` gives some parts a time of their own."""
        times = np.full(len(self.mesh.triangles), t)
        for part, own in lags:
            times[self.sheet.parts == part] = own
        vertices = self._tween.at(1 - t if self.side else t, (1 - times if self.side else times) if lags else None)
        if self._meeting:
            when, shift = self._meeting
            vertices += shift * np.interp(t, (0, when, 1), (0, 1, 0))
        return self.edge.attach(vertices)

    def bend(self, vertices: Floats, spots: Spots, reaches: Floats, segments: list[int], offsets: Floats) -> Floats:
        """Each anchor has a spot, a reach, an offset, and the segment that it keeps to, or 0."""
        anchors = spots.triangles.tobytes() + spots.weights.tobytes() + reaches.tobytes() + repr(segments).encode()
        if self._bender is None or self._bender[0] != anchors:
            spared = [self.sheet.lines_apart_from(segment) if segment else None for segment in segments]
            self._bender = anchors, Bender(self.mesh, spots, reaches, spared, self.sheet.firmness)
        return self.edge.attach(self._bender[1].bend(vertices, offsets))

    def draw(self, vertices: Floats, pen: float) -> Pixels:
        frame = self.plate.copy()
        for layer in self.layers:
            layer.paint(frame, vertices, pen)
        if self.sheet.drawing.transparent and self.sheet.drawing.line_art:
            bare = self.sheet.drawing.paper
            assert bare is not None
            packed(frame)[packed(frame) == HOLLOW] = packed(bare.colour)
        return frame
