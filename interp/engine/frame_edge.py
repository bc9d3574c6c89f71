"""Keep a figure that the frame cuts attached to that edge, so that the cut never shows."""

import numpy as np

from interp.engine.arrays import Floats, Mask
from interp.engine.drawing import Drawing
from interp.engine.mesh import Mesh
from interp.engine.paper import TOLERANCE
from interp.engine.system import HARD, System

EASE = 60.0  # study pixels over which the stretch is taken up
DEPTH = 4
SHORTEST_CUT = 5
# Where the other key does not touch this edge, a short flat contact is more likely a sole than a cut.
SHORTEST_LONE_CUT = 70


class FrameEdge:
    def __init__(self, drawing: Drawing, mesh: Mesh, other: Drawing) -> None:
        self._size = drawing.size
        self._cuts = [[_cut_vertices(drawing, mesh, other, axis, far) for far in (False, True)] for axis in range(2)]
        ease = mesh.masses / (EASE * drawing.unit) ** 2
        self._systems = {
            axis: System(mesh).factor(mesh.areas, ease + HARD * (near | far))
            for axis, (near, far) in enumerate(self._cuts)
            if (near | far).any()
        }

    @property
    def is_cut(self) -> bool:
        return bool(self._systems)

    def exposed(self, vertices: Floats) -> Floats:
        """(V, 2) how far each vertex must go to take its cut out of sight again."""
        back = np.zeros(vertices.shape)
        for axis, (near, far) in enumerate(self._cuts):
            back[near, axis] = np.minimum(-vertices[near, axis], 0)
            back[far, axis] = np.maximum(self._size[axis] - vertices[far, axis], 0)
        return back

    def attach(self, vertices: Floats) -> Floats:
        if not self._systems:
            return vertices
        back = self.exposed(vertices)
        for axis, system in self._systems.items():
            back[:, axis] = system.solve(HARD * back[:, [axis]])[:, 0]
        return np.asarray(vertices + back)


def _cut_vertices(drawing: Drawing, mesh: Mesh, other: Drawing, axis: int, far: bool) -> Mask:
    edge = drawing.size[axis] if far else 0
    beyond = mesh.vertices[:, axis] >= edge if far else mesh.vertices[:, axis] <= edge
    touches, also = (key.strength.take(-1 if far else 0, 1 - axis).max() > 2 * TOLERANCE for key in (drawing, other))
    if not (touches and beyond.any()):
        return np.zeros(len(beyond), bool)

    inward = -1 if far else 1
    line = int((edge - drawing.origin[axis]) / drawing.unit + 0.75 * inward)
    last, inner = (drawing.figure.take(line + inward * depth, 1 - axis) for depth in (0, DEPTH))
    along = drawing.to_study(mesh.vertices)[:, 1 - axis]
    cut = np.zeros(len(beyond), bool)
    for start, end in np.flatnonzero(np.diff(last, prepend=0, append=0)).reshape(-1, 2):
        # A round shape that only touches the edge widens quickly away from it, and is free to leave.
        wider = inner[max(start - 3 * DEPTH, 0) : end + 3 * DEPTH].sum() - (end - start)
        if end - start >= (SHORTEST_CUT if also else SHORTEST_LONE_CUT) and wider <= max(
            3 * DEPTH, 0.3 * (end - start)
        ):
            cut |= beyond & (along > start - DEPTH) & (along < end + DEPTH)
    return cut
