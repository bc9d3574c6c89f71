"""All that a span's drawings are made from, read from the database once, and the drawings that it gives."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from animestudio.pictures.models import Picture
from interp.choosing import Choice, choices_of
from interp.edits import AnchorEdit, Edits
from interp.engine.arrays import Pixels
from interp.engine.drawing import KeysError
from interp.engine.flowing import handover
from interp.engine.motion import Course, Motion, Pose
from interp.engine.painting import painted
from interp.film import frames as film
from interp.film.methods import Method, method_for
from interp.footage.library import Chosen, chosen_model
from interp.models import Span
from interp.motions import motion_of

# Raise it when the engine draws differently, so that frames which a cut has kept are drawn again.
ENGINE = 2


class Neighbour(NamedTuple):
    """A span that the motion flows on from, or into."""

    span: int
    keys: tuple[Picture, Picture]
    edits: Edits


@dataclass(frozen=True, eq=False)
class Recipe:
    keys: tuple[Picture, Picture]
    edits: Edits
    neighbours: Mapping[int, Neighbour]  # at the first key (0) and the last (1)
    pictures: Mapping[str, Picture]  # those of the retouches, by SHA-256
    model: Chosen  # FILM's

    @staticmethod
    def of(keys: tuple[Picture, Picture], edits: Edits, span: Span | None = None) -> "Recipe":
        pictures = Picture.objects.filter(project_id=keys[0].project_id, sha256__in=edits.pictures)
        neighbours, model = _neighbours(span) if span else {}, chosen_model(keys[0].project_id)
        return Recipe(keys, edits, neighbours, {each.sha256: each for each in pictures}, model)

    @property
    def versions(self) -> dict[str, "Recipe"]:
        """Other results to compare this one with."""
        by = {method.value: replace(self, edits=self.edits.all_by(method)) for method in (Method.MESH, Method.FILM)}
        return by | {"uncorrected": replace(self, edits=self.edits.uncorrected(), neighbours={})}

    @cached_property
    def times(self) -> list[float]:
        return self.edits.times

    @cached_property
    def _choices(self) -> list[Choice]:
        return choices_of(self.edits)

    @cached_property
    def digests(self) -> list[str]:
        """For each drawing, a short name that changes whenever the drawing may have."""
        edits = self.edits
        motion = [edits.match_digest, edits.digest("anchors", "changeover"), *(key.sha256 for key in self.keys)]
        for end, (_, keys, theirs) in self.neighbours.items():
            motion.append(repr((end, edits.count, keys[end].sha256, theirs.match_digest, theirs.count)))
        if edits.part_charts:
            motion.append(repr((edits.part_charts, self.times)))

        def made_from(t: float, choice: Choice) -> object:
            if retouch := edits.retouch_at(t):
                return edits.retouches[retouch].picture, edits.strokes_on(retouch)
            return ENGINE, t, motion, choice.is_plain_mesh or (choice, self.model.digest)

        return [_digest(made_from(t, choice)) for t, choice in zip(self.times, self._choices, strict=True)]

    @property
    def digest(self) -> str:
        return _digest(self.digests)

    @cached_property
    def motion(self) -> Motion:
        """Raises KeysError."""
        return motion_of(self.keys, self.edits)

    @cached_property
    def _course(self) -> Course:
        edits, times = self.edits, np.array(self.times)
        order, own, handovers = np.argsort(times), edits.part_times, {}
        charts = {
            number: (times[order].tolist(), np.take(own[name], order).tolist())
            for number, name in enumerate(edits.part_ids(len(self.motion.parts)))
            if name in own
        }
        for end, (_, keys, theirs) in self.neighbours.items():
            try:
                shared = motion_of(keys, theirs).puppets[1 - end]
            except KeysError:
                continue  # That span says so itself, and has no motion to flow into.
            handovers[end] = handover(self.motion.puppets, shared, (edits.count + 1) / (theirs.count + 1))
        return Course(charts, handovers)

    def pose(self, t: float, anchors: Mapping[str, AnchorEdit] | None = None) -> Pose:
        """With other `anchors` than the saved ones, for a drag."""
        held = [anchor.for_engine() for anchor in (self.edits.anchors if anchors is None else anchors).values()]
        return self.motion.pose(t, held, self.edits.changeover, self._course)

    def draw(self, number: int) -> Pixels:
        """Drawing `number`, (H, W, 4): 0 is the first key, then come the in-betweens, then the last key."""
        edits, t = self.edits, self.times[number]
        if retouch := edits.retouch_at(t):
            dabs = [stroke.for_engine() for stroke in edits.strokes_on(retouch)]
            return painted(self.pictures[edits.retouches[retouch].picture].pixels(), dabs)
        if self.method_of(number) == Method.MESH:
            return self.motion.draw(self.pose(t))
        choice, size = self._choices[number], (self.keys[0].width, self.keys[0].height)
        area = choice.film_area(method_for(self.motion, choice.method), size) if choice.areas else None
        return film.draw(self.motion, self._poses(t), self.model.path, area)

    def method_of(self, number: int) -> str:
        """What draws a drawing: "mesh", "film", or "both" where an area is painted for the other one."""
        choice = self._choices[number]
        method = method_for(self.motion, choice.method)
        if not 0 < self.times[number] < 1:
            return Method.MESH
        return "both" if any(area.method not in (method, Method.AUTO) for area in choice.areas) else method

    def flow_picture(self, number: int) -> Pixels:
        return film.flow_picture(self.motion, self._poses(self.times[number]), self.model.path)

    def _poses(self, t: float) -> film.Poses:
        anchors = [anchor.for_engine() for anchor in self.edits.anchors.values()]
        return film.poses_at(self.motion, t, anchors, self.edits.changeover, self._course)


def recipe_of(span: Span) -> Recipe:
    return Recipe.of(span.keys, Edits.model_validate(span.edits), span)


def _neighbours(span: Span) -> dict[int, Neighbour]:
    spans = Span.objects.select_related("first", "last")
    found = spans.filter(flows_into=span, last=span.first_id), spans.filter(flows_from=span, first=span.last_id)
    return {
        end: Neighbour(other.pk, other.keys, Edits.model_validate(other.edits))
        for end, others in enumerate(found)
        for other in others
    }


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
