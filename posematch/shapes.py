"""The shape model of a project's confirmed figures."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from animestudio.projects.models import Project
from posematch.engine import survey
from posematch.engine.mannequin import examples_of
from posematch.engine.shape_model import FEWEST_POSES, ShapeModel, complete
from posematch.engine.skeletons import (
    Flags,
    Floats,
    Indices,
    PoseError,
    Shapes,
    Skeleton,
    check_shape,
    has_shape,
    pose_of,
    shapes_of,
)
from posematch.figures import figures_of, newest_revision
from posematch.skeletons import skeletons_of

MOST_MODELLED = 3000
_MOST_EXAMPLES = 500
_MOST_SLIDERS = 12


def _poses(project: Project, skeleton: Skeleton, character: str, most: int) -> tuple[list[int], Floats, int]:
    """The ids and poses of up to `most` confirmed figures, spread over the library, and how many there are."""
    kin = {key: other for key, other in skeletons_of(project.pk).items() if other.family == skeleton.family}
    figures = figures_of(project).filter(proposed=False, skeleton__in=kin).order_by("pk")
    figures = figures.filter(character=character) if character else figures
    every = list(figures.values_list("pk", flat=True))
    chosen = every if len(every) <= most else [every[number * len(every) // most] for number in range(most)]
    rows = list(figures.filter(pk__in=chosen).values_list("pk", "skeleton", "points"))
    poses = np.zeros((len(rows), len(skeleton.points), 3))
    for key in {key for _, key, _ in rows}:
        places = [place for place, row in enumerate(rows) if row[1] == key]
        poses[places] = kin[key].convert(np.array([rows[place][2] for place in places], float), skeleton)
    usable = has_shape(poses)
    return [row[0] for row, kept in zip(rows, usable, strict=True) if kept], poses[usable], len(every)


def complete_pose(project: Project, skeleton: Skeleton, pose: Floats, character: str = "") -> Floats:
    """Every point of a pose, from the few that are placed. A character's own drawings count for most."""
    check_shape(pose)
    examples, favours = [examples_of(skeleton)], [0.1]
    for name, favour in {"": 1.0, character: 10.0}.items():
        shapes, placed = shapes_of(_poses(project, skeleton, name, _MOST_EXAMPLES)[1])
        partial = np.flatnonzero(~placed.all(1) & (placed.mean(1) > 0.6))[:20]  # Each costs a millisecond.
        filled = [complete(examples[0], shapes[row], placed[row].astype(float)) for row in partial]
        examples.append(np.vstack([shapes[placed.all(1)], *filled]))
        favours.append(favour)
    shape, placed = shapes_of(pose)
    prior = np.repeat(favours, [len(group) for group in examples])
    whole = complete(np.vstack(examples), shape, placed.astype(float), prior)
    return np.where(placed[:, None], pose, pose_of(whole))


@dataclass(frozen=True)
class LibraryModel:
    skeleton: Skeleton
    points: Indices  # Those that enough figures have.
    model: ShapeModel
    ids: list[int]
    aligned: Shapes
    placed: Flags
    total: int

    def nearest(self, pose: Floats, allowed: list[int] | None = None) -> list[int]:
        """The paper's search: figures in order of the distance between weight vectors."""
        check_shape(pose[self.points])
        wanted = self.model.weights(self.model.align(*shapes_of(pose[None, self.points])))
        ids = np.array(self.ids)[np.linalg.norm(self.model.weights(self.aligned) - wanted, axis=1).argsort()]
        return list((ids if allowed is None else ids[np.isin(ids, allowed)]).tolist())

    def describe(self) -> dict[str, Any]:
        """`Model` in static/posematch/types.js."""
        model, points = self.model, self.points.tolist()

        def pairs(shapes: Shapes) -> Any:
            return pose_of(shapes)[..., :2].round(4).tolist()

        bones = tuple((points.index(a), points.index(b)) for a, b in self.skeleton.bones if a in points and b in points)
        used = Skeleton("", "", tuple(self.skeleton.points[point] for point in points), bones)
        shown = min(max(model.kept, 2), len(model.modes))
        weights = ((self.aligned - model.mean) @ model.modes[:shown].conj().T).real
        places = np.pad(weights, ((0, 0), (0, 1)))[:, :2]
        return {
            "points": points,
            "mean": pairs(model.mean),
            "modes": pairs(model.modes[:shown]),
            "deviations": np.sqrt(model.variances[:shown]).tolist(),
            "explained": model.explained[:shown].tolist(),
            "sliders": min(shown, _MOST_SLIDERS),
            "ids": self.ids,
            "weights": weights.round(4).tolist(),
            "aligned": pairs(self.aligned),
            "gaps": survey.gaps(places).tolist(),
            "doubts": [doubt._asdict() for doubt in survey.doubts(used, self.aligned, self.placed)],
            "total": self.total,
        }


def model_of(project: Project, skeleton: Skeleton, character: str = "", *, turn: bool = True) -> LibraryModel:
    """Raises PoseError if there are too few poses."""
    return _model(project, skeleton, character, turn, newest_revision(project.pk))


@lru_cache(maxsize=4)
def _model(project: Project, skeleton: Skeleton, character: str, turn: bool, revision: int) -> LibraryModel:
    ids, poses, total = _poses(project, skeleton, character, MOST_MODELLED)
    points = np.flatnonzero((poses[..., 2] > 0).sum(0) >= max(FEWEST_POSES, 0.1 * len(poses)))
    # A pose of a few points would be mostly the model's own guess.
    usable = has_shape(poses[:, points]) & (2 * (poses[:, points, 2] > 0).sum(1) >= len(points))
    shapes, placed = shapes_of(poses[usable][:, points])
    points, shapes, placed = points[placed.any(0)], shapes[:, placed.any(0)], placed[:, placed.any(0)]
    if len(shapes) < FEWEST_POSES:
        raise PoseError(f"A shape model needs at least {FEWEST_POSES} confirmed figures with this skeleton.")
    model = ShapeModel.fit(shapes, placed, turn=turn)
    return LibraryModel(
        skeleton, points, model, np.array(ids)[usable].tolist(), model.align(shapes, placed), placed, total
    )
