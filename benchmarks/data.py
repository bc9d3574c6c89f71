"""The drawings, tags and poses: generated, or from a data folder, and brought to each size."""

import csv
import io
import secrets
import zipfile
from dataclasses import replace
from functools import cache
from itertools import cycle, islice

import cv2
import numpy as np

from animestudio.character import SAMPLE_SPANS, draw_character
from animestudio.pictures.alpha import resized
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from benchmarks.cases import MissingError, Size
from interp.cuts.document import Paperwork
from interp.cuts.exposure import spaced
from interp.cuts.scenery import meadow
from interp.cuts.xdts import Cel, Timesheet, xdts_bytes
from posematch.engine.formats import read_poses
from posematch.engine.mannequin import random_poses
from posematch.engine.skeletons import COCO, EVERY_POINT, pose_of
from tagging.engine.variants import LINKS, variants

SMALL, USUAL, LARGE = (
    Size(name, size, "{} × {}".format(*size))
    for name, size in (("small", (480, 270)), ("usual", (1920, 1080)), ("large", (6080, 3420)))
)
_DRAWN = 300  # More tagged pictures than this are copies.


def unseen(picture):
    """The same picture under a new hash, so that no cache knows it."""
    return picture + secrets.token_bytes(8)


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def _table(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


class Data:
    def __init__(self, folder=None):
        self.folder = folder
        for name in ("keys", "scenes", "_key_files", "_cut", "_tagged", "poses"):
            setattr(self, name, cache(getattr(self, name)))

    def own(self, name):
        return self.folder / name if self.folder and (self.folder / name).exists() else None

    def keys(self, size):
        """Two. A folder's keep their shape, and are scaled to as many pixels as `size` has."""
        if not (folder := self.own("keys")):
            return [draw_character(pose, size) for pose in SAMPLE_SPANS[1][1:]]
        first, last = map(read_picture, sorted(folder.glob("[!.]*"))[:2])
        shape = np.array(first.shape[1::-1])
        shape = np.round(shape * np.sqrt(np.prod(size) / shape.prod())).astype(int).tolist()
        return [key if list(key.shape[1::-1]) == shape else resized(key, shape) for key in (first, last)]

    def scenes(self, size):
        """The keys on a painted ground that pans."""
        height, width = self.keys(size)[0].shape[:2]
        noise = np.random.default_rng(0).integers(60, 220, (20, 36, 3), np.uint8)
        ground = cv2.resize(noise, (width * 51 // 50, height), interpolation=cv2.INTER_CUBIC)
        ground = cv2.cvtColor(ground, cv2.COLOR_RGB2RGBA)
        pairs = zip(self.keys(size), (ground[:, :width], ground[:, -width:]), strict=True)
        return [np.where(key[..., 3:] > 127, key | np.uint8([0, 0, 0, 255]), behind) for key, behind in pairs]

    def key_files(self, size):
        return {name: unseen(png) for name, png in self._key_files(size).items()}

    def _key_files(self, size):
        return dict(zip(("A1.png", "A2.png"), map(png_bytes, self.keys(size)), strict=True))

    def cut_files(self, spans):
        return {name: unseen(file) if name.endswith(".png") else file for name, file in self._cut(spans).items()}

    def _cut(self, spans):
        """Two layers on a background, on twos with seven in-betweens a span. No drawing is shown twice."""
        if folder := self.own("cut"):
            if spans > 2:
                raise MissingError("Your own cut is timed as it is, in the usual row")
            return {"_".join(path.relative_to(folder).parts): path.read_bytes() for path in folder.rglob("*.*")}
        files, columns, count = {"BG.png": png_bytes(meadow(USUAL.value))}, [], spans // 2 + 1
        for place, (name, (_, *poses)) in enumerate(zip("AB", SAMPLE_SPANS, strict=False)):
            for n in range(count):
                pose = replace(poses[n % 2], x=0.3 + 0.4 * place + 0.03 * np.sin(0.7 * n))
                files[f"{name}{n + 1:04}.png"] = png_bytes(draw_character(pose, USUAL.value))
            cells = spaced([str(n + 1) for n in range(count)], 7, 2)
            columns.append((name, {frame: Cel(cell) if cell.isdigit() else cell for frame, cell in cells.items()}))
        return files | {"sheet.xdts": xdts_bytes(Timesheet(8 * spans + 2, columns, Paperwork()))}

    def tagged_files(self, count, *, tags=True):
        """Pictures, with tags.csv and hierarchy.csv."""
        pictures, hierarchy = self._tagged(min(count, _DRAWN))
        named = {f"{n:05}{suffix}": rest for n, (suffix, *rest) in enumerate(islice(cycle(pictures), count))}
        files = {name: unseen(picture) for name, (picture, _) in named.items()}
        table = _table([("file", "tags"), *((name, words) for name, (_, words) in named.items())])
        return files | {"tags.csv": table, "hierarchy.csv": hierarchy} if tags else files

    def _tagged(self, count):
        if not (folder := self.own("tags")):
            pictures = [(".png", png_bytes(pixels), " ".join(tags)) for _, pixels, tags in variants(count)]
            return pictures, _table([("child", "parent"), *LINKS])
        with (folder / "tags.csv").open(encoding="utf-8-sig", newline="") as stream:
            rows = [(folder / "images" / row["file"], row["tags"]) for row in csv.DictReader(stream)]
        pictures = [(path.suffix, path.read_bytes(), tags) for path, tags in rows[:: max(1, len(rows) // count)]]
        return pictures, (folder / "hierarchy.csv").read_bytes()

    def poses(self, count, seed=1):
        """(count, 17, 3): mannequins, or a file's poses, with each point moved by a twentieth of the radius."""
        random = np.random.default_rng(seed)
        if path := self.own("poses.json"):
            own = np.array(
                [each.skeleton.convert(each.pose, COCO) for each in read_poses(path.read_bytes(), path.name)]
            )
            poses = random.choice(own[own[..., 2].all(1)], count)
        else:
            poses = EVERY_POINT.convert(pose_of(random_poses(count, seed)), COCO)
        radii = np.linalg.norm(poses[..., :2].std(1), axis=1)[:, None, None]
        poses[..., :2] = (poses[..., :2] - poses[..., :2].mean(1, keepdims=True)) / radii
        poses[..., :2] = 256 + 70 * (poses[..., :2] + 0.05 * random.normal(size=(count, 17, 2)))
        return poses.round(2)
