"""One key, rigged: it can be posed at any time of the span, bent by anchors, and drawn."""

from functools import cached_property

import numpy as np

from interp.engine.arap import Tween
from interp.engine.arrays import Floats, Indices, Pixels, lengths
from interp.engine.bending import Bender
from interp.engine.cutting import cut_out
from interp.engine.frame_edge import FrameEdge
from interp.engine.matching import Match
from interp.engine.mesh import Spots
from interp.engine.sheet import Sheet
from interp.engine.system import System

DEPTH_SPREAD = 40.0  # study pixels


class Puppet:
    def __init__(self, sheet: Sheet, match: Match, side: int) -> None:
        self.sheet, self.match, self.side = sheet, match, side
        self.mesh = sheet.mesh
        self.edge = FrameEdge(sheet.drawing, sheet.mesh)
        self._tween = Tween(sheet.mesh, match.vertices, match.still, match.headings)
        self._bender: tuple[bytes, Bender] | None = None
        self.plate, self.layers = cut_out(sheet.drawing, sheet.mesh, self._back_to_front())

    def at(self, t: float) -> Floats:
        """(V, 2) vertices at time `t` of the span, before any anchor."""
        return self.edge.attach(self._tween.at(1 - t if self.side else t))

    def bend(self, vertices: Floats, spots: Spots, reaches: Floats, offsets: Floats) -> Floats:
        anchors = spots.triangles.tobytes() + spots.weights.tobytes() + reaches.tobytes()
        if self._bender is None or self._bender[0] != anchors:
            self._bender = anchors, Bender(self.mesh, spots, reaches, self._firmness)
        return self.edge.attach(self._bender[1].bend(vertices, offsets))

    def draw(self, vertices: Floats) -> Pixels:
        frame = self.plate.copy()
        for layer in self.layers:
            layer.paint(frame, vertices)
        return frame

    @cached_property
    def _firmness(self) -> Floats:
        """Close detail, such as a face or a hand, gives less than a plain stretch of cloth."""
        mesh = self.mesh
        detail = mesh.smooth(np.bincount(self.sheet.spots.triangles, minlength=len(mesh.areas)) / mesh.areas, 4)
        return np.asarray(np.clip(detail / np.average(detail, weights=mesh.areas), 0.7, 2) ** 2)

    def _back_to_front(self) -> Indices:
        """Where the sheet comes to lie over itself, what can still be seen in the other key is in front."""
        mesh, spots = self.mesh, self.sheet.spots
        weight = mesh.areas.sum() / len(spots.triangles) / (DEPTH_SPREAD * self.sheet.drawing.unit) ** 2
        system = System(mesh).factor(
            mesh.areas, np.full(len(mesh.vertices), 1e-6), (spots, np.full(len(spots.triangles), weight))
        )
        seen = system.solve(spots.spread(weight * self.match.found, len(mesh.vertices))[:, None])[:, 0]
        # Between equals, what travels is more often in front than what stays.
        travel = lengths(self.match.vertices - mesh.vertices)
        return np.argsort((seen + 0.1 * travel / (travel.max() + 1e-9))[mesh.triangles].sum(1), kind="stable")
