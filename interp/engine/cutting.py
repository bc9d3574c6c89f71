"""Take a key's pixels apart: the paper, which stays, and a picture for each part, whole where others cover it."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, Pixels, packed
from interp.engine.drawing import Drawing
from interp.engine.masks import disc, grown, shrunk
from interp.engine.match import Match
from interp.engine.matting import Pen, find_pen, free_of_paper, lift, paint_hidden
from interp.engine.mesh import Mesh
from interp.engine.parts import INK_REACH
from interp.engine.raster import HOLLOW, paint_triangles
from interp.engine.render import AS_IT_IS, Layer
from interp.engine.sheet import Piece, Sheet
from interp.engine.widths import find_lines

FAIR_FIT, CLOSE_FIT = 0.45, 0.9  # the share of the contours around a covered place that found their partners


class Window(NamedTuple):
    """A rectangle of a key, at the key's own size."""

    drawing: Drawing
    corner: Indices
    end: Indices

    @staticmethod
    def around(drawing: Drawing, points: Floats) -> "Window":
        margin = 6 * drawing.unit + 3
        corner = np.clip(points.min(0) - margin, 0, np.subtract(drawing.size, 1)).astype(int)
        return Window(drawing, corner, np.clip(points.max(0) + margin, corner + 1, drawing.size).astype(int))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.corner[1], self.end[1]), slice(self.corner[0], self.end[0])

    def of(self, image: Pixels) -> Pixels:
        return image[self.slices]

    def enlarge(self, mask: Mask, blur: float = 0) -> Mask:
        """A mask of the study, in this window."""
        smooth: Mask = np.asarray(mask > 0, np.uint8) * np.uint8(255)
        smooth = cv2.GaussianBlur(smooth, (0, 0), blur) if blur else smooth
        return np.asarray(self.resample(smooth, cv2.INTER_LINEAR) > 127)

    def resample(self, image: Pixels, method: int) -> Pixels:
        grid = np.column_stack([np.eye(2) / self.drawing.unit, self.drawing.to_study(self.corner + 0.5) - 0.5])
        return cv2.warpAffine(image, grid, (self.end - self.corner).tolist(), flags=method | cv2.WARP_INVERSE_MAP)


def plate_of(sheet: Sheet, other: Drawing) -> Pixels:
    """The key, (H, W, 4), with bare paper where the figure was."""
    drawing = sheet.drawing
    if drawing.paper is None:
        return drawing.pixels
    plate, window = drawing.pixels.copy(), Window.around(drawing, sheet.mesh.vertices)
    gone = window.enlarge(grown(drawing.figure, 5))
    if not drawing.transparent:
        # Faint marks just outside the mesh go with the figure, unless the other key has them too.
        meshed, corners = np.zeros(gone.shape, np.uint32), (sheet.mesh.vertices - window.corner)[sheet.mesh.triangles]
        paint_triangles(meshed, meshed, np.full((1, 1), 0xFFFFFFFF, np.uint32), corners, corners, False, *AS_IT_IS)
        gone &= (meshed > 0) | (window.of(packed(drawing.pixels)) != window.of(packed(other.pixels)))
    drawing.paper.erase(plate, window.slices, gone)
    for ruling in drawing.rulings:
        plate[ruling.window][ruling.known] = ruling.pixels[ruling.known]
    return plate


def layers_of(match: Match, nearness: Floats) -> list[Layer]:
    """A layer for each piece, from back to front. Within one, triangles go in order of (F,) `nearness`."""
    sheet, other, drawing, layers = match.sheet, match.other, match.sheet.drawing, []
    for place, piece in enumerate(sheet.pieces):
        window = Window.around(drawing, sheet.mesh.vertices[sheet.mesh.triangles[piece.triangles].ravel()])
        order = piece.triangles[np.argsort(nearness[piece.triangles], kind="stable")]
        layer = Layer(sheet.mesh, order, _figure(window), window.corner, drawing.two_valued)
        if len(sheet.pieces) > 1:
            covered = _take_piece(sheet, place, window, layer.pixels)
            near = drawing.read(grown(piece.whole - piece.seen, 12), sheet.contours.points) > 0
            near &= (sheet.point_parts == piece.number) & match.shown
            fit = match.found[near].mean() if near.any() else 0
            if fit > FAIR_FIT:
                # An outline that is a little out would not join up with this key's, so then only the inside is taken.
                margin = 0 if fit > CLOSE_FIT or match.still[sheet.spots.corners[near]].mean() > 0.5 else INK_REACH + 2
                covered &= window.enlarge(shrunk(piece.whole, margin)) | (margin == 0)
                _borrow(layer, covered, piece, other, match.vertices, margin)
        if drawing.transparent and drawing.line_art:
            packed(layer.pixels)[window.enlarge(shrunk(piece.whole, 1)) & (layer.pixels[..., 3] == 0)] = HOLLOW
        layers.append(replace(layer, lines=find_lines(layer.pixels, drawing.unit)) if drawing.paper else layer)
    return layers


