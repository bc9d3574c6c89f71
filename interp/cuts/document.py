"""A cut's layers, keys and exposure sheet: the document that is saved."""

import secrets
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import FailFast, Field, JsonValue, ValidationError, model_validator

from animestudio.pictures.reader import MAX_SIDE
from animestudio.refusals import RefusedError
from interp.edits import Record

MOST_FRAMES = 7200
MOST_LAYERS = 40
MOST_KEYS = 2000
USUAL_SIZE = (1920, 1080)
ARCHIVE_INDEX = "anime-studio-cut.json"  # the file that marks a ZIP as a whole cut

# What a cell of the sheet can hold, other than a key's id. A frame with no cell holds the drawing before it.
TICK = "tick"  # an in-between of the keys on either side
BACK = "back"  # the same, reusing the drawings that lead the other way
BLANK = "blank"

KeyId = Annotated[str, Field(pattern=r"^k[a-z0-9]{1,23}$")]
LayerId = Annotated[str, Field(pattern=r"^l[a-z0-9]{1,23}$")]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Name = Annotated[str, Field(min_length=1, max_length=60, pattern=r"^[^\x00-\x1f]+$")]
Text = Annotated[str, Field(max_length=2000)]
Texts = Annotated[tuple[Text, ...], FailFast()]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
Shift = Annotated[int, Field(ge=-MAX_SIDE, le=MAX_SIDE)]
Frame = Annotated[int, Field(ge=0, lt=MOST_FRAMES)]
Size = tuple[int, int]
# Where in the document, what was there, and what is to be. None is nothing.
Change = tuple[Annotated[tuple[str, ...], Field(min_length=1, max_length=5)], JsonValue, JsonValue]


class CutError(RefusedError):
    """Something that was refused, with a message fit to show."""


class ConflictError(CutError):
    """A change was made to something that has since changed."""

    def __init__(self) -> None:
        super().__init__("Someone else has changed that part of the cut, so theirs stands. Look at it, and try again.")


def new_id(kind: Literal["k", "l", "s"]) -> str:
    return kind + secrets.token_hex(4)


class Key(Record):
    number: Name  # such as "1" or "1a"
    written: Name | None = None  # what an imported sheet called it
    picture: Sha256 | None = None  # None while only the sheet knows of it
    offset: tuple[Shift, Shift] = (0, 0)  # of its top left corner in the layer
    flows: bool = False


class Layer(Record):
    name: Name
    size: tuple[Side, Side] | None = None  # A layer that is not the cut's size is centred.
    background: bool = False
    clear_white: bool = False  # Exact white stands for transparency, as in a TGA cel.
    keys: Annotated[dict[KeyId, Key], FailFast()] = {}
    order: Annotated[tuple[KeyId, ...], FailFast()] = ()
    cells: Annotated[dict[Frame, str], FailFast()] = {}

    @model_validator(mode="after")
    def _whole(self) -> "Layer":
        if sorted(self.order) != sorted(self.keys) or not {*self.cells.values()} <= {*self.keys, TICK, BACK, BLANK}:
            raise ValueError(f"layer {self.name} uses a key that it does not have")
        if len({key.number.casefold() for key in self.keys.values()}) < len(self.keys):
            raise ValueError(f"layer {self.name} would have two keys of one number")
        if self.size is None and any(key.picture for key in self.keys.values()):
            raise ValueError(f"layer {self.name} has no size")
        return self

    @property
    def missing(self) -> list[str]:
        """The keys that have no drawing yet."""
        return [self.label(key_id) for key_id in self.order if not self.keys[key_id].picture]

    def label(self, key_id: str) -> str:
        return f"{self.name}{'' if len(self.name) == 1 else ' '}{self.keys[key_id].number}"


class Track(Record):
    """A column of dialogue or camera work from an imported sheet, kept to be written out again."""

    field: int
    name: Text
    entries: Annotated[tuple[tuple[int, Texts], ...], FailFast(), Field(max_length=2 * MOST_FRAMES)]


class Paperwork(Record):
    title: Text = ""
    header: Annotated[dict[Text, Text], FailFast(), Field(max_length=20)] = {}
    tracks: Annotated[tuple[Track, ...], FailFast(), Field(max_length=2 * MOST_LAYERS)] = ()


class Document(Record):
    version: Literal[1] = 1
    rate: Annotated[int, Field(ge=1, le=60)] = 24
    length: Annotated[int, Field(ge=1, le=MOST_FRAMES)] = 1
    size: tuple[Side, Side] | None = None
    layers: Annotated[dict[LayerId, Layer], FailFast(), Field(max_length=MOST_LAYERS)] = {}
    order: Annotated[tuple[LayerId, ...], FailFast()] = ()  # from the bottom up
    paperwork: Paperwork = Paperwork()

    @model_validator(mode="after")
    def _whole(self) -> "Document":
        keys = [key for layer in self.layers.values() for key in layer.keys]
        if sorted(self.order) != sorted(self.layers) or len({*keys}) < len(keys):
            raise ValueError("its layers do not add up")
        if len({layer.name.casefold() for layer in self.layers.values()}) < len(self.layers):
            raise ValueError("two layers would have one name")
        if len(keys) > MOST_KEYS:
            raise ValueError(f"a cut can have {MOST_KEYS:,} keys")
        return self

    @property
    def pictures(self) -> set[str]:
        return {key.picture for layer in self.layers.values() for key in layer.keys.values() if key.picture}

    def stacked(self) -> list[tuple[str, Layer]]:
        return [(layer_id, self.layers[layer_id]) for layer_id in self.order]

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def changed(self, changes: Sequence[Change]) -> "Document":
        """Each change says what it expects to find, so nobody's work is replaced by someone who has not seen it.

        One that is already made is passed over, so a list can be sent twice.
        """
        fields = self.plain()
        for (*parents, name), was, now in changes:
            holder: Any = fields
            for parent in parents:
                holder = holder.get(parent) if isinstance(holder, dict) else None
            if not isinstance(holder, dict) or holder.get(name) not in (was, now):
                raise ConflictError
            holder[name] = now
            if now is None:
                del holder[name]
        return checked(fields)


def checked(fields: object) -> Document:
    try:
        return Document.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "value_error":
            cause = str(problem["ctx"]["error"])
        elif {"cells", "length"} & {*problem["loc"]}:
            cause = f"a cut can have 1 to {MOST_FRAMES:,} frames"
        else:
            cause = f"{str(problem['loc'][-1])[:40]}: {problem['msg']}" if problem["loc"] else problem["msg"]
        raise CutError(f"The cut cannot be like that: {cause}.") from None


def changes_between(before: Document, after: Document) -> list[Change]:
    def differences(path: tuple[str, ...], was: Any, now: Any) -> Iterator[Change]:
        if isinstance(was, dict) and isinstance(now, dict):
            for name in was | now:
                yield from differences((*path, name), was.get(name), now.get(name))
        elif was != now:
            yield path, was, now

    return list(differences((), before.plain(), after.plain()))
