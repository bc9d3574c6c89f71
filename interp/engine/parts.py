"""Step 6: cut a sheet into parts that slide over each other and stay joined where they are joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, both_keys, lengths
from interp.engine.contours import NEAR_LOOKS, Contours
from interp.engine.drawing import Drawing
from interp.engine.likeness import UNLIKE
from interp.engine.masks import blobs_of, disc, grown, hull_of, nearest_of, shrunk
from interp.engine.mesh import Mesh
from interp.engine.placing import best_placing
from interp.engine.regions import Shape
from interp.engine.sheet import BODY, Piece, Sheet

SMALLEST = 60  # study pixels
INK_REACH = 3  # study pixels beyond a line's middle that still belong to the part in front
RIGID = 0.35  # the most misfit of a prop
LOOSE = 30.0  # study pixels: a part with no point that stays this near its place on the body is not joined to it


@dataclass(frozen=True)
class Part:
    shapes: tuple[Sequence[Shape], Sequence[Shape]]  # what picks it out in each key; it may be missing from one
    depth: float = 1.0  # the body is at 0, and higher is nearer
    traced: bool = False  # its closed shapes are its exact outline, and not loose lassos


def cut_parts(
    sheets: tuple[Sheet, Sheet], regions: Sequence[Sequence[Mask]], depths: Sequence[float], matched: Sequence[Floats]
) -> tuple[Sheet, Sheet]:
    """Cut both sheets. `regions[side][k]` is part k + 1 in the study, and `matched` is each uncut sheet's match."""
    owners = both_keys(lambda side: _owners(sheets[side].drawing, regions[side]))
    numbers = [set(_numbers_in(side)) for side in owners]
    paired = sorted(numbers[0] & numbers[1] - {BODY})
    depth = [0, *depths]
    fronts = [_with_ink(side, depth) for side in owners]
    of_points = [sheet.drawing.read(side, sheet.contours.points) for sheet, side in zip(sheets, fronts, strict=True)]
    contours = [_named(sheets[side], owners[side], of_points[side], paired) for side in (0, 1)]

    def take_apart(side: int) -> tuple[list[Piece], dict[int, list[tuple[int, int, int]]]]:
        sheet, other, slips = sheets[side], sheets[1 - side], {}
        for number in paired:
            mine, theirs = (contours[k].pick(of_points[k] == number) for k in (side, 1 - side))
            if min(len(mine.points), len(theirs.points)) >= 4:
                there = owners[1 - side] == number
                slips[number] = _slip(sheet.mesh, matched[side], mine, theirs, other.drawing, there)
        own = _pieces(sheet, owners[side], sorted(numbers[side], key=lambda n: (depth[n], n)))
        parts = (piece for piece in own if piece.number != BODY)
        return own, {part.number: _joints(sheet, owners[side], own, part, slips.get(part.number)) for part in parts}

    apart = both_keys(take_apart)

    def cut(side: int) -> Sheet:
        sheet, (pieces, joints), (_, theirs) = sheets[side], apart[side], apart[1 - side]
        # What is free in either key is free in both.
        kept = [joint for number, each in joints.items() if theirs.get(number, True) for joint in each]
        mesh, origins, separate = _separate(sheet.mesh, pieces, kept)
        bare = replace(
            sheet,
            mesh=mesh,
            sources=sheet.sources[origins],
            contours=contours[side],
            pieces=tuple(separate),
            owners=fronts[side],
        )
        return replace(bare, spots=bare.locate(bare.contours.points))

    return both_keys(cut)


def _numbers_in(owners: Indices) -> list[int]:
    return [number for number in range(owners.max() + 1) if (owners == number).any()]


