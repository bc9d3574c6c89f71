"""COCO keypoints, OpenPose JSON and .pts files, read into and written from one form."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from posematch.engine.skeletons import (
    BODY_25,
    COCO,
    FARTHEST,
    HIDDEN,
    LAYOUTS,
    OPENPOSE,
    SKIPPED,
    VISIBLE,
    Floats,
    PoseError,
    Skeleton,
    check_names,
    has_shape,
    point_name,
)

MOST_BYTES = 2**28
_BY_LENGTH = {len(layout.points): layout for layout in (COCO, OPENPOSE, BODY_25)}
_UNKNOWN = "It is not COCO keypoints, OpenPose JSON or a .pts file."
# A foot may be well outside the canvas, but no figure in pixels is this small.
_LARGEST_FRACTION = 4


@dataclass
class Record:
    """One figure in a file."""

    skeleton: Skeleton
    pose: Floats
    id: int | str
    picture: str = ""  # The file name of its picture, if the format holds one.
    size: tuple[int, int] | None = None
    fractions: bool = False  # The points are fractions of a size that the file does not give.
    details: dict[str, Any] = field(default_factory=dict)  # `character`, `proposed` and `crop`, where given.


def read_poses(data: bytes, name: str) -> list[Record]:
    """Raises PoseError, naming the file. Figures with too few points are included."""
    try:
        if len(data) > MOST_BYTES:
            raise PoseError(f"It is larger than {MOST_BYTES // 2**20} MB.")
        if name.lower().endswith(".pts"):
            return [_read_pts(data.decode("utf-8-sig", "replace"))]
        document = json.loads(data)
        return _read_coco(document) if "annotations" in document else _read_openpose(document)
    except PoseError as error:
        raise PoseError(f"{name}: {error}") from error
    except json.JSONDecodeError as error:
        raise PoseError(f"{name} is not valid JSON (line {error.lineno}: {error.msg}).") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise PoseError(f"{name}: {_UNKNOWN}") from error


def _triples(values: Any, what: str, count: int | None = None) -> Floats:
    numbers = np.array(values, float)
    if numbers.size % 3 or (count is not None and numbers.size != 3 * count):
        wanted = f"{3 * count} for its {count} points" if count else "three for each point"
        raise PoseError(f"{what} has {numbers.size} numbers, and needs {wanted}.")
    triples = numbers.reshape(-1, 3)
    triples[np.isnan(triples).any(1) | (triples[:, 2] <= 0)] = 0
    if np.abs(triples).max(initial=0) > FARTHEST:
        raise PoseError(f"{what} has a point more than {FARTHEST:,.0f} px away.")
    return triples


def _size(holder: dict[str, Any], prefix: str = "") -> tuple[int, int] | None:
    width, height = (round(float(holder.get(prefix + side) or 0)) for side in ("width", "height"))
    return (width, height) if 0 < min(width, height) <= max(width, height) <= FARTHEST else None


def _skeleton_of(category: dict[str, Any], length: int) -> tuple[Skeleton, list[int]]:
    """A category's skeleton, and where the file keeps each of its points."""
    points = [str(point) for point in category.get("keypoints") or ()]
    if not points and length in _BY_LENGTH:
        return _BY_LENGTH[length], list(range(length))
    points = points or [str(number + 1) for number in range(length)]
    check_names(points)
    names = [point_name(point) for point in points]
    for layout in LAYOUTS.values():
        if set(layout.names) == set(names):
            return layout, [names.index(name) for name in layout.names]
    # Bones count from 1. Some tools count from 0, and some write bones to points that do not exist.
    pairs = [(int(a), int(b)) for a, b in category.get("skeleton") or ()]
    first = 0 if any(0 in pair for pair in pairs) else 1
    bones = {(min(pair) - first, max(pair) - first) for pair in pairs}
    kept = tuple(sorted((a, b) for a, b in bones if 0 <= a < b < len(points)))
    name = str(category.get("name") or f"{len(points)} points")
    return Skeleton(f"file:{' '.join(names)}", name, tuple(points), kept), list(range(len(points)))


