"""Searching a project's figures. Each process keeps an index for each family of skeletons, and catches it up."""

import threading
from collections import defaultdict
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from animestudio import services
from animestudio.projects.models import Project
from posematch.engine.index import CLOSE, VERY_CLOSE, Match, PoseIndex
from posematch.engine.shape_model import fit_onto
from posematch.engine.skeletons import EVERY_POINT, Floats, Skeleton, check_shape, pose_of, shapes_of
from posematch.figures import Name, Posed, card, figures_of, stored
from posematch.models import Figure
from posematch.shapes import model_of
from posematch.skeletons import skeletons_of


class SearchOptions(Posed):
    top: int = Field(default=24, ge=1, le=120, description="How many to find.")
    mirror: bool = Field(default=False, description="Find mirror images too.")
    turn: bool = Field(default=False, description="Ignore how the whole figure is turned in the picture.")
    parts: dict[str, Annotated[float, Field(ge=0, le=100)]] = Field(
        default={}, max_length=200, description="Weights. A part that is not named has 1, and 0 leaves it out."
    )
    tags: str = Field(default="", max_length=1000, description="Only pictures that this tag search finds.")
    character: Name = ""
    proposals: bool = Field(default=True, description="Include figures that nobody has confirmed.")
    without: int | None = Field(
        default=None, description="A figure to leave out, such as the one that the pose came from."
    )
    method: Literal["pose", "weights"] = Field(
        default="pose", description="weights compares in the shape model instead."
    )


class Search(SearchOptions):
    number: int = 0  # The page's, to know the answer by.


class _Shelf:
    """One family of one project."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.index = PoseIndex(skeleton)
        self.lock = threading.Lock()
        self._revision = 0

    def catch_up(self, project: Project, skeletons: dict[str, Skeleton]) -> None:
        changed = Figure.everything.filter(project=project, revision__gt=self._revision).order_by()
        fresh = defaultdict(list)
        revision = self._revision
        for row in changed.values_list("pk", "skeleton", "points", "removed", "deletion", "revision"):
            pk, key, points, removed, deletion, _ = row
            revision = max(revision, row[-1])
            self.index.remove(pk)
            if not (removed or deletion):
                fresh[key].append((pk, points))
        if fresh.keys() - skeletons.keys():
            skeletons = skeletons_of(project.pk)
        for key, rows in fresh.items():
            if key in skeletons and skeletons[key].family == self.index.body.skeleton.family:
                self.index.add([pk for pk, _ in rows], skeletons[key], np.array([points for _, points in rows], float))
        self._revision = revision


@lru_cache(maxsize=8)
def _shelf(project_id: int, created: object, skeleton: Skeleton) -> _Shelf:
    return _Shelf(skeleton)


def allowed_by(project: Project, asked: Search) -> list[int] | None:
    """The figures that pass a search's filters, or None for all. Raises RefusedError for a bad tag search."""
    if asked.proposals and not asked.character and not asked.tags.strip():
        return None
    figures = figures_of(project).order_by()
    figures = figures if asked.proposals else figures.filter(proposed=False)
    figures = figures.filter(character=asked.character) if asked.character else figures
    tagged = services.pictures_tagged(project, asked.tags) if asked.tags.strip() else None
    return [pk for pk, picture in figures.values_list("pk", "picture") if tagged is None or picture in tagged]


def search(project: Project, asked: Search, allowed: list[int] | None) -> dict[str, Any]:
    """`Found` in static/posematch/types.js. Raises PoseError."""
    skeleton, pose = asked.read(project.pk)
    check_shape(pose)
    skeletons = skeletons_of(project.pk)
    family = EVERY_POINT if skeleton.is_human else skeleton
    shelf = _shelf(project.pk, project.created, family)
    with shelf.lock:
        shelf.catch_up(project, skeletons)
        if asked.method == "weights":
            nearest = model_of(project, skeleton).nearest(pose, allowed)[: asked.top + 1]
            matches = [Match(pk, np.nan, False) for pk in nearest]
        else:
            among = None if allowed is None else np.isin(shelf.index.ids, allowed)

            matches = shelf.index.search(
                skeleton, pose, asked.top + 1, parts=asked.parts, among=among, mirror=asked.mirror, turn=asked.turn
            )
        figures = figures_of(project).in_bulk([match.id for match in matches])
        for match in matches:
            if match.id not in figures:  # It went with its picture.
                shelf.index.remove(match.id)
        total = len(shelf.index)

    weights, whole = shelf.index.body.point_weights(asked.parts), skeleton.convert(pose, family)
    results = []
    for match in [match for match in matches if match.id in figures and match.id != asked.without][: asked.top]:
        figure = figures[match.id]
        found = skeletons[figure.skeleton].convert(np.array(figure.points), family)
        laid = _laid_on(
            found, whole, weights, family, mirrored=match.mirrored, turn=asked.turn or asked.method == "weights"
        )
        verdict = {"mirrored": match.mirrored, "closeness": _closeness(match.distance)}
        results.append(card(figure) | verdict | {"query": stored(family.convert(laid, skeleton))})
    return {"number": asked.number, "skeleton": skeleton.key, "results": results, "total": total}


def _closeness(distance: float) -> str:
    if np.isnan(distance):
        return ""
    return "very close" if distance < VERY_CLOSE else "close" if distance < CLOSE else "far"


def _laid_on(found: Floats, query: Floats, weights: Floats, family: Skeleton, *, mirrored: bool, turn: bool) -> Floats:
    """The query's chosen parts, where they lie best on a result."""
    if mirrored:
        query, weights = query[family.twins] * [-1, 1, 1], weights[family.twins]
    (shape, placed), (target, shared) = shapes_of(query), shapes_of(found)
    return pose_of(fit_onto(shape, target, weights * placed * shared, turn=turn), query[:, 2] * (weights > 0))