def _named(sheet: Sheet, owners: Indices, of_points: Indices, paired: list[int]) -> Contours:
    """A point of a part that both keys have is taken only for a point of that part, whatever lies behind it."""
    contours, named = sheet.contours, of_points[:, None] == np.array(paired, int)
    looks = contours.looks.copy()
    looks[named.any(1), NEAR_LOOKS:] = 0
    drawing = sheet.drawing
    faced = contours.points + 2 * drawing.unit * contours.normals
    outward = (drawing.read(owners, faced) != of_points) | (drawing.read(drawing.figure, faced) == 0)
    looks[named.any(1) & outward, NEAR_LOOKS // 2 :] = 0
    return replace(contours, looks=np.concatenate([looks, named * np.float32(3 * UNLIKE)], 1))


def _owners(drawing: Drawing, regions: Sequence[Mask]) -> Indices:
    """Later parts take from earlier ones. The paper goes to the nearest part, so that soft edges have an owner."""
    owners = np.zeros_like(drawing.figure)
    for number, region in enumerate(regions, 1):
        owners[region > 0] = number
    # Crumbs, such as the tip of a line, go with what they touch.
    solid = np.zeros_like(owners)
    for number in _numbers_in(owners):
        blobs, areas = blobs_of(drawing.figure & (owners == number), 4)
        solid |= (areas >= SMALLEST)[blobs]
    return owners.ravel().take(nearest_of(solid if solid.any() else drawing.figure)[1])


def _with_ink(owners: Indices, depth: Sequence[float]) -> Indices:
    """The line between two parts belongs to the one in front."""
    inked = owners.copy()
    for number in sorted(_numbers_in(owners), key=lambda number: (depth[number], number)):
        inked[grown((owners == number).view(np.uint8), INK_REACH) > 0] = number
    return inked


def _pieces(sheet: Sheet, owners: Indices, order: list[int]) -> list[Piece]:
    figure, pieces = sheet.drawing.figure, []
    for place, number in enumerate(order):
        seen = figure & (owners == number)
        if sheet.drawing.line_art and place + 1 < len(order):
            seen &= 1 - _gaps(sheet.drawing, seen, figure & np.isin(owners, order[place + 1 :]))
        whole = seen.copy()
        for front in order[place + 1 :]:
            whole |= _hidden(seen, figure & (owners == front), is_limb=number != BODY)
        covered = sheet.drawing.read(grown(whole, INK_REACH + 2), sheet.mesh.lattice()).any(1)
        pieces.append(Piece(number, seen, whole, np.flatnonzero(covered)))
    return pieces


def _gaps(drawing: Drawing, seen: Mask, front: Mask) -> Mask:
    """The paper between a limb and the body, which line art does not tell from the body itself."""
    gaps = np.zeros_like(seen)
    for segment in np.unique(drawing.segments[(seen & grown(front, 2)) > 0]):
        own: Mask = seen & (drawing.segments == segment)
        rim = grown(own, 1) - own
        if np.count_nonzero(rim & front) > 0.35 * cv2.countNonZero(rim) and own.sum() < 0.5 * front.sum():
            beside = seen & grown(own, 2) & ~own
            # A bit of the body that shows past a limb has the body around it, not along one side.
            if beside.any() and np.count_nonzero(own & hull_of(beside)) < 0.5 * own.sum():
                gaps |= own
    return gaps


def _hidden(seen: Mask, front: Mask, *, is_limb: bool) -> Mask:
    """Where a piece goes on behind `front`: straight across between the places where it goes under."""
    hidden = np.zeros_like(seen)
    blobs, areas = blobs_of(front)
    for blob in range(1, len(areas)):
        cover = np.asarray(blobs == blob, np.uint8)
        beside: Mask = seen & grown(cover, 3)
        if not beside.any():
            continue
        # Straight across between all of them would also span the open air between a shoulder and a hip.
        width = min(int(1.5 * cv2.distanceTransform(cover, cv2.DIST_L2, 3).max()) + 4, 200)
        reach = cv2.distanceTransform(1 - seen, cv2.DIST_L2, 3) <= width
        bridged = cv2.distanceTransform(np.pad(reach, width, "edge").view(np.uint8), cv2.DIST_L2, 3) > width - 1
        behind: Mask = hull_of(beside) & bridged[width:-width, width:-width]
        runs = blobs_of(grown(beside, 2))[0]
        for run in range(1, runs.max() + 1):
            behind |= hull_of(beside & (runs == run))
        if is_limb:
            # A limb needs a round root, or it comes away from the body as it swings.
            thickness = cv2.distanceTransform(seen, cv2.DIST_L2, 3).max()
            root: Mask = seen | grown(beside, int(min(thickness, 14)))
            behind = behind | cv2.morphologyEx(root, cv2.MORPH_OPEN, disc(int(min(0.7 * thickness, 10))))
        hidden |= np.asarray(behind & cover, np.uint8)
    return hidden


def _slip(mesh: Mesh, matched: Floats, mine: Contours, theirs: Contours, other: Drawing, there: Mask) -> Floats:
    """(V,) in study pixels: how far the part, going its own way, leaves each vertex's place on the body."""
    own_way = best_placing(mine, theirs)
    away = other.read(nearest_of(there & other.figure)[0], matched)
    slip = away + 0.5 * lengths(own_way(mesh.vertices) - matched) / other.unit
    # Only something that keeps its shape is believed to have flown free, unless the body is a whole scene.
    return np.asarray(slip if own_way.misfit < RIGID or other.paper is None else LOOSE * slip / (LOOSE + slip))


def _joints(
    sheet: Sheet, owners: Indices, pieces: list[Piece], piece: Piece, slip: Floats | None
) -> list[tuple[int, int, int]]:
    """(part, part, vertex) for each vertex that `piece` shares with a neighbour."""
    drawing, mesh = sheet.drawing, sheet.mesh
    border = drawing.figure & (owners != piece.number) & grown(piece.seen, 1)
    if not border.any():
        return []
    corners = {each.number: np.unique(mesh.triangles[each.triangles]) for each in pieces}
    neighbours = drawing.read(owners.ravel().take(nearest_of(border)[1]), mesh.vertices)
    shared: Indices = np.array([v for v in corners[piece.number].tolist() if v in corners[int(neighbours[v])]])
    # Where the cut runs through plain paint, the two sides are one cloth and are sewn along it.
    seam = border & shrunk((drawing.steepness < 1.5).view(np.uint8), 2)
    if not len(shared):
        return []
    if cv2.countNonZero(seam) > 6 and (slip is None or slip[shared].min() < LOOSE):
        away = drawing.read(nearest_of(seam)[0], mesh.vertices[shared])
        chosen = shared[away <= max(away.min(), 9)]
        chosen = chosen if slip is None else chosen[slip[chosen] < slip[chosen].min() + 15]
    elif slip is not None:
        chosen = shared[[slip[shared].argmin()]] if slip[shared].min() < LOOSE else shared[:0]
    else:
        # With nothing to compare, a limb is joined at the end further from its tip.
        own = mesh.vertices[corners[piece.number]]
        tip = own[lengths(own - np.average(mesh.vertices, 0, mesh.masses)).argmax()]
        chosen = shared[[lengths(mesh.vertices[shared] - tip).argmax()]]
    return [(piece.number, int(neighbours[v]), int(v)) for v in chosen]


def _separate(mesh: Mesh, pieces: list[Piece], joints: list[tuple[int, int, int]]) -> tuple[Mesh, Indices, list[Piece]]:
    """Give each piece its own copy of its triangles. Returns the mesh, each vertex's original, and the pieces."""
    count = len(mesh.vertices)
    names = np.arange((max(piece.number for piece in pieces) + 1) * count).reshape(-1, count)
    for one, other, vertex in joints:
        names[names[:, vertex] == names[one, vertex], vertex] = names[other, vertex]
    triangles = np.concatenate([names[piece.number][mesh.triangles[piece.triangles]] for piece in pieces])
    separate, used = Mesh(mesh.vertices[names.ravel() % count], triangles).piece(np.arange(len(triangles)))
    ends = np.cumsum([len(piece.triangles) for piece in pieces])
    renumbered = [
        p._replace(triangles=np.arange(end - len(p.triangles), end)) for p, end in zip(pieces, ends, strict=True)
    ]
    return separate, used % count, renumbered
