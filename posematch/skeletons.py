"""A project's skeletons: the built-in layouts and its own."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from django.contrib.auth.models import User

from animestudio.bin.moving import put_in_bin
from animestudio.projects.models import Project
from animestudio.projects.turns import in_turn
from animestudio.words import counted
from posematch.engine.body import body_of
from posematch.engine.mannequin import diagram, guide_of, stances
from posematch.engine.skeletons import LAYOUTS, PoseError, Skeleton, check_names, point_name, side_of
from posematch.models import Figure, OwnSkeleton

MOST_SKELETONS = 100


def _skeleton(row: OwnSkeleton) -> Skeleton:
    return Skeleton(row.key, row.name, tuple(row.points), tuple(map(tuple, row.bones)), tuple(map(tuple, row.guide)))


def skeletons_of(project_id: int) -> dict[str, Skeleton]:
    return LAYOUTS | {row.key: _skeleton(row) for row in OwnSkeleton.objects.filter(project_id=project_id)}


def find_skeleton(project_id: int, key: str) -> Skeleton:
    if not (skeleton := LAYOUTS.get(key) or skeletons_of(project_id).get(key)):
        raise PoseError("That skeleton is no longer in the project.")
    return skeleton


def _add(project: Project, name: str, skeleton: Skeleton, *, drawn: bool) -> Skeleton:
    if project.skeletons.count() >= MOST_SKELETONS:
        raise PoseError(f"A project can have {MOST_SKELETONS} skeletons of its own.")
    shape = {"points": skeleton.points, "bones": skeleton.bones, "guide": skeleton.guide}
    return _skeleton(project.skeletons.create(name=name[:100], guide_is_drawn=drawn, **shape))


def define_skeleton(project: Project, name: str, text: str) -> Skeleton:
    """From lines of names. Each point is joined to the next on its line. A name used again is the same point."""
    lines = [[word.strip() for word in re.split(r"[,;>\t、，]", line) if word.strip()] for line in text.splitlines()]  # noqa: RUF001
    points: dict[str, str] = {}
    for word in (word for line in lines for word in line):
        points.setdefault(point_name(word), word)
    check_names(list(points.values()))
    if not name.strip():
        raise PoseError("The skeleton needs a name.")
    places = {key: place for place, key in enumerate(points)}
    pairs = (sorted(places[point_name(word)] for word in pair) for line in lines for pair in pairwise(line))
    bones = tuple(dict.fromkeys((a, b) for a, b in pairs if a != b))
    skeleton = Skeleton("", name, tuple(points.values()), bones, diagram(len(points), bones))
    return _add(project, name.strip(), skeleton, drawn=False)


def adopt_skeleton(project: Project, skeleton: Skeleton) -> Skeleton:
    """The project's skeleton with the same points as a file's, added if there is none."""
    for known in skeletons_of(project.pk).values():
        if set(known.names) == set(skeleton.names):
            return known
    return _add(project, skeleton.name, skeleton, drawn=True)


@in_turn
def delete_skeleton(project: Project, user: User, row: OwnSkeleton) -> None:
    if count := project.figures.filter(skeleton=row.key, removed=False).count():
        raise PoseError(f"“{row.name}” is used by {counted(count, 'figure')}.")
    if Figure.everything.filter(project=project, skeleton=row.key, removed=False).exists():
        raise PoseError(f"“{row.name}” is used by landmarks in the bin.")
    put_in_bin(project, user, "Skeleton", row.name, project.skeletons.filter(pk=row.pk))


def describe(skeleton: Skeleton) -> dict[str, Any]:
    """`Skeleton` in static/posematch/types.js."""
    names = stances() if skeleton.key in LAYOUTS else ["Guide"]
    guides = {name: guide_of(skeleton, name)[:, :2] for name in names}
    return {
        "key": skeleton.key,
        "name": skeleton.name,
        "family": skeleton.family,
        "builtIn": skeleton.key in LAYOUTS,
        "names": skeleton.names,
        "labels": [name.replace("_", " ").capitalize() for name in skeleton.names],
        "sides": [side_of(name) for name in skeleton.names],
        "twins": skeleton.twins.tolist(),
        "bones": skeleton.bones,
        "limbs": [list(map(int, limb)) for limb in skeleton.limbs],
        "parts": list(body_of(skeleton).parts),
        "stances": {
            name: (1000 * (guide - guide.mean(0)) / np.ptp(guide, axis=0).max()).round(1).tolist()
            for name, guide in guides.items()
        },
    }
