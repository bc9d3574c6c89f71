"""Bringing pose files, and the pictures beside them, into a project."""

import hashlib
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from animestudio.archives import Member, Source, open_members
from animestudio.files import clean_name
from animestudio.pictures.library import add_picture
from animestudio.pictures.models import Picture
from animestudio.pictures.reader import SUFFIXES
from animestudio.projects.models import Project
from animestudio.refusals import RefusedError
from posematch.engine.formats import Record, read_poses
from posematch.engine.skeletons import Floats, PoseError, Skeleton, check_shape
from posematch.figures import Crop, figures_of, next_revision, on_picture, stored
from posematch.models import Figure
from posematch.pairing import Pairing, Size
from posematch.skeletons import adopt_skeleton

POSE_SUFFIXES = (".json", ".pts")
_crops: TypeAdapter[Crop] = TypeAdapter(Crop)


@dataclass
class Report:
    pictures: list[int] = field(default_factory=list)
    added: int = 0
    known: int = 0  # already in the project
    pictureless: int = 0
    problems: list[str] = field(default_factory=list)


def _scale(size: Size, picture: Picture) -> Floats:
    """From the size that a pose was made at to the picture's. A pose is often made on a smaller copy."""
    factors = np.array([picture.width, picture.height]) / np.array(size or (picture.width, picture.height))
    if size and abs(factors[0] / factors[1] - 1) > 0.03:
        made = f"It was made on a picture of {size[0]} × {size[1]}"
        raise PoseError(f"{made}, and {picture.name} is {picture.width} × {picture.height}.")
    return np.asarray(factors, float)


def _whereabouts(record: Record, file_name: str, pictures: set[Picture]) -> dict[str, Any]:
    """A figure's picture, name and size. It brings the record's points to that picture's pixels."""
    if len(pictures) > 1:
        raise PoseError(f"{len(pictures)} pictures could be its own. Drop the file together with its pictures.")
    if pictures:
        (picture,) = pictures
        record.pose[:, :2] *= (picture.width, picture.height) if record.fractions else _scale(record.size, picture)
        return on_picture(picture)
    if record.fractions:
        raise PoseError("Its points are fractions of a picture whose size is not given. Drop the picture with it.")
    name = record.picture or (
        f"{PurePosixPath(file_name).stem.removesuffix('_keypoints')}.png" if record.size else file_name
    )
    width, height = record.size or (1.1 * record.pose[:, :2].max(0)).clip(1).astype(int).tolist()
    # With its folder, which may be all that tells it from another character's drawing.
    return {"name": "/".join(map(clean_name, re.split(r"[/\\]+", name)[-2:]))[-200:], "width": width, "height": height}


def _figure(project: Project, record: Record, skeleton: Skeleton, where: dict[str, Any]) -> Figure:
    points = stored(record.skeleton.convert(record.pose, skeleton))
    figure = Figure(project=project, skeleton=skeleton.key, points=points, **where)
    figure.character = str(record.details.get("character") or "").strip()[:100]
    figure.proposed = record.details.get("proposed") is True
    with suppress(ValidationError):
        figure.crop = _crops.validate_python(record.details.get("crop"))
    return figure


def _identity(figure: Figure) -> str:
    return json.dumps(
        [figure.picture_id or figure.name, figure.skeleton, [[round(float(n), 1) for n in p] for p in figure.points]]
    )


def _read(project: Project, member: Member, pairing: Pairing, report: Report) -> list[Figure]:
    figures, adopted = [], {}
    refusals: dict[str, list[int | str]] = defaultdict(list)
    records = read_poses(member.read(), member.path.name)
    if not records:
        raise PoseError(f"{member.path.name} holds no poses.")
    paths = [str(member.path.parent / record.picture if record.picture else member.path) for record in records]
    pictures = pairing.pair({path: record.size for path, record in zip(paths, records, strict=True)})
    for path, record in zip(paths, records, strict=True):
        try:
            check_shape(record.pose)
            if record.skeleton.key not in adopted:
                adopted[record.skeleton.key] = adopt_skeleton(project, record.skeleton)
            where = _whereabouts(record, member.path.name, pictures[path])
            figures.append(_figure(project, record, adopted[record.skeleton.key], where))
        except PoseError as error:
            refusals[str(error)].append(record.id)
    for reason, ids in refusals.items():
        which = f"figure {ids[0]}" if len(ids) == 1 else f"{len(ids):,} figures"
        report.problems.append(f"{member.path.name}: left out {which}. {reason}")
    return figures


def import_files(project: Project, sources: Iterable[Source], brought: Mapping[str, Picture] | None = None) -> Report:
    """Pose files, pictures and ZIPs of them. `brought` are pictures already added, by their paths in the same drop.

    A bad file is reported and the rest go in. Importing twice adds nothing. Raises ArchiveError.
    """
    report, brought = Report(), dict(brought or {})
    figures: list[Figure] = []
    with open_members(sources) as every:
        members = [member for member in every if not member.is_clutter]
        for member in (member for member in members if member.path.suffix.lower() in SUFFIXES):
            try:
                brought[str(member.path)] = add_picture(project, io.BytesIO(member.read()), member.path.name)
            except RefusedError as error:
                report.problems.append(str(error))
        pairing = Pairing(brought.items(), ((picture.name, picture) for picture in project.pictures.all()))
        for member in (member for member in members if member.path.suffix.lower() in POSE_SUFFIXES):
            try:
                figures += _read(project, member, pairing, report)
            except RefusedError as error:
                report.problems.append(str(error))
    report.pictures = sorted({picture.pk for picture in brought.values()})
    with next_revision(project) as revision:
        _attach_waiting(project, brought, revision)
        names = {figure.name for figure in figures}
        others = figures_of(project).select_related(None)
        seen = {_identity(figure) for figure in (others.filter(name__in=names) if len(names) < 900 else others)}
        fresh = {identity: figure for figure in figures if (identity := _identity(figure)) not in seen}
        for identity, figure in fresh.items():
            figure.key, figure.revision = hashlib.sha256(f"{revision}{identity}".encode()).hexdigest()[:32], revision
        Figure.objects.bulk_create(fresh.values(), batch_size=500)
    report.added, report.known = len(fresh), len(figures) - len(fresh)
    report.pictureless = sum(figure.picture_id is None for figure in fresh.values())
    del report.problems[50:]
    return report


def _attach_waiting(project: Project, brought: Mapping[str, Picture], revision: int) -> None:
    """Join figures that came without their pictures to those that come now, where the name leaves no doubt."""
    waiting = list(figures_of(project).filter(picture=None)) if brought else []
    # A figure keeps its pose file's name only where that file gave no size.
    sizes = {
        each.name: None if each.name.lower().endswith(POSE_SUFFIXES) else (each.width, each.height) for each in waiting
    }
    found = Pairing(brought.items()).pair(sizes)
    for figure in (figure for figure in waiting if len(found[figure.name]) == 1):
        (picture,), pose = found[figure.name], np.array(figure.points, float)
        with suppress(PoseError):  # A picture of another shape is another picture.
            pose[:, :2] *= _scale(sizes[figure.name], picture)
            project.figures.filter(pk=figure.pk).update(revision=revision, points=stored(pose), **on_picture(picture))