def _read_coco(document: dict[str, Any]) -> list[Record]:
    images = {str(image["id"]): image for image in document.get("images") or ()}
    categories = {str(category["id"]): category for category in document.get("categories") or ()}
    layouts: dict[str, tuple[Skeleton, list[int]]] = {}
    records = []
    for number, figure in enumerate(document["annotations"], 1):
        if not figure.get("keypoints"):
            continue
        kind, what = (
            str(figure.get("category_id", next(iter(categories), ""))),
            f"Annotation {figure.get('id', number)}",
        )
        if kind not in layouts:
            layouts[kind] = _skeleton_of(categories.get(kind, {}), len(_triples(figure["keypoints"], what)))
        skeleton, order = layouts[kind]
        pose = _triples(figure["keypoints"], what, len(order))[order]
        flags = pose[:, 2]
        if ((flags % 1 > 0) | (flags > VISIBLE)).any():  # A detector's confidences, in which 1 does not mean covered.
            flags[flags > 0] = VISIBLE
        image = images.get(str(figure.get("image_id")), {})
        details = {key: figure[key] for key in ("character", "proposed", "crop") if key in figure}
        name = str(image.get("file_name") or "")
        records.append(Record(skeleton, pose, figure.get("id", number), name, _size(image), details=details))
    if document["annotations"] and not records:
        raise PoseError("Its annotations have no keypoints.")
    return _with_guides(records)


def _with_guides(records: list[Record]) -> list[Record]:
    """Give each skeleton that came with the file a typical pose: its most complete one."""
    for skeleton in {
        record.skeleton.key: record.skeleton for record in records if record.skeleton.key not in LAYOUTS
    }.values():
        own = [record for record in records if record.skeleton.key == skeleton.key]
        pose = max((record.pose for record in own), key=lambda pose: (bool(has_shape(pose)), (pose[:, 2] > 0).sum()))
        ring = np.exp(2j * np.pi * np.arange(len(pose)) / len(pose))
        guide, placed = np.stack([ring.real, ring.imag], 1), pose[:, 2] > SKIPPED
        if has_shape(pose):
            guide = np.where(
                placed[:, None], pose[:, :2], pose[placed, :2].mean(0) + guide * pose[placed, :2].std(0).max()
            )
        guided = replace(skeleton, guide=tuple((x, y) for x, y in guide.tolist()))
        for record in own:
            record.skeleton = guided
    return records


