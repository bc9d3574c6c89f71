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

import numpy as np
from pydantic import TypeAdapter, ValidationError

from animestudio.archives import ArchiveError, Member, Source, open_members
from animestudio.files import clean_name
from animestudio.pictures.library import add_picture
from animestudio.pictures.models import Picture
from animestudio.pictures.reader import PictureError
from animestudio.projects.models import Project
from posematch.engine.formats import Record, read_poses
from posematch.engine.skeletons import PoseError, Skeleton, check_shape
from posematch.figures import Crop, figures_of, next_revision, on_picture, stored
from posematch.models import Figure
from posematch.skeletons import adopt_skeleton

POSE_SUFFIXES = (".json", ".pts")
PICTURE_SUFFIXES = (".png", ".tga", ".tif", ".tiff", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".psd")
_crops: TypeAdapter[Crop] = TypeAdapter(Crop)


@dataclass
class Report:
    pictures: list[int] = field(default_factory=list)
    added: int = 0
    known: int = 0  # already in the project
    pictureless: int = 0
    problems: list[str] = field(default_factory=list)


def _words(path: str) -> tuple[str, ...]:
    """A path's folders and stem, without what OpenPose adds to a picture's name."""
    parts = path.replace("\\", "/").lower().split("/")
    return (
        *parts[:-1],
        re.sub(r"(_keypoints)?(\.(json|pts))$|\.(png|tga|tiff?|jpe?g|webp|gif|bmp|psd)$", "", parts[-1]),
    )


class _Pictures:
    """Finds the picture that a file means: among those that came with it, and else among the project's."""

    def __init__(self, project: Project, brought: Mapping[str, Picture]) -> None:
        self._shelves: list[dict[str, list[tuple[str, Picture]]]] = [defaultdict(list), defaultdict(list)]
        kept = ((picture.name, picture) for picture in project.pictures.all())
        for shelf, pictures in zip(self._shelves, (brought.items(), kept), strict=True):
            for path, picture in pictures:
                shelf[_words(path)[-1]].append((path, picture))

    def find(self, path: str, size: tuple[int, int] | None) -> Picture | None:
        wanted = _words(path)

        def likeness(other: str, picture: Picture) -> tuple[int, bool, bool]:
            pairs = zip(reversed(wanted), reversed(_words(other)), strict=False)
            folders = next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(wanted), len(_words(other))))
            return folders, size == (picture.width, picture.height), path.lower()[-4:] == other.lower()[-4:]

        for shelf in self._shelves:
            if scored := [(likeness(*each), each[1]) for each in shelf.get(wanted[-1], ())]:
                best = max(score for score, _ in scored)
                found = {picture for score, picture in scored if score == best}
                if len(found) > 1:
                    raise PoseError(
                        f"{len(found)} pictures could be its own. Drop the file together with its pictures."
                    )
                return found.pop()
        return None


def _place(record: Record, picture: Picture | None) -> None:
    """Bring the points to the picture's pixels. A pose is often made on a smaller copy."""
    if picture is None:
        if record.fractions:
            raise PoseError("Its points are fractions of a picture whose size is not given. Drop the picture with it.")
        return
    size = np.array([picture.width, picture.height])
    factors = size if record.fractions else size / (record.size or size)
    if not record.fractions and abs(factors[0] / factors[1] - 1) > 0.03:
        made = " × ".join(map(str, record.size or ()))
        raise PoseError(
            f"It was made on a picture of {made}, and {picture.name} is {picture.width} × {picture.height}."
        )
    record.pose[:, :2] *= factors


def _figure(project: Project, record: Record, skeleton: Skeleton, path: str, picture: Picture | None) -> Figure:
    check_shape(record.pose)
    _place(record, picture)
    points = stored(record.skeleton.convert(record.pose, skeleton))
    width, height = record.size or (1.1 * record.pose[:, :2].max(0)).clip(1).astype(int).tolist()
    name = clean_name(PurePosixPath(path.replace("\\", "/")).name)
    where = on_picture(picture) if picture else {"name": name, "width": width, "height": height}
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


def _read(project: Project, member: Member, pictures: _Pictures, report: Report) -> list[Figure]:
    figures, adopted = [], {}
    refusals: dict[str, list[int | str]] = defaultdict(list)
    records = read_poses(member.read(), member.path.name)
    if not records:
        raise PoseError(f"{member.path.name} holds no poses.")
    for record in records:
        path = str(member.path.parent / record.picture) if record.picture else str(member.path)
        try:
            check_shape(record.pose)
            if record.skeleton.key not in adopted:
                adopted[record.skeleton.key] = adopt_skeleton(project, record.skeleton)
            figures.append(
                _figure(project, record, adopted[record.skeleton.key], path, pictures.find(path, record.size))
            )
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
        for member in (member for member in members if member.path.suffix.lower() in PICTURE_SUFFIXES):
            try:
                brought[str(member.path)] = add_picture(project, io.BytesIO(member.read()), member.path.name)
            except (PictureError, ArchiveError) as error:
                report.problems.append(str(error))
        pictures = _Pictures(project, brought)
        for member in (member for member in members if member.path.suffix.lower() in POSE_SUFFIXES):
            try:
                figures += _read(project, member, pictures, report)
            except (PoseError, ArchiveError) as error:
                report.problems.append(str(error))
    report.pictures = sorted({picture.pk for picture in brought.values()})
    with next_revision(project) as revision:
        _attach_waiting(project, brought.values(), revision)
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


def _attach_waiting(project: Project, pictures: Iterable[Picture], revision: int) -> None:
    """Join figures that came without their pictures to those that come now, where the name leaves no doubt."""
    by_stem = defaultdict(set)
    for picture in pictures:
        by_stem[_words(picture.name)[-1]].add(picture)
    for figure in figures_of(project).filter(picture=None) if by_stem else ():
        found = by_stem.get(_words(figure.name)[-1], set())
        if len(found) == 1:
            (picture,) = found
            named_by_size = not figure.name.lower().endswith(POSE_SUFFIXES)  # Only COCO always gives the size.
            if not named_by_size or (figure.width, figure.height) == (picture.width, picture.height):
                project.figures.filter(pk=figure.pk).update(revision=revision, **on_picture(picture))
