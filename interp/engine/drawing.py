"""Read a key as an animator would: what is paper, what is figure, and what kind of line it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, on_white
from animestudio.refusals import RefusedError
from interp.engine.arrays import Floats, Indices, Mask, Pixels, packed
from interp.engine.masks import blobs_of, disc, grown, shrunk
from interp.engine.paper import TOLERANCE, Paper
from interp.engine.rulings import Ruling

# A figure is studied at this size whatever the picture's, which makes every later threshold free of scale.
STUDY_SIZE = 512
PADDING = 16
LINE_ART_GAP = 8
DUST = 12  # picture pixels
MOST_ISLANDS = 120
SAME_PAINT = 9.0  # in Lab


class KeysError(RefusedError):
    """A key, or a pair of keys, that cannot be in-betweened. The message names the file and the cause."""


@dataclass(frozen=True, eq=False)
class Drawing:
    key: Pixels  # (H, W, 4) straight RGBA, exactly as it came
    pixels: Pixels  # the same without its rulings
    paper: Paper | None  # None for a full scene
    strength: Mask  # (H, W) how far each pixel is from bare paper
    two_valued: bool
    line_art: bool
    origin: Floats  # the picture position of the study's top left corner
    unit: float  # picture pixels in one study pixel
    study: Floats  # (h, w, 3) Lab, on white
    figure: Mask  # (h, w) uint8: the marks, and the paper that they enclose
    rulings: Sequence[Ruling] = ()

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def transparent(self) -> bool:
        return self.paper is not None and self.paper.clear

    @property
    def figure_size(self) -> float:
        return STUDY_SIZE * self.unit

    @property
    def kind(self) -> str:
        """What sort of key it was taken for, in words."""
        ground = "full scene" if self.paper is None else "on transparency" if self.transparent else "on paper"
        line = "two-valued" if self.two_valued else "antialiased"
        return f"{'line art' if self.line_art else 'painted'}, {line}, {ground}"

    def to_picture(self, points: Floats) -> Floats:
        return np.asarray(points * self.unit + self.origin)

    def to_study(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) / self.unit)

    def read(self, image: Pixels, points: Floats) -> Pixels:
        """An image of the study's size at (..., 2) picture points, or at its nearest edge."""
        x, y = np.moveaxis(self.to_study(points).astype(int), -1, 0)
        return np.asarray(image[y.clip(0, image.shape[0] - 1), x.clip(0, image.shape[1] - 1)])

    def studied(self, marks: Mask) -> Mask:
        """The study pixels that hold any pixel of a mask of the whole picture."""
        window, origin = _window(self.origin, self.unit, self.figure.shape)
        return _marked(marks[window], origin, self.unit, self.figure.shape)

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        """The study's x and y derivative, in Lab units a pixel, of whichever channel changes most."""
        smooth = cv2.GaussianBlur(self.study, (0, 0), 0.9)
        across, down = (cv2.split(cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8)) for dx in (1, 0))
        best_x, best_y = across[0], down[0]
        for x, y in zip(across[1:], down[1:], strict=True):
            # Lightness wins near-ties, so that the slope across ink always points away from the ink.
            wins = (x * x + y * y > 4 * (best_x * best_x + best_y * best_y)).view(np.uint8)
            cv2.copyTo(x, wins, best_x)
            cv2.copyTo(y, wins, best_y)
        return best_x, best_y

    @cached_property
    def steepness(self) -> Floats:
        # OpenCV's own magnitude rounds differently from run to run, and two processes must find the same match.
        return np.asarray(np.sqrt(self.slopes[0] ** 2 + self.slopes[1] ** 2))

    @cached_property
    def flat(self) -> Mask:
        """The figure's plain paint, clear of any line."""
        return np.asarray(shrunk((self.steepness < 1.5).astype(np.uint8), 1) & self.figure)

    @cached_property
    def segments(self) -> Indices:
        """(h, w) colour segment of each study pixel, 0 on the paper. Neighbours share the ink between them."""
        labels, areas = blobs_of(self.flat)
        rest = (areas < 10).view(np.uint8)
        if rest.all():
            return self.figure.astype(np.int32)
        _, nearest = cv2.distanceTransformWithLabels(rest[labels], cv2.DIST_L2, 3)
        return np.asarray(nearest * self.figure)