def _read_openpose(document: Any) -> list[Record]:
    records: list[Record] = []
    for frame in document if isinstance(document, list) else [document]:  # ComfyUI writes a list of frames.
        size = _size(frame, "canvas_") or _size(frame)
        people = [
            (each.get("pose_keypoints_2d") or each.get("pose_keypoints"), each.get("covered", []))
            for each in frame.get("people") or ()
        ]
        if "people" not in frame:  # The editors' form: pairs, with everyone in one list.
            pairs = np.array([pair or (-1, -1) for pair in frame["keypoints"]], float)
            pairs = pairs.reshape(-1, pairs.shape[-1])[:, :2]
            triples = np.column_stack([pairs, ~np.isin(pairs, (0, -1)).all(1)])
            people = [(each, []) for each in np.split(triples, 1 if len(triples) % 18 else len(triples) // 18)]
        for values, covered in (person for person in people if person[0] is not None):
            what = f"Person {len(records) + 1}"
            pose = _triples(values, what)
            if len(pose) not in _BY_LENGTH:
                raise PoseError(f"{what} has {len(pose)} points. OpenPose’s layouts have 18 or 25.")
            placed = pose[:, 2] > 0
            pose[:, 2] = placed * np.where(np.isin(np.arange(len(pose)), covered), HIDDEN, VISIBLE)
            fractions = bool(placed.any() and np.abs(pose[:, :2]).max() < _LARGEST_FRACTION)
            if fractions and size:
                pose[:, :2] *= size
            records.append(Record(_BY_LENGTH[len(pose)], pose, len(records) + 1, "", size, fractions and not size))
    return records


def _read_pts(text: str) -> Record:
    found = re.search(r"\{([^{}]*)\}", text)
    if not found:
        raise PoseError("A .pts file lists its points between { and }.")
    rows = []
    for line in filter(None, (line.strip(" \t\r,;") for line in found[1].splitlines())):
        words = re.split(r"[\s,;]+", line)
        if len(words) != 2 or not all(
            re.fullmatch(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan)", word, re.IGNORECASE) for word in words
        ):
            raise PoseError(f"“{line[:40]}” is not an x and a y, written with decimal points.")
        rows.append([float(words[0]) - 1, float(words[1]) - 1, VISIBLE])  # The format counts pixels from 1.
    stated = re.search(r"n_points\s*:\s*(\d+)", text, re.IGNORECASE)
    if stated and int(stated[1]) != len(rows):
        raise PoseError(f"It promises {stated[1]} points and has {len(rows)}.")
    skeleton, _ = _skeleton_of({"keypoints": [str(number + 1) for number in range(len(rows))]}, len(rows))
    return _with_guides([Record(skeleton, _triples(rows, "It"), 1)])[0]


def _numbers(pose: Floats, flags: Iterable[float]) -> list[float]:
    triples = zip(pose[:, :2].round(3).tolist(), flags, strict=True)
    return [number for (x, y), flag in triples for number in ((x, y, int(flag)) if flag else (0, 0, 0))]


def write_coco(pictures: Iterable[Sequence[Record]]) -> bytes:
    """Each picture's figures. Every skeleton becomes a category."""
    images, annotations, categories = [], [], dict[str, dict[str, Any]]()
    for number, records in enumerate(pictures, 1):
        width, height = records[0].size or (0, 0)
        images.append({"id": number, "file_name": records[0].picture, "width": width, "height": height})
        for record in records:
            skeleton, points = record.skeleton, record.pose[record.pose[:, 2] > SKIPPED, :2]
            if skeleton.key not in categories:
                categories[skeleton.key] = {
                    "id": len(categories) + 1,
                    "name": "person" if skeleton is COCO else skeleton.name,
                    "supercategory": "person" if skeleton.is_human else "figure",
                    "keypoints": skeleton.points,
                    "skeleton": [[a + 1, b + 1] for a, b in skeleton.bones],
                }
            box = [*points.min(0).round(3), *np.ptp(points, axis=0).round(3)] if len(points) else [0] * 4
            where = {"id": record.id, "image_id": number, "category_id": categories[skeleton.key]["id"], "iscrowd": 0}
            what = {"keypoints": _numbers(record.pose, record.pose[:, 2]), "num_keypoints": len(points)}
            annotations.append(where | what | {"bbox": box, "area": round(box[2] * box[3], 3)} | record.details)
    document = {"info": {}, "licenses": [], "images": images, "annotations": annotations}
    return json.dumps(document | {"categories": list(categories.values())}).encode()


def write_openpose(records: Sequence[Record], layout: Skeleton, *, fractions: bool = False) -> bytes:
    """One picture's figures. Confidence is exactly 1, since ControlNet drops any point with less.

    The format has no flag for a covered point, so those are listed under a key that other readers ignore.
    """
    width, height = records[0].size or (1, 1)
    people = []
    for record in records:
        pose = record.skeleton.convert(record.pose, layout)
        numbers = np.reshape(_numbers(pose, pose[:, 2] > SKIPPED), (-1, 3)) / ((width, height, 1) if fractions else 1)
        people.append(
            {"pose_keypoints_2d": numbers.ravel().tolist(), "covered": np.flatnonzero(pose[:, 2] == HIDDEN).tolist()}
        )
    return json.dumps({"version": 1.3, "people": people, "canvas_width": width, "canvas_height": height}).encode()


def write_pts(pose: Floats) -> bytes:
    """The format has no flags, so a skipped point is written as Menpo writes it."""
    rows = [f"{x + 1:.3f} {y + 1:.3f}" if flag else "nan nan" for x, y, flag in pose]
    return "\n".join(["version: 1", f"n_points: {len(rows)}", "{", *rows, "}", ""]).encode()
