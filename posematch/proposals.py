"""Proposing landmarks from the picture: by the character's own drawings, or else by the pose model."""

import os
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import numpy as np
from django.contrib.auth.models import User

from animestudio.hub import model_folder
from animestudio.jobs import start_job
from animestudio.jobs.models import Job
from animestudio.pictures.models import Picture
from animestudio.projects.models import Project
from animestudio.refusals import RefusedError
from posematch.engine import dwpose
from posematch.engine.cutout import Box, Cutout, Pixels
from posematch.engine.mannequin import examples_of
from posematch.engine.proposing import Proposer, Reference
from posematch.engine.shape_model import complete, most_varied
from posematch.engine.skeletons import (
    EVERY_POINT,
    SKIPPED,
    VISIBLE,
    Floats,
    PoseError,
    Skeleton,
    has_shape,
    pose_of,
    shapes_of,
)
from posematch.figures import FigureEdit, figures_in, figures_of, next_revision, save_figure, stored
from posematch.listing import Listing
from posematch.models import Figure
from posematch.skeletons import find_skeleton, skeletons_of

MOST_REFERENCES = 8
MOST_PROPOSED = 20_000
_LANDMARK_FIRST = "Landmark one drawing of this character first, and the rest can be proposed from it."

Propose = Callable[[Pixels, Box | None], Floats]


def start_proposing(
    project: Project, user: User, skeleton: str, character: str, chosen: list[int] | None, name: str = ""
) -> Job:
    """For those of the `chosen` pictures, or else of all with `name` in theirs, that have no landmarks."""
    wanted = None if chosen is None else set(chosen)
    bare = Listing("bare", "" if chosen else name).pictures(project)
    pictures = [pk for pk in bare.values_list("pk", flat=True) if wanted is None or pk in wanted]
    if not pictures:
        raise PoseError("All of those pictures have landmarks already.")
    if len(pictures) > MOST_PROPOSED:
        raise PoseError(f"One job can propose for {MOST_PROPOSED:,} pictures. Narrow the list by name.")
    params = {"pictures": pictures, "skeleton": find_skeleton(project.pk, skeleton).key, "character": character}
    return start_job(project, user, "posematch.propose", f"Propose landmarks for {len(pictures):,} pictures", params)


def references_of(project: Project, skeleton: Skeleton, character: str, without: str = "") -> list[Figure]:
    """The most varied of a character's confirmed drawings that have most of their points, all in one layout."""
    kin = [key for key, other in skeletons_of(project.pk).items() if other.family == skeleton.family]
    drawn = figures_of(project).filter(character=character, skeleton__in=kin, proposed=False, picture__isnull=False)
    figures = [
        figure for figure in drawn.exclude(key=without).order_by("-pk")[:200] if _is_whole(np.array(figure.points))
    ]
    if not figures:
        return []
    counts = Counter(figure.skeleton for figure in figures)
    key = skeleton.key if skeleton.key in counts else counts.most_common(1)[0][0]
    figures = [figure for figure in figures if figure.skeleton == key]
    varied = most_varied(*shapes_of(np.array([figure.points for figure in figures])), MOST_REFERENCES)
    return [figures[place] for place in varied]


def _is_whole(pose: Floats) -> bool:
    return bool(has_shape(pose) and (pose[:, 2] > 0).mean() > 0.5)


def _in_layout(pose: Floats, source: Skeleton, target: Skeleton) -> Floats:
    """The shape model fills in the points that only the target has."""
    if source.key == target.key or not has_shape(pose):
        return source.convert(pose, target)
    shape, placed = shapes_of(source.convert(pose, EVERY_POINT))
    whole = np.where(placed, shape, complete(examples_of(EVERY_POINT), shape, placed.astype(float)))
    return EVERY_POINT.convert(
        pose_of(whole, np.where(placed | ~np.isin(EVERY_POINT.names, source.names), VISIBLE, SKIPPED)), target
    )


@lru_cache(maxsize=4)
def _proposer(skeleton: Skeleton, figures: tuple[Figure, ...], revision: int) -> Proposer:
    references = []
    for figure in figures:
        assert figure.picture
        with suppress(PoseError):  # Landmarks on blank paper teach nothing.
            references.append(Reference.of(skeleton, figure.picture.pixels(), np.array(figure.points), figure.crop))
    if not references:
        raise PoseError("Nothing is drawn under this character’s landmarks.")
    return Proposer(skeleton, references)


def from_references(project: Project, skeleton: Skeleton, references: list[Figure], *, wary: bool = False) -> Propose:
    source = skeletons_of(project.pk)[references[0].skeleton]
    proposer = _proposer(source, tuple(references), max(figure.revision for figure in references))
    return lambda pixels, crop: _in_layout(proposer.propose(Cutout.of(pixels, crop), wary=wary), source, skeleton)


@lru_cache(maxsize=1)
def _network(name: str) -> dwpose.PoseNetwork:
    try:
        return dwpose.PoseNetwork(model_folder(name, [dwpose.HUB_FILE]) / dwpose.HUB_FILE)
    except RefusedError as error:
        raise PoseError(f"{_LANDMARK_FIRST} {error}") from error


def from_network(skeleton: Skeleton) -> Propose:
    if not skeleton.is_human:
        raise PoseError(_LANDMARK_FIRST)
    network = _network(os.environ.get("ANIMESTUDIO_POSE_MODEL") or dwpose.HUB_NAME)

    def propose(pixels: Pixels, crop: Box | None) -> Floats:
        bounds = Cutout.of(pixels, crop).box
        pose = network.estimate(pixels, crop or bounds)
        if not has_shape(pose):
            raise PoseError("The pose model found no figure. Crop closer, or click a few points.")
        return _in_layout(pose, dwpose.WHOLE_BODY, skeleton)

    return propose


def propose_figure(project: Project, picture: Picture, skeleton: Skeleton, character: str, propose: Propose) -> bool:
    """Give a picture a proposed figure, unless someone has landmarked it meanwhile. Raises PoseError."""
    figures = figures_in(picture)
    if figures.exists():
        return False
    points = stored(propose(picture.pixels(), None))
    edit = {
        "key": uuid.uuid4().hex,
        "skeleton": skeleton.key,
        "points": points,
        "character": character,
        "proposed": True,
    }
    with next_revision(project):
        return not figures.exists() and bool(save_figure(project, picture, FigureEdit.model_validate(edit)))
