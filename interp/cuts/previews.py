"""All layers together, with the sheet's timing, as a movie or a GIF."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from interp.cuts.assembling import Progress
from interp.cuts.cels import as_cel, drawn_box, shrunk
from interp.cuts.delivery import Source
from interp.cuts.document import USUAL_SIZE, Document
from interp.cuts.exposure import Drawing, exposed
from interp.cuts.lining import centred
from interp.engine.arrays import Pixels
from interp.export import MOST_ANIMATED_PIXELS, Format, write_timed

MOST_MOVIE_SIDE = 4096
MOST_GIF_SIDE = 1280


def write_gif(path: Path, document: Document, source: Source, progress: Progress) -> None:
    width, height = document.size or USUAL_SIZE
    to_fit_memory = math.sqrt(len(_changes(document)) * width * height / (MOST_ANIMATED_PIXELS / 4))
    factor = math.ceil(max(width / MOST_GIF_SIDE, height / MOST_GIF_SIDE, to_fit_memory))
    drawings, holds = zip(*composites(document, source, factor, progress), strict=True)
    write_timed(path, Format.GIF, drawings, [hold / document.rate for hold in holds])


def write_mp4(path: Path, document: Document, source: Source, progress: Progress) -> None:
    import av  # Slow to import.

    factor = math.ceil(max(document.size or USUAL_SIZE) / MOST_MOVIE_SIDE)
    with av.open(path, "w", "mp4", options={"movflags": "+faststart"}) as movie:
        stream = movie.add_stream("libx264", document.rate, {"crf": "16", "preset": "veryfast", "tune": "animation"})
        assert isinstance(stream, av.VideoStream)
        # Players guess the colour matrix from the size unless told, and a wrong guess shifts every flat colour.
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = codec.color_range = 1  # BT.709, studio range
        shown = 0
        for picture, hold in composites(document, source, factor, progress):
            even = np.pad(picture, [(0, side % 2) for side in picture.shape], "edge")
            if not shown:
                codec.height, codec.width = even.shape[:2]
            frame = av.VideoFrame.from_ndarray(even, "rgba").reformat(format="yuv420p", dst_colorspace="ITU709")
            for frame.pts in range(shown, shown + hold):
                movie.mux(stream.encode(frame))
            shown += hold
        movie.mux(stream.encode())


def composites(document: Document, source: Source, factor: int, progress: Progress) -> Iterator[tuple[Pixels, int]]:
    """Each picture that the cut shows, on white and `factor` times smaller, and for how many frames."""
    size = document.size or USUAL_SIZE

    @lru_cache(len(document.layers) + 8)
    def cel(layer_id: str, drawing: Drawing) -> tuple[Image.Image, tuple[int, int]] | None:
        layer = document.layers[layer_id]
        if (pixels := source(layer, drawing)) is None:
            return None
        pixels = pixels if layer.background else as_cel(pixels)
        left, top, right, bottom = drawn_box(pixels, factor)
        x, y = centred(layer.size or size, size)
        small = shrunk(pixels[top:bottom, left:right], factor)
        return Image.fromarray(small), ((x + left) // factor, (y + top) // factor)

    columns = {layer_id: exposed(layer) for layer_id, layer in document.stacked()}
    showing: dict[str, tuple[Image.Image, tuple[int, int]] | None] = dict.fromkeys(columns)
    for frame, end in pairwise([*_changes(document), document.length]):
        progress(frame, document.length, "Laying the cels together")
        picture = Image.new("RGB", (math.ceil(size[0] / factor), math.ceil(size[1] / factor)), "white")
        for layer_id, column in columns.items():
            if frame in column:
                # As in playback, a drawing that is missing leaves the one before in place.
                showing[layer_id] = (
                    (cel(layer_id, drawing) or showing[layer_id]) if (drawing := column[frame]) else None
                )
            if laid := showing[layer_id]:
                picture.paste(laid[0], laid[1], laid[0])
        yield np.asarray(picture.convert("RGBA")), end - frame


def _changes(document: Document) -> list[int]:
    frames = {frame for layer in document.layers.values() for frame in exposed(layer) if frame < document.length}
    return sorted({0, *frames})
