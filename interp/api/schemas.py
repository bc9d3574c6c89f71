from datetime import datetime
from typing import Annotated, Any, get_args, get_origin

from ninja import Field, Schema
from pydantic import create_model

from animestudio.api.schemas import Job, Picture
from animestudio.records import Id
from interp import models
from interp.edits import Edits, Record
from interp.engine.timing import MOST_INBETWEENS, Spacing
from interp.export import Format
from interp.film.methods import Method
from interp.spans import edits_of


class SpanSummary(Schema):
    id: int
    name: str
    first: Picture
    last: Picture
    revision: int = Field(description="Counts one up at every edit.")
    changed: datetime
    page: str = Field(description="The path of its editor, for an animator to open.")

    @staticmethod
    def resolve_page(span: models.Span) -> str:
        return span.get_absolute_url()


class Span(SpanSummary):
    edits: Edits
    times: list[float] = Field(description="Of each drawing, from the first key at 0 to the last at 1.")

    @staticmethod
    def resolve_edits(span: models.Span) -> Edits:
        return edits_of(span)

    @staticmethod
    def resolve_times(span: models.Span) -> list[float]:
        return edits_of(span).times


class Started(Schema):
    span: Span
    job: Job


class Timing(Record):
    count: int = Field(Edits().count, ge=1, le=MOST_INBETWEENS, description="How many in-betweens.")
    spacing: Spacing = Edits().spacing
    method: Method = Edits().method


class NewSpan(Timing):
    first: Id = Field(description="The picture that is the first key.")
    last: Id


class SpanExport(Record):
    format: Format = Field(default=Format.ZIP, description="zip is a numbered PNG sequence, keys included.")


_NOTES = {
    "count": "How many in-betweens.",
    "chart": "Each in-between’s own time, in place of spacing while there are count of them.",
    "exposure": "Frames for each drawing in an animation, at 24 a second.",
    "bounce": "Whether an animation plays there and back.",
    "pins": "Each is the same point on the first key and on the last.",
    "anchors": "Each is a point on a key (side 0 is the first), and its places as [time, x, y].",
    "find_parts": "Set it to false for parts to be used.",
    "parts": "Outlines on each key of what moves over the body.",
    "retouches": "In-betweens that are replaced by one of the project’s pictures, named by its sha256.",
}


def _in_a_patch(field: Any, note: str | None) -> Any:
    kind = field.annotation
    if get_origin(kind) is dict:
        name, mark = get_args(kind)
        kind = dict[name, mark | None]  # type: ignore[valid-type]
    # A factory, since a default would be documented, and what is left out is left as it is.
    return Annotated[kind, *field.metadata, Field(default_factory=lambda: None, description=note)]


EditsPatch: Any = create_model(
    "EditsPatch",
    __base__=Record,
    **{name: _in_a_patch(field, _NOTES.get(name)) for name, field in Edits.model_fields.items()},
)
