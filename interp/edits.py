"""The animator's edits to a span: the document that is saved. Every point is in picture pixels."""

import hashlib
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    ConfigDict,
    FailFast,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from animestudio.pictures.reader import MAX_SIDE
from animestudio.records import Strict
from animestudio.refusals import RefusedError
from interp.engine.masking import Masked, Masking
from interp.engine.matching import Matcher
from interp.engine.motion import Anchor
from interp.engine.painting import Dab
from interp.engine.parts import Part
from interp.engine.rigging import Stiffness
from interp.engine.timing import MOST_INBETWEENS, OVERSHOOT, Following, Spacing, chart, own_times, with_ticks_at
from interp.film.methods import Method

MOST_MARKS = 200  # of each kind in a span, and in each half of a part
MOST_PARTS = 16
MOST_STROKES = 1000
MOST_POINTS = 500_000  # in all of a span's outlines and strokes
_MOST_FIELDS = 100


def _off_the_keys(t: float) -> float:
    if t in (0, 1):
        raise ValueError("0 and 1 are the keys themselves")
    return t


Id = Annotated[str, Field(pattern=r"^[a-z0-9]{1,24}$")]
Coordinate = Annotated[float, Field(ge=-2 * MAX_SIDE, le=3 * MAX_SIDE)]
Point = tuple[Coordinate, Coordinate]
Shape = Annotated[tuple[Point, ...], FailFast(), Field(min_length=1, max_length=2000)]
Shapes = Annotated[tuple[Shape, ...], FailFast(), Field(max_length=MOST_MARKS)]
Time = Annotated[float, Field(ge=-OVERSHOOT, le=1 + OVERSHOOT), AfterValidator(_off_the_keys)]
Chart = Annotated[tuple[Time, ...], Field(max_length=MOST_INBETWEENS)]
# Which drawing, as its number over the last key's, so that it stays that drawing whatever the chart.
Place = Annotated[float, Field(gt=0, lt=1)]
Level = Annotated[int, Field(ge=0, le=255)]
M = TypeVar("M")
Marks = Annotated[dict[Id, M], FailFast(), Field(max_length=MOST_MARKS)]


class EditError(RefusedError):
    """An edit that was refused, with a message fit to show."""


