"""Saving and listing figures."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Max, QuerySet
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from animestudio.bin.moving import put_in_bin
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from animestudio.projects.turns import in_turn, turn_in
from posematch.engine.skeletons import FARTHEST, MOST_POINTS, Floats, PoseError, Skeleton, has_shape
from posematch.models import Figure
from posematch.skeletons import find_skeleton

MOST_IN_A_PICTURE = 200
POINTS = "[x, y, flag] in pixels, in the skeleton’s order. The flag is 2 if it shows, 1 if hidden and 0 if skipped."

Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Crop = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Key = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]
Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]


class Posed(BaseModel):
    """What is sent of any pose."""

    model_config = ConfigDict(allow_inf_nan=False, frozen=True)

    skeleton: Name
    points: Annotated[
        list[tuple[Coordinate, Coordinate, Literal[0, 1, 2]]], Field(max_length=MOST_POINTS, description=POINTS)
    ]

    def read(self, project_id: int) -> tuple[Skeleton, Floats]:
        skeleton = find_skeleton(project_id, self.skeleton)
        if len(self.points) != len(skeleton.points):
            raise PoseError(f"“{skeleton.name}” has {len(skeleton.points)} points, not {len(self.points)}.")
        return skeleton, np.array(self.points, float)


class FigureEdit(Posed):
    key: Key
    character: Name = ""
    crop: Crop | None = None
    proposed: bool = False
    removed: bool = False


def figures_of(project: Project) -> QuerySet[Figure]:
    return project.figures.filter(removed=False).select_related("picture")


def figures_in(picture: Picture) -> QuerySet[Figure]:
    """Oldest first. Asked through the project, SQLite would read all of the project's."""
    return picture.figures.filter(removed=False).order_by("pk")


def stored(pose: Floats) -> list[list[float]]:
    return [[x, y, int(flag)] if flag else [0, 0, 0] for x, y, flag in pose.round(3).tolist()]


def newest_revision(project_id: int) -> int:
    return int(Figure.everything.filter(project_id=project_id).aggregate(newest=Max("revision"))["newest"] or 0)


@contextmanager
def next_revision(project: Project) -> Iterator[int]:
    """A transaction, and the revision for what it writes. Writers take turns, so revisions appear in order."""
    with turn_in(project.pk):
        # From the clock, so that none is used again after its figure has gone with a deleted picture.
        yield max(newest_revision(project.pk) + 1, time.time_ns() // 1000)


def on_picture(picture: Picture) -> dict[str, Any]:
    return {"picture": picture, "name": picture.name, "width": picture.width, "height": picture.height}


def save_figure(project: Project, picture: Picture, edit: FigureEdit) -> Figure:
    """Add or replace a figure. One with too few points is kept, as work in progress, but cannot be found."""
    with next_revision(project) as revision:
        skeleton, pose = edit.read(project.pk)
        if Figure.everything.filter(project=project, key=edit.key).exclude(picture=picture).exists():
            raise PoseError("That figure belongs to another picture.")
        if not edit.removed and figures_in(picture).exclude(key=edit.key).count() >= MOST_IN_A_PICTURE:
            raise PoseError(f"A picture can hold {MOST_IN_A_PICTURE} figures.")
        fields = edit.model_dump(exclude={"key"}) | on_picture(picture) | {"points": stored(pose), "revision": revision}
        fields["removed"] = edit.removed or not (pose[:, 2].any() or edit.crop)
        if skeleton.guide and pose[:, 2].all() and has_shape(pose) and not (edit.proposed or edit.removed):
            undrawn = project.skeletons.filter(pk=int(skeleton.key.removeprefix("own")), guide_is_drawn=False)
            undrawn.update(guide=pose[:, :2].tolist(), guide_is_drawn=True)
        fields["deletion"] = None
        return Figure.everything.update_or_create(project=project, key=edit.key, defaults=fields)[0]


def change_figures(project: Project, figures: QuerySet[Figure], **fields: Any) -> int:
    with next_revision(project) as revision:
        return figures.update(revision=revision, **fields)


@in_turn
def delete_figures(project: Project, user: User, figures: QuerySet[Figure]) -> int:
    if count := figures.count():
        name = figures.values_list("name", flat=True)[0] + f" and {count - 1:,} more" * (count > 1)
        put_in_bin(project, user, "Landmarks", name, figures)
    return count


def characters_of(project: Project) -> list[str]:
    named = figures_of(project).exclude(character="").order_by("character")
    return list(named.values_list("character", flat=True).distinct()[:1000])


def card(figure: Figure) -> dict[str, Any]:
    """`Card` in static/posematch/types.js."""
    fields = ("id", "key", "name", "width", "height", "skeleton", "points", "crop", "character", "proposed")
    picture = figure.picture
    return {field: getattr(figure, field) for field in fields} | {
        "picture": picture and {"id": picture.pk, "thumbnail": picture.thumbnail_url, "image": picture.image_url}
    }
