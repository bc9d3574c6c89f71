"""Write a span's drawings as a numbered sequence or as an animation."""

import re
import zipfile
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from animestudio.pictures.writer import png_bytes
from interp.engine.arrays import Indices, Pixels, packed

FRAME_RATE = 24
# An animation is held in memory whole while it is encoded.
MOST_ANIMATED_PIXELS = 400_000_000
CLEAR = 255  # the GIF palette's transparent entry
CANDIDATES = 2**16  # the commonest colours, from which that palette is chosen


class Format(StrEnum):
    ZIP = "zip"
    GIF = "gif"
    WEBP = "webp"

    @property
    def label(self) -> str:
        return {"zip": "PNG sequence", "gif": "GIF", "webp": "WebP"}[self]


def file_stem(name: str, otherwise: str = "span") -> str:
    """A name as every system accepts it for a file."""
    stem = re.sub(r"[^\w-]+", "_", name)[:60].strip("_") or otherwise
    return f"{stem}_" if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)[0-9¹²³]", stem) else stem  # Windows' devices


def write_sequence(path: Path, stem: str, drawings: Iterable[Pixels]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for number, drawing in enumerate(drawings, 1):
            archive.writestr(f"{stem}_{number:04}.png", png_bytes(drawing))


def write_animation(path: Path, kind: Format, drawings: Sequence[Pixels], exposure: int, *, bounce: bool) -> None:
    """Each drawing is held for `exposure` frames. With `bounce` the animation runs there and back."""
    shown = [*drawings, *drawings[-2:0:-1]] if bounce else drawings
    write_timed(path, kind, shown, [exposure / FRAME_RATE] * len(shown))


def write_timed(path: Path, kind: Format, drawings: Sequence[Pixels], seconds: Sequence[float]) -> None:
    """A looping animation that shows each drawing for its own time."""
    distinct = {id(drawing): drawing for drawing in drawings}
    encoded = _paletted(list(distinct.values())) if kind == Format.GIF else map(Image.fromarray, distinct.values())
    image_of = dict(zip(distinct, encoded, strict=True))
    images = [image_of[id(drawing)] for drawing in drawings]
    # Rounding the running total keeps the speed right in GIF's hundredths of a second.
    tick = 10 if kind == Format.GIF else 1
    ends = np.round(np.cumsum([0, *seconds]) * 1000 / tick).astype(int) * tick
    timing = {"save_all": True, "append_images": images[1:], "duration": np.diff(ends).tolist(), "loop": 0}
    if kind == Format.WEBP:
        images[0].save(path, "WEBP", lossless=True, quality=30, method=1, **timing)
    elif any(drawing[..., 3].min() < 128 for drawing in drawings):
        images[0].save(path, "GIF", transparency=CLEAR, disposal=2, optimize=False, **timing)
    else:
        images[0].save(path, "GIF", optimize=False, **timing)


def _paletted(drawings: Sequence[Pixels]) -> list[Image.Image]:
    """One palette for all drawings and no dither, so that flat colours stay exact and do not flicker."""
    runs = [_runs(packed(drawing).ravel()) for drawing in drawings]
    values, which = np.unique(np.concatenate([colours for colours, _ in runs]), return_inverse=True)
    areas = np.bincount(which, np.concatenate([widths for _, widths in runs]))
    rgba = values.view(np.uint8).reshape(-1, 4).astype(float)
    # GIF has no partial transparency, so a soft edge is laid on white.
    colours, seen = (255 - (255 - rgba[:, :3]) * rgba[:, 3:] / 255).round().astype(np.uint8), rgba[:, 3] >= 128
    palette = _palette(colours[seen], areas[seen]) if seen.any() else colours[:1]
    entries = np.where(seen, KDTree(palette).query(colours)[1], CLEAR).astype(np.uint8)
    images = []
    for drawing, (run_colours, widths) in zip(drawings, runs, strict=True):
        image = Image.fromarray(
            np.repeat(entries[np.searchsorted(values, run_colours)], widths).reshape(drawing.shape[:2])
        )
        image.putpalette(palette.tobytes().ljust(768, b"\xff"))
        images.append(image)
    return images


def _runs(values: Indices) -> tuple[Indices, Indices]:
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    return values[starts], np.diff(starts, append=len(values))


def _palette(colours: Pixels, areas: Indices) -> Pixels:
    """Colours that are really there, each time the one whose absence shows most.

    So a sky's many near shades leave room for a small flat colour, such as an iris.
    """
    ranked = np.argsort(-areas, kind="stable")[:CANDIDATES]
    candidates, weights = colours[ranked].astype(np.float32), areas[ranked]
    chosen, gaps = [0], np.full(len(ranked), np.inf)
    while len(chosen) < CLEAR:
        step = candidates - candidates[chosen[-1]]
        gaps = np.minimum(gaps, np.einsum("ij,ij->i", step, step))
        if not gaps.any():
            break
        chosen.append(int(np.argmax(weights * gaps)))
    return np.asarray(colours[ranked[chosen]])
