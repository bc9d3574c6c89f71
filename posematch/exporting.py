"""A project's figures as files."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import PurePosixPath

import numpy as np
from django.contrib.auth.models import User

from animestudio.jobs import start_job
from animestudio.jobs.models import Job
from animestudio.pictures.reader import MAX_SIDE
from animestudio.pictures.writer import png_bytes
from animestudio.projects.models import Project
from posematch.engine import formats
from posematch.engine.controlnet import skeleton_picture
from posematch.engine.formats import Record
from posematch.engine.skeletons import BODY_25, COCO, OPENPOSE, PoseError, Skeleton
from posematch.listing import Listing
from posematch.models import Figure

FORMATS = {
    "coco": "COCO keypoints, every point",
    "coco17": "COCO keypoints, 17 points",
    "body25": "OpenPose, BODY_25",
    "openpose18": "OpenPose, COCO-18",
    "controlnet": "ControlNet JSON",
    "picture": "ControlNet skeleton picture",
    "pts": "Points (.pts)",
}


def start_export(project: Project, user: User, kind: str, listing: Listing) -> Job:
    _check_format(kind)
    params = {"format": kind, "listing": asdict(listing)}
    return start_job(project, user, "posematch.export", f"Export poses: {FORMATS[kind]}", params)


def _check_format(kind: str) -> None:
    if kind not in FORMATS:
        raise PoseError("That is not a format that poses can be exported in.")


def _by_picture(figures: Iterable[Figure], skeletons: dict[str, Skeleton], kind: str) -> list[list[Record]]:
    pictures: dict[int | str, list[Record]] = {}
    for figure in figures:
        skeleton, pose = skeletons[figure.skeleton], np.array(figure.points, float)
        if kind in ("coco", "pts") or skeleton.is_human:
            if kind == "coco17":
                skeleton, pose = COCO, skeleton.convert(pose, COCO)
            details = {key: value for key in ("character", "proposed", "crop") if (value := getattr(figure, key))}
            record = Record(skeleton, pose, figure.pk, figure.name, (figure.width, figure.height), details=details)
            pictures.setdefault(figure.picture_id or figure.name, []).append(record)
    if not pictures:
        raise PoseError(
            "There are no figures to export."
            if kind in ("coco", "pts")
            else "That format is for human figures, and there are none here."
        )
    return list(pictures.values())


def _files(records: list[Record], kind: str) -> Iterator[tuple[str, bytes]]:
    """The endings and contents of one picture's files."""
    if kind == "pts":
        yield from ((f"_{n + 1}.pts" if n else ".pts", formats.write_pts(each.pose)) for n, each in enumerate(records))
    elif kind == "picture":
        size = np.array(records[0].size)
        shrink = min(MAX_SIDE / size.max(), 1)
        poses = [record.skeleton.convert(record.pose, OPENPOSE) * [shrink, shrink, 1] for record in records]
        width, height = np.maximum(size * shrink, 1).astype(int)
        yield "_pose.png", png_bytes(skeleton_picture(poses, (width, height)))
    else:
        layout = BODY_25 if kind == "body25" else OPENPOSE
        yield "_keypoints.json", formats.write_openpose(records, layout, fractions=kind == "controlnet")


def export_files(figures: Iterable[Figure], skeletons: dict[str, Skeleton], kind: str) -> Iterator[tuple[str, bytes]]:
    """Names and contents: one file for COCO, and otherwise each picture's own. Raises PoseError."""
    _check_format(kind)
    pictures = _by_picture(figures, skeletons, kind)
    if kind.startswith("coco"):
        yield "keypoints.json", formats.write_coco(pictures)
        return
    taken = set()
    for records in pictures:
        stem = PurePosixPath(records[0].picture).stem.removesuffix("_keypoints")
        for ending, content in _files(records, kind):
            name = stem + ending
            if name.lower() in taken:  # Two pictures may have one name.
                name = f"{records[0].id}/{name}"
            taken.add(name.lower())
            yield name, content
