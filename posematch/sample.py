"""The sample character's landmarked poses.

A new studio gets the landmarks at once. Drawing the pictures takes seconds, so that waits for the first visit.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from django.db.models import QuerySet

from animestudio.character import Pose, draw_character
from animestudio.character.poses import LIBRARY_POSES
from animestudio.pictures.library import add_pixels
from animestudio.projects.models import Project
from posematch.engine.sample_joints import true_pose
from posematch.engine.skeletons import FIGURE
from posematch.figures import change_figures, figures_of, next_revision, on_picture, stored
from posematch.models import Figure

SIZE = (1280, 720)  # The sample cut's, so that any of them can be sent to it.
CHARACTER = "Sample girl"
_PREFIX = "sample-"
_FLIPPED = ("walk_1", "walk_3", "run_1", "point", "kick", "sit_chair", "lie_back")


def _drawings() -> dict[str, tuple[Pose, bool]]:
    """Each pose, with room for raised arms, and whether it faces left."""
    poses = {name: replace(pose, scale=0.9 * pose.scale) for name, pose in LIBRARY_POSES.items()}
    return {name: (pose, False) for name, pose in poses.items()} | {
        f"{name}_left": (poses[name], True) for name in _FLIPPED
    }


def add_sample_figures(project: Project) -> None:
    with next_revision(project) as revision:
        figures = []
        for name, (pose, flipped) in _drawings().items():
            points = true_pose(pose, SIZE)
            points = points[FIGURE.twins] * [-1, 1, 1] + [SIZE[0], 0, 0] if flipped else points
            where = {"key": _PREFIX + name, "name": f"{name}.png", "width": SIZE[0], "height": SIZE[1]}
            what = {"skeleton": FIGURE.key, "points": stored(points), "character": CHARACTER}
            figures.append(Figure(project=project, revision=revision, **where, **what))
        Figure.objects.bulk_create(figures, ignore_conflicts=True)
        samples = Figure.everything.filter(project=project, key__startswith=_PREFIX, picture__deletion=None)
        samples.update(removed=False, deletion=None, revision=revision)


def undrawn(project: Project) -> QuerySet[Figure]:
    return figures_of(project).filter(key__in=[_PREFIX + name for name in _drawings()], picture=None)


def draw_sample(project: Project, progress: Callable[[int, int], None]) -> None:
    figures, drawings = list(undrawn(project)), _drawings()
    for done, figure in enumerate(figures):
        progress(done, len(figures))
        pose, flipped = drawings[figure.key.removeprefix(_PREFIX)]
        pixels = draw_character(pose, SIZE)[:, :: -1 if flipped else 1]
        picture = add_pixels(project, np.ascontiguousarray(pixels), figure.name)
        change_figures(project, project.figures.filter(pk=figure.pk), **on_picture(picture))