class Record(Strict):
    """Each error takes a kilobyte, so a large collection of these needs `FailFast`, or a file could fill the memory."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _few_unknown_fields(cls, given: Any) -> Any:
        """Each is an error, and the first few are enough to refuse it by."""
        if not isinstance(given, dict) or len(given) <= _MOST_FIELDS:
            return given
        return {name: given[name] for name in (*islice(given, _MOST_FIELDS), *cls.model_fields) if name in given}


class PinEdit(Record):
    first: Point
    last: Point


class AnchorEdit(Record):
    side: Literal[0, 1]
    point: Point
    places: Annotated[
        tuple[tuple[Time, Coordinate, Coordinate], ...], Field(min_length=1, max_length=2 * MOST_INBETWEENS)
    ]
    reach: Annotated[float, Field(ge=0.03, le=3)] = Anchor.reach
    beneath: bool = False
    segment: Point | None = None

    @field_validator("places")
    @classmethod
    def _one_for_each_time(cls, places: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
        return tuple(sorted({place[0]: place for place in places}.values()))

    def for_engine(self) -> Anchor:
        return Anchor(self.side, self.point, self.places, self.reach, self.beneath, self.segment)


class PartEdit(Record):
    first: Shapes = ()
    last: Shapes = ()
    depth: Annotated[float, Field(ge=-1000, le=1000)] = 1
    traced: bool = False

    def for_engine(self) -> Part:
        return Part((self.first, self.last), self.depth, self.traced)


class StiffnessEdit(Record):
    side: Literal[0, 1]
    points: Shape
    radius: Annotated[float, Field(gt=0, le=MAX_SIDE)]
    amount: Annotated[float, Field(ge=-1, le=1)]

    def for_engine(self) -> Stiffness:
        return Stiffness(self.side, self.points, self.radius, self.amount)


class MaskEdit(Record):
    outline: Shape
    side: Literal[0, 1] | None = None  # None is both keys
    kind: Masking = Masking.BARE

    def for_engine(self) -> Masked:
        return Masked(self.outline, self.side, self.kind)


class Retouch(Record):
    """An in-between that the animator took over. Solving again leaves it as it is."""

    t: Time
    picture: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]  # the SHA-256 of one of the project's pictures


class Stroke(Record):
    retouch: Id
    tool: Literal["brush", "eraser", "fill"]
    points: Shape
    width: Annotated[float, Field(ge=1, le=200)] = 3
    colour: tuple[Level, Level, Level, Level] = (0, 0, 0, 255)

    def for_engine(self) -> Dab:
        return Dab(self.tool, self.points, self.width, self.colour)


class DrawingMethod(Record):
    place: Place
    method: Method


class AreaEdit(Record):
    """A brush stroke that gives an area of the picture to one method. The automatic one rubs out earlier strokes."""

    place: Place | None = None  # None is every in-between
    points: Shape
    radius: Annotated[float, Field(gt=0, le=MAX_SIDE)]
    method: Method


class Edits(Record):
    version: Literal[1] = 1
    count: Annotated[int, Field(ge=1, le=MOST_INBETWEENS)] = 5
    spacing: Spacing = Spacing.EVEN
    chart: Chart = ()  # the in-betweens' own times, in place of `spacing` while there are `count` of them
    exposure: Literal[1, 2, 3] = 2  # frames for each drawing, at 24 a second
    bounce: bool = True  # play there and back
    matcher: Matcher = Matcher.CONTOURS
    fine_mesh: bool = False
    changeover: Annotated[float, Field(ge=0, le=1)] | None = None
    pins: Marks[PinEdit] = {}
    # The keys' landmarks when the span was made or last opened. A copy, so that its frames never change unseen.
    guides: Annotated[tuple[PinEdit, ...], Field(max_length=MOST_MARKS)] = ()
    use_guides: bool = True
    anchors: Marks[AnchorEdit] = {}
    find_parts: bool = True  # until the animator takes the parts over
    parts: Annotated[dict[Id, PartEdit], FailFast(), Field(max_length=MOST_PARTS)] = {}
    stiffness: Marks[StiffnessEdit] = {}
    part_charts: Marks[Chart | Following] = {}  # by the part's id
    masks: Marks[MaskEdit] = {}
    retouches: Annotated[dict[Id, Retouch], FailFast(), Field(max_length=MOST_INBETWEENS)] = {}
    strokes: Annotated[dict[Id, Stroke], FailFast(), Field(max_length=MOST_STROKES)] = {}
    method: Method = Method.AUTO
    drawing_methods: Marks[DrawingMethod] = {}
    areas: Marks[AreaEdit] = {}

    @model_validator(mode="after")
    def _room_for_retouches(self) -> "Edits":
        if len(self.retouches) > self.count:
            raise ValueError(f"{len(self.retouches)} in-betweens are retouched, so the span needs at least that many")
        if len({retouch.t for retouch in self.retouches.values()}) < len(self.retouches):
            raise ValueError("someone else has just retouched this in-between")
        return self

    @property
    def pictures(self) -> set[str]:
        """The SHA-256 of each picture, other than the keys, that the span needs."""
        return {retouch.picture for retouch in self.retouches.values()}

    @property
    def times(self) -> list[float]:
        """The time of every drawing, keys included."""
        ticks = self.chart if len(self.chart) == self.count else chart(self.count, self.spacing)
        return [0.0, *with_ticks_at(ticks, [retouch.t for retouch in self.retouches.values()]), 1.0]

    def patched(self, patch: object) -> "Edits":
        """These edits with some fields replaced. Marks, such as pins, are replaced one by one, and null removes one.

        So two people who move different anchors both keep their work, and a patch that is sent twice does no harm.
        """
        if not isinstance(patch, dict):
            raise EditError("An edit must be a JSON object.")
        fields: dict[str, Any] = dict(self)
        for name, value in patch.items():
            if isinstance(fields.get(name), dict) and isinstance(value, dict):
                fields[name] = {key: mark for key, mark in (fields[name] | value).items() if mark is not None}
            else:
                fields[name] = value
        if isinstance(fields["strokes"], dict) and isinstance(fields["retouches"], dict):
            # Undoing the stroke that began a retouch must not take other people's strokes with it.
            drawn_on = {self.strokes[name].retouch for name in fields["strokes"].keys() & self.strokes.keys()}
            kept = {name: self.retouches[name] for name in drawn_on & self.retouches.keys()}
            fields["retouches"] = kept | fields["retouches"]
        try:
            edits = Edits.model_validate(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = f"{str(problem['loc'][0])[:40]}: {problem['msg']}" if problem["loc"] else problem["ctx"]["error"]
            raise EditError(f"That edit was not saved ({cause}).") from None
        if edits._points > MOST_POINTS and edits._points > self._points:
            raise EditError(f"That edit was not saved (a span’s outlines and strokes can have {MOST_POINTS:,} points).")
        return edits

    @property
    def _points(self) -> int:
        drawn: list[Stroke | StiffnessEdit | AreaEdit] = [
            *self.strokes.values(),
            *self.stiffness.values(),
            *self.areas.values(),
        ]
        outlines = [shape for part in self.parts.values() for shape in (*part.first, *part.last)]
        return sum(
            map(len, [*outlines, *(mask.outline for mask in self.masks.values()), *(each.points for each in drawn)])
        )

    def digest(self, *fields: str) -> str:
        """A short name for the values of some fields, for the address of something that is made from them."""
        return hashlib.sha256(self.model_dump_json(include=set(fields)).encode()).hexdigest()[:16]

    @property
    def match_digest(self) -> str:
        return self.digest(
            "matcher", "fine_mesh", "pins", "find_parts", "parts", "stiffness", "masks", "guides", "use_guides"
        )

    def part_ids(self, count: int) -> list[str]:
        """The id of each of a motion's `count` parts, by number. The body's is empty."""
        return ["", *(sorted(self.parts) if not self.find_parts else (f"auto{number}" for number in range(count)))]

    def number_at(self, place: float) -> int:
        return min(max(int(place * (self.count + 1) + 0.5), 1), self.count)

    @property
    def part_times(self) -> dict[str, list[float]]:
        """For each part with a chart of its own, its time on every drawing."""
        times = self.times
        return {name: own_times(times, own) for name, own in self.part_charts.items()}

    def retouch_at(self, t: float) -> str | None:
        return next((name for name, retouch in self.retouches.items() if retouch.t == t), None)

    def strokes_on(self, retouch: str) -> list[Stroke]:
        return [stroke for _, stroke in sorted(self.strokes.items()) if stroke.retouch == retouch]

    def all_by(self, method: Method) -> "Edits":
        emptied: dict[str, Any] = {"drawing_methods": {}, "areas": {}, "retouches": {}, "strokes": {}}
        return self.model_copy(update={"method": method, "chart": tuple(self.times[1:-1]), **emptied})

    def uncorrected(self) -> "Edits":
        """The same timing, with everything else left to the studio."""
        return Edits(count=self.count, chart=tuple(self.times[1:-1]))
