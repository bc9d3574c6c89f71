"""Searching a project's figures. Each process keeps an index for each family of skeletons, and catches it up."""

import threading
from collections import defaultdict
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic import Field

from animestudio import services
from animestudio.database import chunks
from animestudio.projects.models import Project
from posematch.engine.body import body_of
from posematch.engine.index import CLOSE, VERY_CLOSE, Match, PoseIndex
from posematch.engine.mannequin import guide_of
from posematch.engine.shape_model import fit_onto
from posematch.engine.skeletons import EVERY_POINT, FIGURE, Floats, Skeleton, check_shape, pose_of, shapes_of
from posematch.figures import Name, Posed, card, figures_of, stored
from posematch.models import Figure
from posematch.shapes import model_of
from posematch.skeletons import find_skeleton, skeletons_of

_AT_ONCE = 4000  # poses whose arrays stay in the processor's cache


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

    def catch_up(self, project: Project) -> None:
        changed = Figure.everything.filter(project=project, revision__gt=self._revision).order_by()
        fresh = defaultdict(list)
        revision = self._revision
        # The points as their text, since NumPy reads a library's in a fraction of the time that lists take to make.
        for row in changed.values_list(
            "pk", "skeleton", Cast("points", TextField()), "removed", "deletion", "revision"
        ):
            pk, key, points, removed, deletion, _ = row
            revision = max(revision, row[-1])
            self.index.remove(pk)
            if not (removed or deletion):
                fresh[key].append((pk, points))
        skeletons = skeletons_of(project.pk) if fresh else {}
        for key, rows in fresh.items():
            if key in skeletons and skeletons[key].family == self.index.body.skeleton.family:
                for some in chunks(rows, _AT_ONCE):
                    numbers = ",".join(points for _, points in some).replace("[", "").replace("]", "")
                    poses = np.fromstring(numbers, sep=",").reshape(len(some), -1, 3)
                    self.index.add([pk for pk, _ in some], skeletons[key], poses)
        self._revision = revision


@lru_cache(maxsize=8)
def _shelf(project_id: int, created: object, skeleton: Skeleton) -> _Shelf:
    return _Shelf(skeleton)


def allowed_by(project: Project, asked: SearchOptions) -> list[int] | None:
    """The figures that pass a search's filters, or None for all. Raises RefusedError for a bad tag search."""
    if asked.proposals and not asked.character and not asked.tags.strip():
        return None
    figures = figures_of(project).order_by()
    figures = figures if asked.proposals else figures.filter(proposed=False)
    figures = figures.filter(character=asked.character) if asked.character else figures
    tagged = services.pictures_tagged(project, asked.tags) if asked.tags.strip() else None
    return [pk for pk, picture in figures.values_list("pk", "picture") if tagged is None or picture in tagged]


class Result(NamedTuple):
    figure: Figure
    mirrored: bool
    closeness: str


def nearest(project: Project, asked: SearchOptions, allowed: list[int] | None) -> tuple[list[Result], int]:
    """The closest first, and how many figures there are to search. Raises PoseError."""
    skeleton, pose = asked.read(project.pk)
    check_shape(pose)
    shelf = _shelf(project.pk, project.created, _family_of(skeleton))
    with shelf.lock:
        shelf.catch_up(project)
        if asked.method == "weights":
            ids = model_of(project, skeleton).nearest(pose, allowed)[: asked.top + 1]
            matches = [Match(pk, np.nan, False) for pk in ids]
        else:
            among = None if allowed is None else np.isin(shelf.index.ids, allowed)
            matches = shelf.index.search(
                skeleton, pose, asked.top + 1, parts=asked.parts, among=among, mirror=asked.mirror, turn=asked.turn
            )
        # Unordered, or SQLite would walk the whole index of names to spare itself a sort.
        figures = figures_of(project).order_by().in_bulk([match.id for match in matches])
        for match in matches:
            if match.id not in figures:  # It went with its picture.
                shelf.index.remove(match.id)
        total = len(shelf.index)
    kept = [match for match in matches if match.id in figures and match.id != asked.without][: asked.top]
    return [Result(figures[match.id], match.mirrored, _closeness(match.distance)) for match in kept], total


def search(project: Project, asked: Search, allowed: list[int] | None) -> dict[str, Any]:
    """`Found` in static/posematch/types.js. Raises PoseError."""
    found, total = nearest(project, asked, allowed)
    skeleton, pose = asked.read(project.pk)
    family, turn = _family_of(skeleton), asked.turn or asked.method == "weights"
    skeletons = {key: find_skeleton(project.pk, key) for key in {each.figure.skeleton for each in found}}
    weights, whole = body_of(family).point_weights(asked.parts), skeleton.convert(pose, family)
    results = []
    for figure, mirrored, closeness in found:
        theirs = skeletons[figure.skeleton].convert(np.array(figure.points), family)
        laid = family.convert(_laid_on(theirs, whole, weights, family, mirrored=mirrored, turn=turn), skeleton)
        results.append(card(figure) | {"mirrored": mirrored, "closeness": closeness, "query": stored(laid)})
    return {"number": asked.number, "skeleton": skeleton.key, "results": results, "total": total}


def make_ready(project: Project) -> None:
    """Read the library and load the compiled code, while someone places their first points."""
    nearest(project, SearchOptions.model_construct(skeleton=FIGURE.key, points=guide_of(FIGURE).tolist()), None)


def _family_of(skeleton: Skeleton) -> Skeleton:
    return EVERY_POINT if skeleton.is_human else skeleton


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