def _figure(window: Window) -> Pixels:
    drawing = window.drawing
    figure = window.of(drawing.pixels).copy()
    if drawing.paper is not None and not drawing.transparent:
        # Bare paper around the figure must not hide what the figure passes over.
        edge, strength = ~window.enlarge(shrunk(drawing.figure, 2)), window.of(drawing.strength)
        figure[..., 3][edge & (strength <= drawing.paper.noise)] = 0
        if drawing.paper.shade is None and not drawing.two_valued:
            free_of_paper(figure, edge, strength, drawing.paper.colour)
    return figure


def _union(drawing: Drawing, pieces: tuple[Piece, ...]) -> Mask:
    return np.asarray(np.bitwise_or.reduce([np.zeros_like(drawing.figure), *(piece.seen for piece in pieces)]))


def _take_piece(sheet: Sheet, place: int, window: Window, pixels: Pixels) -> Mask:
    """Reduce the window's `pixels` to one piece, and return where the pieces in front covered it."""
    drawing, piece = sheet.drawing, sheet.pieces[place]
    behind, front = _union(drawing, sheet.pieces[:place]), _union(drawing, sheet.pieces[place + 1 :])
    original = window.of(drawing.pixels)
    flat = window.enlarge(drawing.flat)
    seen = window.enlarge(piece.seen, 0.8)
    mine = window.enlarge(sheet.owners == piece.number)
    if behind.any():
        pen = _pen(window, piece.seen)
        lift(
            pixels, original, seen, window.enlarge(behind, 0.8), flat, pen, drawing.unit, two_valued=drawing.two_valued
        )
    pixels[..., 3][~mine & ~window.enlarge(grown(piece.seen, INK_REACH + 3))] = 0
    if not front.any():
        return np.zeros_like(seen)
    pen = _pen(window, front)
    covered = window.enlarge(grown(front, int(np.ceil((pen.width if pen else 0) / 2 / drawing.unit)) + 2))
    whole = window.enlarge(piece.whole, 1.5)
    numbers, lined = _lined(drawing, piece.seen & grown(front, 16))
    plain = window.resample(numbers, cv2.INTER_NEAREST) * (seen & flat & ~covered)
    paint_hidden(pixels, covered, whole, plain, lined, pen, two_valued=drawing.two_valued)
    return covered


def _lined(drawing: Drawing, region: Mask) -> tuple[Indices, Mask]:
    """The segments within `region`, numbered from 1, and for each two of them whether a line should part them."""
    used, numbers = np.unique(drawing.segments * region, return_inverse=True)
    numbers, count = numbers.reshape(region.shape), len(used)
    lightness = drawing.study[..., 0]
    inked = grown(cv2.morphologyEx(lightness, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)), 1) > 6
    touching, lines = np.zeros((2, count, count))
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        border = numbers[here] != numbers[there]
        np.add.at(touching, (numbers[here][border], numbers[there][border]), 1)
        np.add.at(lines, (numbers[here][border], numbers[there][border]), inked[here][border])
    colours = np.zeros((count, 3))
    colours[numbers[drawing.flat > 0]] = drawing.study[drawing.flat > 0]
    # Two that never meet in sight are one segment if they are one colour.
    differ = np.linalg.norm(colours[:, None] - colours, axis=2) > 20
    touching, lines = touching + touching.T, lines + lines.T
    return numbers.astype(np.uint16), np.where(touching > 0, lines > 0.5 * touching, differ)


def _pen(window: Window, region: Mask) -> Pen | None:
    rim = window.enlarge(cv2.morphologyEx(region, cv2.MORPH_GRADIENT, disc(INK_REACH + 1)))
    return find_pen(window.of(window.drawing.pixels), rim, window.drawing.unit, 2 * INK_REACH + 2)


def _borrow(layer: Layer, covered: Mask, piece: Piece, other: Sheet, matched: Floats, margin: int) -> None:
    """Where the other key shows what is covered in this one, its pixels replace the guess."""
    place = next((k for k, each in enumerate(other.pieces) if each.number == piece.number), None)
    if place is None:
        return
    drawing = other.drawing
    window = Window.around(drawing, matched[layer.triangles.ravel()])
    # Pieces behind it there are not this one, and pieces in front hide it.
    strangers = _union(drawing, other.pieces[:place] + other.pieces[place + 1 :])
    if margin:
        strangers = np.asarray(strangers | (1 - drawing.figure))
    known = np.full((*window.of(drawing.pixels).shape[:2], 4), 255, np.uint8)
    known[window.enlarge(grown(strangers, INK_REACH + 2))] = 0
    there = replace(layer, mesh=Mesh(matched, layer.mesh.triangles), corner=window.corner)
    seen, sure = np.zeros((2, *layer.pixels.shape), np.uint8)
    replace(there, pixels=_figure(window)).paint(seen, layer.mesh.vertices - layer.corner)
    replace(there, pixels=known, two_valued=False).paint(sure, layer.mesh.vertices - layer.corner)
    borrowed = covered & (sure[..., 3] == 255)
    layer.pixels[borrowed] = seen[borrowed]
