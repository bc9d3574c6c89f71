"""Footage as triplets on disk, with some shots held aside so that a model is judged on drawings it has not seen."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from animestudio.archives import Source, open_members
from animestudio.files import write_whole
from interp.film.clips import LIMITS, Clip, FootageError, Frame, clips_among
from interp.film.examples import Example
from interp.film.triplets import Sorter

MOST_TRIPLETS = 4000
HELD_SHARE = 0.15
INDEX = "triplets.json"

Progress = Callable[[float, str], None]  # the share done of one stage, and its name


@dataclass(frozen=True)
class Dataset:
    """Triplets are named by their number."""

    training: list[int]
    held: list[int]  # taking each held shot in turn
    counts: dict[str, int]
    version: int = 1

    @staticmethod
    def load(folder: Path) -> "Dataset | None":
        return Dataset(**json.loads((folder / INDEX).read_text())) if (folder / INDEX).exists() else None


def triplet_path(folder: Path, number: int) -> Path:
    return folder / "triplets" / f"{number:04}.npz"


def make_dataset(sources: Iterable[Source], folder: Path, progress: Progress) -> Dataset:
    """Raises FootageError, ArchiveError or PictureError."""
    sorter, rng, found = Sorter(), np.random.default_rng(0), 0
    shots: dict[int, int] = {}
    with open_members(sources, LIMITS) as members:
        clips = clips_among(members)
        if not clips:
            raise FootageError("The footage has no videos, and no numbered frames such as A0001.png.")
        triplet_path(folder, 0).parent.mkdir(parents=True, exist_ok=True)
        for frames in _with_progress(clips, progress):
            for triplet in sorter.triplets(frames):
                found += 1
                # Past the limit, each triplet has the same chance of being kept.
                number = found - 1 if found <= MOST_TRIPLETS else int(rng.integers(found))
                if number < MOST_TRIPLETS:
                    shots[number] = triplet.shot
                    Example(triplet.frames, 0.5).save(triplet_path(folder, number))
    sizes, counts = Counter(shots.values()), sorter.counts
    if len(sizes) < 2:
        raise FootageError(
            f"Fine-tuning needs triplets from two shots or more, so that one can be held aside. This footage has "
            f"them in {len(sizes)}. Of {counts['frames']:,} frames, {counts['holds']:,} are holds, {counts['cuts']:,} "
            f"follow a cut and {counts['uneven']:,} are unevenly timed."
        )
    aside = _held_shots(sizes, rng)
    places = {shot: [number for number in shots if shots[number] == shot] for shot in aside}
    turns = sorted((int(turn), n) for own in places.values() for turn, n in enumerate(rng.permutation(own).tolist()))
    dataset = Dataset(
        [number for number, shot in shots.items() if shot not in aside],
        [number for _, number in turns],
        {**counts, "shots": len(sizes), "held_shots": len(aside), "triplets": len(shots)},
    )
    write_whole(folder / INDEX, json.dumps(asdict(dataset)).encode())
    return dataset


def _with_progress(clips: list[Clip], progress: Progress) -> Iterator[Iterator[Frame]]:
    total, done = sum(clip.size for clip in clips) or 1, 0

    def frames(clip: Clip, before: int) -> Iterator[Frame]:
        for frame in clip.frames():
            progress((before + frame.read * clip.size) / total, "Finding triplets")
            yield frame

    for clip in clips:
        yield frames(clip, done)
        done += clip.size


def _held_shots(sizes: Counter[int], rng: np.random.Generator) -> set[int]:
    """Shots at random, up to the held share of the triplets, or else the smallest one."""
    held, room = set(), HELD_SHARE * sizes.total()
    for shot in rng.permutation(list(sizes)).tolist():
        if sizes[shot] <= room:
            held.add(shot)
            room -= sizes[shot]
    return held or {min(sizes, key=sizes.__getitem__)}
