"""A key made ready for matching."""

from dataclasses import dataclass

from interp.engine.arrays import Floats, Indices
from interp.engine.contours import Contours, find_contours
from interp.engine.drawing import Drawing
from interp.engine.mesh import Mesh, Spots
from interp.engine.meshing import SPACING, build_mesh


@dataclass(frozen=True, eq=False)
class Sheet:
    drawing: Drawing
    mesh: Mesh
    sources: Indices  # (V,) the `Source` of each vertex
    contours: Contours
    spots: Spots  # the contour points, on the mesh

    @property
    def islands(self) -> Indices:
        """The island of each contour point."""
        return self.mesh.islands.take(self.spots.corners[:, 0])

    def posed(self, vertices: Floats, level: int = -1) -> Contours:
        """The contour points of one level of detail, with the mesh at `vertices`."""
        contours = self.contours.level(level)
        spots = self.spots.pick(slice(len(contours.points)))
        return contours.moved(spots.on(vertices), self.mesh.strain(vertices)[0][spots.triangles])


def make_sheet(drawing: Drawing, spacing: float = SPACING) -> Sheet:
    mesh, sources = build_mesh(drawing, spacing)
    contours = find_contours(drawing)
    return Sheet(drawing, mesh, sources, contours, mesh.locate(contours.points))
