"""Take a key's pixels apart: the paper, which stays, and a picture for each part, whole where others cover it."""

from dataclasses import replace

import cv2
import numpy as np

from interp.engine.arrays import Floats, Mask, Pixels, packed
from interp.engine.drawing import Drawing
from interp.engine.filling import blurred_over, find_filling, paint_hidden
from interp.engine.masks import disc, grown, shrunk
from interp.engine.match import Match
from interp.engine.matting import Pen, find_pen, free_of_paper, lift
from interp.engine.mesh import Mesh
from interp.engine.parts import INK_REACH
from interp.engine.raster import HOLLOW, paint_triangles
from interp.engine.render import AS_IT_IS, Layer
from interp.engine.sheet import Piece, Sheet
from interp.engine.widths import find_lines
from interp.engine.window import Window

LEAST_FLAT = 0.25  # the share of plain paint around a part under which there are no segments to continue
CLOSE_FIT = 0.8  # the share of the contours around a covered place that found their partners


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
            covered = _take_piece(match, place, window, layer.pixels)
            near = drawing.read(grown(piece.whole - piece.seen, 12), sheet.contours.points) > 0
            near &= (sheet.point_parts == piece.number) & match.shown
            # Paint that is a little out would not join up with this key's, and a clean guess looks better.
            held = match.still[sheet.spots.corners].all(1)
            if near.any() and np.maximum(match.found, held)[near].mean() > CLOSE_FIT:
                _borrow(layer, covered, piece, other, match.vertices)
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


def _take_piece(match: Match, place: int, window: Window, pixels: Pixels) -> Mask:
    """Reduce the window's `pixels` to one piece, and return where the pieces in front covered it."""
    sheet, drawing, piece = match.sheet, match.sheet.drawing, match.sheet.pieces[place]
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
    beside = (grown(front, 24) & piece.seen) > grown(front, 5)
    if beside.any() and drawing.flat[beside].mean() < LEAST_FLAT and not drawing.two_valued:
        pixels[covered, :3] = window.resample(blurred_over(drawing, grown(front, INK_REACH + 1)), cv2.INTER_LINEAR)[
            covered
        ]
        pixels[..., 3][covered & ~whole] = 0
    elif filling := find_filling(match, piece, front):
        paint_hidden(pixels, window, covered, whole, filling, pen)
    else:
        pixels[..., 3][covered & ~whole] = 0
    return covered


def _pen(window: Window, region: Mask) -> Pen | None:
    rim = window.enlarge(cv2.morphologyEx(region, cv2.MORPH_GRADIENT, disc(INK_REACH + 1)))
    return find_pen(window.of(window.drawing.pixels), rim, window.drawing.unit, 2 * INK_REACH + 2)


def _borrow(layer: Layer, covered: Mask, piece: Piece, other: Sheet, matched: Floats) -> None:
    """Where the other key shows what is covered in this one, its pixels replace the guess."""
    place = next((k for k, each in enumerate(other.pieces) if each.number == piece.number), None)
    if place is None:
        return
    drawing = other.drawing
    window = Window.around(drawing, matched[layer.triangles.ravel()])
    # Pieces behind it there are not this one, and pieces in front hide it.
    strangers = _union(drawing, other.pieces[:place] + other.pieces[place + 1 :])
    known = np.full((*window.of(drawing.pixels).shape[:2], 4), 255, np.uint8)
    known[window.enlarge(grown(strangers, INK_REACH + 2))] = 0
    there = replace(layer, mesh=Mesh(matched, layer.mesh.triangles), corner=window.corner)
    seen, sure = np.zeros((2, *layer.pixels.shape), np.uint8)
    replace(there, pixels=_figure(window)).paint(seen, layer.mesh.vertices - layer.corner)
    replace(there, pixels=known, two_valued=False).paint(sure, layer.mesh.vertices - layer.corner)
    borrowed = covered & (sure[..., 3] == 255)
    layer.pixels[borrowed] = seen[borrowed]