def read_drawing(pixels: Pixels, name: str, paper: Paper | None) -> Drawing:
    """Study a key. `pixels` is (H, W, 4) straight RGBA, and `name` is for messages."""
    strength = paper.strength(pixels) if paper else np.full(pixels.shape[:2], 255, np.uint8)
    noise = paper.noise if paper else 0
    x, y, width, height = cv2.boundingRect(_above(strength, noise))
    if width == 0:
        raise KeysError(f"{name} is blank: there is nothing drawn on it.")
    window = np.s_[y : y + height, x : x + width]
    two_valued = is_two_valued(pixels[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1])
    clear = paper is not None and paper.clear
    marks = _marks(strength[window], noise, exact=two_valued or clear)
    _sweep(marks)
    left, top, width, height = cv2.boundingRect(marks)
    if width == 0:
        raise KeysError(f"{name} is blank: there is nothing drawn on it.")
    marks, x, y = marks[top : top + height, left : left + width], x + left, y + top

    unit = _figure_size(marks) / STUDY_SIZE
    origin = np.array([x, y]) - PADDING * unit
    shape = (int(np.ceil(height / unit)) + 2 * PADDING, int(np.ceil(width / unit)) + 2 * PADDING)
    study = cv2.cvtColor(_study(pixels, origin, unit, shape).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    marked = _marked(marks, origin - (x, y), unit, shape)
    line_art = cv2.countNonZero(cv2.morphologyEx(marked, cv2.MORPH_OPEN, disc(4))) < 0.3 * cv2.countNonZero(marked)
    if line_art:
        cut = (x == 0, y == 0, x + width == pixels.shape[1], y + height == pixels.shape[0])
        marked = _enclosed(_close_at_frame(marked, cut))
    # Enclosed white may be white paint, except on studio cels, where exact white is empty.
    figure = _solid(marked, keep_holes=not line_art and (clear or two_valued))
    return Drawing(pixels, pixels, paper, strength, two_valued, line_art, origin, unit, study, figure)


def _above(strength: Mask, level: float) -> Mask:
    return cv2.threshold(strength, level, 255, cv2.THRESH_BINARY)[1]


def _marks(strength: Mask, noise: float, *, exact: bool) -> Mask:
    faint = _above(strength, noise)
    if exact:
        return faint
    # Compression leaves faint specks, but a pale fill is broad.
    pale = cv2.morphologyEx(_above(strength, noise + 2), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    return cv2.bitwise_or(pale, _above(strength, noise + TOLERANCE))


def _sweep(marks: Mask) -> None:
    """Leave lone specks on the paper. One in a corner would otherwise set the scale that the figure is studied at."""
    cell = max(marks.shape) // 40 + 1
    rows, columns = (np.arange(0, side, cell) for side in marks.shape)
    sums = cv2.integral(marks & 1)[np.r_[rows, len(marks)]][:, np.r_[columns, marks.shape[1]]]
    counts = np.diff(np.diff(sums, axis=0), axis=1)
    groups = blobs_of(counts > 0)[0]
    sizes = np.bincount(groups.ravel(), counts.ravel())
    for row, column in np.argwhere((counts > 0) & (sizes[groups] <= min(DUST, sizes.max() / 200))):
        marks[rows[row] : rows[row] + cell, columns[column] : columns[column] + cell] = 0


def is_two_valued(pixels: Pixels) -> bool:
    """Antialiasing puts pixels between their neighbours' colours; on a two-valued cel nearly none are."""
    rows = np.ascontiguousarray(pixels[:: max(1, len(pixels) // 200)])
    rows = np.where(rows[..., 3:] == 0, np.uint8(0), rows)
    values = packed(rows)
    differs = values[:, 1:] != values[:, :-1]
    edges = values[:, 1:][differs]
    # A sample settles it for a painting, whose every pixel is an edge.
    if len(np.unique(edges[::50])) > 256 or (colours := len(np.unique(edges))) > 256:
        return False
    y, x = np.nonzero(differs[:, 1:] & differs[:, :-1])
    left, middle, right = (rows[y, x + step].astype(np.float32) for step in range(3))
    for colour in (left, middle, right):
        colour[:, :3] *= colour[:, 3:] / 255
    # A blend lies on the straight line between the two colours; a thin stripe of a third paint seldom does.
    detour = sum(np.linalg.norm(end - middle, axis=1) for end in (left, right)) - np.linalg.norm(left - right, axis=1)
    return bool(colours <= 8 or (detour < 1).sum() < 0.04 * len(edges))


def _figure_size(marks: Mask) -> float:
    """The figure's long side, or less where small figures stand far apart and each needs detail."""
    long = max(marks.shape)
    step = max(1.0, long / 128)
    shape = (int(marks.shape[0] / step) + 4, int(marks.shape[1] / step) + 4)
    coarse = _marked(marks, np.full(2, -2 * step), step, shape)
    outlines, _ = cv2.findContours(grown(coarse, 1), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    area = sum(cv2.contourArea(cv2.convexHull(outline)) for outline in outlines)
    return max(float(np.clip(2.2 * step * np.sqrt(area), long / 3, long)), 32.0)


def _resample(image: Pixels, origin: Floats, unit: float, shape: tuple[int, ...], border: int) -> Pixels:
    """Sample `image` on a grid of `unit` pixels that starts at `origin`, averaging when it shrinks."""
    shrink = np.ones(2)
    if unit > 1:
        size = np.maximum(1, np.round(np.array(image.shape[1::-1]) / unit)).astype(int)
        shrink = np.array(image.shape[1::-1]) / size
        image = cv2.resize(image, size.tolist(), interpolation=cv2.INTER_AREA)
    grid = np.column_stack([np.diag(unit / shrink), (origin + unit / 2) / shrink - 0.5])
    return cv2.warpAffine(image, grid, shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border)


def _window(origin: Floats, unit: float, shape: tuple[int, ...]) -> tuple[tuple[slice, slice], Floats]:
    """The part of the picture that a grid covers, and the grid's origin within that part."""
    x, y = np.maximum(np.floor(origin), 0).astype(int)
    right, bottom = np.ceil(origin + unit * np.array(shape[::-1])).astype(int)
    return (slice(y, bottom), slice(x, right)), origin - (x, y)


def _study(pixels: Pixels, origin: Floats, unit: float, shape: tuple[int, int]) -> Pixels:
    window, origin = _window(origin, unit, shape)
    # Repeating the border keeps the frame's edge from looking like a contour.
    return on_white(_resample(covered(pixels[window]), origin, unit, shape, cv2.BORDER_REPLICATE))


def _marked(marks: Mask, origin: Floats, unit: float, shape: tuple[int, ...]) -> Mask:
    """The study pixels that hold any mark at all, however thin."""
    cover = _resample(marks, origin, unit, shape, cv2.BORDER_CONSTANT)
    return (cover > max(0.0, 100 / max(unit, 1) ** 2 - 2)).astype(np.uint8)


def _close_at_frame(marked: Mask, cut: tuple[bool, ...]) -> Mask:
    """Rule a line along the frame between the strokes that run off it, so that they enclose the figure."""
    x, y, width, height = cv2.boundingRect(marked)
    inner = marked[y : y + height, x : x + width]
    for is_cut, side in zip(cut, (inner.T, inner, inner.T[::-1], inner[::-1]), strict=True):
        if is_cut:
            along = np.flatnonzero(side[:2].any(0))
            side[0, along[0] : along[-1]] = 1
    return marked


def _enclosed(strokes: Mask) -> Mask:
    """What strokes enclose, small gaps and all."""
    outside: Mask = 1 - _solid(grown(strokes, LINE_ART_GAP), keep_holes=False)
    # The paper flows back up to the strokes and into the corners between limbs, but not far through a gap.
    open_paper: Mask = 1 - cv2.dilate(strokes, np.ones((2, 2), np.uint8))
    for _ in range(3 * LINE_ART_GAP):
        outside = cv2.dilate(outside, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) & open_paper
    return np.asarray(1 - outside)


def _solid(marked: Mask, *, keep_holes: bool) -> Mask:
    gaps, areas = blobs_of(1 - marked, 4)
    filled = (areas < (150 if keep_holes else np.inf)).view(np.uint8)
    filled[gaps[0, 0]] = 0
    figure: Mask = filled[gaps]
    islands, areas = blobs_of(figure)
    if len(areas) <= MOST_ISLANDS:
        return figure
    # Dust on a scan stays where it is, as part of the paper.
    return np.asarray((areas > min(np.sort(areas)[-MOST_ISLANDS], 30, areas.max() - 1)).view(np.uint8)[islands])
