"""Endless cel-like triplets whose motion is known exactly: jointed, bending, overlapping parts with inked outlines.

As in drawn animation, the lines boil, and some lines and parts are in one key only. Places are complex numbers, with
the picture from -1 to 1. The first axis of three is the first key, the in-between and the last key.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import grid_sample, interpolate

from interp.film.cutouts import REACH, SIDE

PARTS = 8
BODY = 3  # its place among them, from the back


class Triplets(NamedTuple):
    frames: Tensor  # (3, N, 3, S, S) in 0..1
    flow: Tensor  # (2, N, 2, S, S) from the in-between to each key, in pixels
    known: Tensor  # (N, 1, S, S) 1 where the flow is known


class Joint(NamedTuple):
    """A part at rest, which moves by z -> spin * z + shift."""

    centre: Tensor  # (N,)
    axis: Tensor  # (N,) its radius and direction
    spin: Tensor  # (3, N)
    shift: Tensor  # (3, N)


def _turn(angle: Tensor) -> Tensor:
    return torch.polar(torch.ones_like(angle), angle)


def _each(values: Tensor) -> Tensor:
    return values[..., None, None, None]


class Puppets:
    """One batch, drawn with Torch's random numbers."""

    def __init__(self, bank: Tensor, t: Tensor, size: int, speed: Tensor, travel: Tensor, zoom: Tensor) -> None:
        """`bank` holds cut-outs. The rest are (N,): `speed` and `zoom` are about 1, and `travel` scales the motion of
        the whole puppet, which is what a mesh follows best."""
        self.bank, self.t, self.size, self.speed, self.travel, self.zoom = bank, t, size, speed, travel, zoom
        self.count, self.coarse = len(t), size // 4
        self.time = torch.stack([-2 * t, 0 * t, 2 - 2 * t])
        axis = (torch.arange(self.coarse, device=t.device) + 0.5) * (2 / self.coarse) - 1
        self.here = axis + 1j * axis[:, None]
        self.line_art = _each(self._chance(0.25))
        self.inked = torch.maximum(_each(self._chance(0.8)), self.line_art)
        self.ink_width = _each(self._uniform(-1.6, 0.4).exp())
        self.ink = torch.rand(self.count, 3, 1, 1, device=t.device) * 0.4 * _each(self._chance(0.5))
        self.ink = self.ink + _each(self._uniform(0, 0.5) * self._chance(0.4)) * self.line_art
        self.hardness = 1 + 30 * _each(self._chance(0.12))  # two-valued lines

    def draw(self) -> Triplets:
        size, device = self.size, self.t.device
        white = torch.maximum(_each(self._chance(0.65)), self.line_art)
        shading = 0.12 * self._fine(self._field(5))[:, :1] + 0.05 * self._fine(self._field(12))[:, :1]
        ground = (torch.rand(self.count, 3, 1, 1, device=device) + shading).clamp(0, 1)
        frames = (white + (1 - white) * ground).expand(3, -1, -1, -1, -1)
        flow = torch.zeros(2, self.count, 2, size, size, device=device)
        known = torch.zeros(self.count, 1, size, size, device=device)
        boil = torch.stack([self._field(size // 8), 0 * self._field(2), self._field(size // 8)])
        boil = boil * (self._uniform(0, 1) ** 1.5 * 2.2 / size)[:, None, None]
        sway = self._field(4) * (0.04 * self.speed)[:, None, None]
        # Each key lacks some inner lines, and the in-between has those of the nearer key.
        lacking = torch.stack([self._fine(self._field(size // 20))[:, :1] for _ in range(2)])
        lines_shown = self._with_nearer((4 * (lacking + _each(self._uniform(0.2, 2.5)))).clamp(0, 1))
        for index, joint in enumerate(self._joints()):
            bend = (sway + self._field(6) * (self._uniform(0.005, 0.03) * self.speed)[:, None, None]) * (index > 0)
            place, moved = self._carry(joint, bend, boil)
            paint, cover = self._ink(place, joint.axis.abs(), lines_shown)
            if index == 0:
                shown = ((1 - white[:, 0, 0, 0]) * self._chance(0.8)).expand(3, -1)
            else:
                both = torch.stack([self._chance(0.95), self._chance(0.95)]) * self._chance(0.85)
                shown = self._with_nearer(both).clamp(min=float(index == BODY + 1))
            cover = cover * _each(shown)
            frames = torch.lerp(frames, paint, cover)
            solid = (cover[1] > 0.2) * _each(shown[0] * shown[2])
            flow = torch.lerp(flow, self._fine(moved[::2]) * (size / 2), solid)
            known = torch.maximum(known, solid)
        return Triplets(frames, flow, known)

    def _joints(self) -> Iterator[Joint]:
        """The scenery, then the parts. A limb hangs on the body or on the limb before it."""
        pace = self.time * self.speed
        body = torch.complex(self._uniform(-0.3, 0.3), self._uniform(-0.3, 0.3))
        body_spin = torch.exp(pace * self.travel * torch.complex(0.04 * self._normal(), 0.14 * self._normal()))
        body_shift = body + pace * self.travel * 0.11 * self._anywhere() - body_spin * body
        pan = pace * 0.06 * self._chance(0.4) * self._anywhere()
        yield Joint(0 * body, self._uniform(1.5, 2.5) * _turn(self._uniform(0, 7)), torch.ones_like(pan), pan)
        spin, shift, tip = body_spin, body_shift, body
        for index in range(PARTS):
            facing = _turn(self._uniform(0, 2 * math.pi))
            if index == BODY:
                centre, axis, spin, shift = body, self.zoom * self._uniform(0.45, 0.85) * facing, body_spin, body_shift
            else:
                chained = self._chance(0.4) > 0
                pivot = torch.where(chained, tip, body + facing * self.zoom * self._uniform(0.1, 0.45))
                spin, shift = torch.where(chained, spin, body_spin), torch.where(chained, shift, body_shift)
                axis = self.zoom * self._uniform(0.25, 0.6) * facing * _turn(0.6 * self._normal())
                own = torch.exp(pace * torch.complex(0.06 * self._normal(), 0.22 * self._normal()))
                slide = pace * 0.05 * self._chance(0.4) * self._anywhere()
                centre, spin, shift = pivot + 0.6 * axis, spin * own, shift + spin * (pivot - own * pivot + slide)
            tip = centre + 0.55 * axis
            yield Joint(centre, axis, spin, shift)

    def _carry(self, joint: Joint, bend: Tensor, boil: Tensor) -> tuple[Tensor, Tensor]:
        """On the coarse grid: where each frame reads the cut-out, and how far the in-between's points move."""
        spin, shift, when = (values[..., None, None] for values in (joint.spin, joint.shift, self.time))
        planes = torch.view_as_real(bend).movedim(-1, 1).repeat(3, 1, 1, 1)
        rest = rigid = (self.here + boil - shift) / spin
        for _ in range(3):
            there = grid_sample(
                planes, torch.view_as_real(rest).flatten(0, 1), padding_mode="border", align_corners=False
            )
            rest = rigid - when * torch.complex(there[:, 0], there[:, 1]).view(rigid.shape)
        place = (rest - joint.centre[:, None, None]) / joint.axis[:, None, None]
        return place, spin * (self.here + when * bend) + shift - self.here

    def _ink(self, place: Tensor, radius: Tensor, lines_shown: Tensor) -> tuple[Tensor, Tensor]:
        """A random cut-out's colours and cover."""
        texture = self.bank[torch.randint(len(self.bank), (self.count,), device=place.device)] / 255
        grid = self._fine(place).flatten(0, 1).movedim(1, -1)
        read = grid_sample(texture.repeat(3, 1, 1, 1), grid, padding_mode="border", align_corners=False)
        read = read.unflatten(0, (3, self.count))
        pixels = _each(radius * self.size / SIDE * REACH)
        edge, inner = (read[:, :, 3:4] * 2 - 1) * pixels, read[:, :, 4:] * pixels

        def within(depth: Tensor) -> Tensor:
            return (depth * self.hardness + 0.5).clamp_(0, 1)

        width = self.ink_width + 0.2
        line = torch.maximum(within(width - edge), within(width - inner) * lines_shown) * self.inked
        paint = torch.lerp(torch.maximum(read[:, :, :3], self.line_art), self.ink, line)
        return paint, within(edge + width * self.inked)

    def _with_nearer(self, keys: Tensor) -> Tensor:
        late = (self.t > 0.5).view(-1, *[1] * (keys.ndim - 2))
        return torch.stack([keys[0], torch.where(late, keys[1], keys[0]), keys[1]])

    def _field(self, cells: int) -> Tensor:
        """(N, s, s) smooth complex noise on the coarse grid."""
        noise = torch.randn(self.count, 2, cells, cells, device=self.t.device)
        noise = interpolate(noise, (self.coarse, self.coarse), mode="bicubic", align_corners=True)
        return torch.complex(noise[:, 0], noise[:, 1])

    def _fine(self, field: Tensor) -> Tensor:
        """(..., s, s) complex as (..., 2, S, S)."""
        planes = torch.view_as_real(field).movedim(-1, -3).reshape(-1, 2, self.coarse, self.coarse).contiguous()
        return interpolate(planes, (self.size, self.size), mode="bilinear").unflatten(0, field.shape[:-2])

    def _uniform(self, low: float, high: float) -> Tensor:
        return low + (high - low) * torch.rand_like(self.t)

    def _normal(self) -> Tensor:
        return torch.randn_like(self.t)

    def _anywhere(self) -> Tensor:
        return torch.complex(self._normal(), self._normal())

    def _chance(self, share: float) -> Tensor:
        return (torch.rand_like(self.t) < share).float()
