"""What a cut's page can ask to have done."""

from typing import Annotated, Literal

from django.contrib.auth.models import User
from django.utils import timezone
from pydantic import Field, StringConstraints, TypeAdapter

from interp.cuts import editing
from interp.cuts.document import MOST_FRAMES, Change, ConflictError, CutError, KeyId, Sha256
from interp.cuts.drawing import start_drawing
from interp.cuts.editing import Outcome, locked
from interp.cuts.models import Cut, Kind
from interp.cuts.state import cut_state
from interp.edits import Id, Record
from interp.engine.timing import MOST_INBETWEENS

MOST_REMARKS = 5000
MOST_COMMENT = 2000

Number = Annotated[int, Field(ge=1, le=MOST_INBETWEENS)]
Seen = Annotated[str, Field(max_length=100)]


class Edit(Record):
    type: Literal["change"]
    changes: Annotated[list[Change], Field(max_length=10 * MOST_FRAMES)]

    def do(self, cut: Cut, user: User) -> Outcome:
        return editing.change(cut.pk, self.changes)


class SetCount(Record):
    type: Literal["count"]
    span: Id
    was: Number
    count: Number

    def do(self, cut: Cut, user: User) -> Outcome:
        return editing.set_count(cut.pk, self.span, self.was, self.count)


class Retake(Record):
    type: Literal["retake"]
    key: KeyId
    was: Sha256 | None = None
    picture: int

    def do(self, cut: Cut, user: User) -> Outcome:
        if not (picture := cut.project.pictures.filter(pk=self.picture).first()):
            raise CutError("That picture is not in this project.")
        return editing.retake(cut.pk, self.key, self.was, picture.sha256)


class LineUp(Record):
    type: Literal["line-up"]
    key: KeyId

    def do(self, cut: Cut, user: User) -> Outcome:
        return editing.line_up(cut.pk, self.key)


class Promote(Record):
    type: Literal["promote"]
    span: Id
    number: Number
    seen: Seen

    def do(self, cut: Cut, user: User) -> Outcome:
        return editing.promote(cut, self.span, self.number, self.seen)


class Draw(Record):
    type: Literal["draw"]

    def do(self, cut: Cut, user: User) -> Outcome:
        start_drawing(cut.pk, user)
        return Outcome()


class AddRemark(Record):
    type: Literal["remark"]
    drawing: Seen
    seen: Seen = ""
    kind: Kind
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MOST_COMMENT)] = ""

    def do(self, cut: Cut, user: User) -> Outcome:
        drawing = cut_state(cut.pk)["drawings"].get(self.drawing)
        if drawing is None or not drawing.get("span", True):
            raise ConflictError
        if self.kind == Kind.COMMENT and not self.text:
            raise CutError("A comment needs some words.")
        if self.kind == Kind.APPROVED and self.seen != drawing["seen"]:
            raise CutError("That drawing has just changed. Look at it again before approving it.")
        with locked(cut.pk) as (cut, document):
            if cut.remarks.count() >= MOST_REMARKS:
                raise CutError(f"A cut can have {MOST_REMARKS:,} comments and marks.")
            said = self.model_dump(exclude={"type"}) | {"user": user}
            # A page that never heard the answer sends it again.
            if (last := cut.remarks.filter(drawing=self.drawing).last()) and cut.remarks.filter(pk=last.pk, **said):
                return Outcome()
            cut.remarks.create(author=user.username, label=drawing["label"], created=timezone.now(), **said)
            return editing.save(cut, document)


class RemoveComment(Record):
    type: Literal["remove-comment"]
    id: int

    def do(self, cut: Cut, user: User) -> Outcome:
        with locked(cut.pk) as (cut, document):
            if not cut.remarks.filter(pk=self.id, user=user, kind=Kind.COMMENT).delete()[0]:
                raise CutError("You can remove only your own comments.")
            return editing.save(cut, document)


Action = Edit | SetCount | Retake | LineUp | Promote | Draw | AddRemark | RemoveComment
ACTIONS: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="type")])
