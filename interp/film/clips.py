"""Read footage: numbered frames in folders or ZIPs, and videos."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from animestudio.archives import Limits, Member
from animestudio.pictures.alpha import no_larger
from animestudio.pictures.reader import MAX_SIDE, read_picture
from animestudio.refusals import RefusedError
from interp.engine.arrays import Pixels
from interp.film.view import LONGEST_SIDE

LIMITS = Limits(files=100_000, file_bytes=2**31, total_bytes=2**37)
MOST_FRAMES = 500_000  # in one video: nearly six hours
FRAME = 1 / 24  # seconds
PICTURES = (".png", ".tga", ".tif", ".tiff", ".jpg", ".jpeg", ".webp", ".bmp", ".psd")
VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".gif", ".ogv", ".mpg", ".mpeg", ".ts", ".m2ts", ".wmv")
# FFmpeg goes by content, and would follow a playlist to other files and addresses.
CONTAINERS = "mov,matroska,avi,gif,ogg,mpeg,mpegts,asf"
_BOUNDED = {"max_pixels": str((MAX_SIDE + 128) ** 2)}  # FFmpeg pads its rows.
NUMBERED = re.compile(r"(.*?)(\d{1,12})(\D*)")


class FootageError(RefusedError):
    """Footage that cannot be trained on. The message names the file and the cause."""


class Frame(NamedTuple):
    time: float  # seconds
    pixels: Pixels  # RGBA, no larger than the network sees it
    read: float  # the share of its clip that has been read


class Clip(NamedTuple):
    name: str
    size: int  # bytes
    frames: Callable[[], Iterator[Frame]]


def clips_among(members: list[Member]) -> list[Clip]:
    """Each video is a clip, and so is each folder's run of frames: A0001 and B0001 are of two layers."""
    clips, runs = [], defaultdict(list)
    for member in members:
        kind = "" if member.is_clutter else member.path.suffix.lower()
        if kind in VIDEOS:
            clips.append(Clip(str(member.path), member.size, partial(_video, member)))
        elif kind in PICTURES and (parts := NUMBERED.fullmatch(member.path.stem)):
            runs[str(member.path.parent / f"{parts[1].lower()}#{kind}")].append((int(parts[2]), member))
    for name, run in runs.items():
        run.sort(key=lambda frame: frame[0])
        clips.append(Clip(name, sum(member.size for _, member in run), partial(_numbered, run)))
    return clips


def _numbered(run: list[tuple[int, Member]]) -> Iterator[Frame]:
    # A gap in the numbers is a gap in time, unless they all go up in such steps.
    step = math.gcd(*(number - run[0][0] for number, _ in run)) or 1
    for done, (number, member) in enumerate(run, 1):
        pixels = read_picture(io.BytesIO(member.read()), str(member.path))
        yield Frame(number / step * FRAME, no_larger(pixels, LONGEST_SIDE), done / len(run))


def _video(member: Member) -> Iterator[Frame]:
    import av

    name, stream = member.path.name, io.BytesIO(member.read())
    try:
        with av.open(stream, "r", options={"format_whitelist": CONTAINERS, **_BOUNDED}) as container:
            if not container.streams.video:
                raise FootageError(f"{name} has no pictures in it.")
            container.streams.video[0].codec_context.options = {**_BOUNDED}
            for number, frame in enumerate(container.decode(video=0)):
                if number >= MOST_FRAMES or max(frame.width, frame.height) > MAX_SIDE:
                    raise FootageError(f"{name} has more than {MOST_FRAMES:,} frames, or {MAX_SIDE:,} px a side.")
                pixels = np.ascontiguousarray(frame.to_ndarray(format="rgba"))
                time = number * FRAME if frame.time is None else frame.time
                yield Frame(time, no_larger(pixels, LONGEST_SIDE), stream.tell() / member.size)
    except av.FFmpegError:
        cause = f"is damaged, is over {MAX_SIDE:,} px a side, or is not an MP4, MOV, MKV, WebM, AVI or GIF video"
        raise FootageError(f"{name} {cause}.") from None
