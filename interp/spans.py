"""Making and changing spans."""

import io
from pathlib import PurePath
from threading import Semaphore
from typing import IO, Any, BinaryIO, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet

from animestudio.bin.moving import put_in_bin
from animestudio.jobs import start_job
from animestudio.jobs.models import Job
from animestudio.live import tell_on_commit
from animestudio.pictures.library import add_picture
from animestudio.pictures.models import Picture
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from animestudio.projects.models import Project
from animestudio.projects.turns import turn_in
from interp.edits import EditError, Edits
from interp.engine.paper import find_paper, laid_on
from interp.engine.timing import MOST_INBETWEENS
from interp.export import Format
from interp.guides import guides_of
from interp.models import Span
from interp.motions import sheets_of
from interp.recipe import Recipe

CHANGED = {"type": "span.changed"}
# A browser asks for six frames at once, and each large one takes hundreds of megabytes while it is drawn.
drawing_room = Semaphore(2)


def create_span(project: Project, first: Picture, last: Picture, **timing: Any) -> Span:
    """Raises KeysError, having made nothing, if the pictures cannot be keys of one span."""
    sheets_of((first, last), Edits())
    name = " to ".join(PurePath(key.name).stem[-45:] for key in (first, last))
    edits = Edits(guides=guides_of((first, last)), **timing)
    with turn_in(project.pk):
        if project.pictures.filter(pk__in=(first.pk, last.pk)).count() < len({first.pk, last.pk}):
            raise EditError("One of those pictures has just been deleted.")
        return project.spans.create(name=name, first=first, last=last, edits=edits.model_dump(mode="json"))


def spans_of(project_id: int) -> QuerySet[Span]:
    return Span.objects.filter(project_id=project_id).select_related("first", "last", "link")


def edits_of(span: Span) -> Edits:
    return Edits.model_validate(span.edits)


def save_edit(span_id: int, patch: object) -> int:
    """Apply a patch to the span as it is now, and return its new revision. Raises EditError, having changed nothing."""
    with turn_in(Span.objects.values_list("project_id", flat=True).get(pk=span_id)):
        return _apply(Span.objects.select_related("first", "project").get(pk=span_id), patch)


def _apply(span: Span, patch: object) -> int:
    edits = edits_of(span).patched(patch)
    size = {"width": span.first.width, "height": span.first.height}
    if span.project.pictures.filter(sha256__in=edits.pictures, **size).count() < len(edits.pictures):
        raise EditError(
            f"A retouched drawing must be one of the project’s pictures, {size['width']} × {size['height']}."
        )
    span.edits = edits.model_dump(mode="json")
    span.revision += 1
    span.save(update_fields=["edits", "revision", "changed"])
    return span.revision


def refresh_guides(span_id: int) -> bool:
    """Take up the keys' landmarks as they are now, and say whether they had changed."""
    span = Span.objects.select_related("first", "last").get(pk=span_id)
    guides = guides_of(span.keys)
    # A cut that came as an archive has guides, though its pictures came without landmarks.
    if not guides or guides == edits_of(span).guides:
        return False
    save_edit(span_id, {"guides": guides})
    return True


def new_retouches(patch: dict[str, Any]) -> dict[str, float]:
    """The time of each retouch in a patch that names no picture, and so begins from the drawing as it is now."""
    if not isinstance(retouches := patch.get("retouches"), dict):
        return {}
    if sum(each is not None for each in retouches.values()) > MOST_INBETWEENS:
        raise EditError(f"A span can have {MOST_INBETWEENS} retouched drawings.")  # before each is drawn
    begun = [(name, each) for name, each in retouches.items() if isinstance(each, dict)]
    return {name: each["t"] for name, each in begun if each.keys() == {"t"} and isinstance(each["t"], float)}


def drawing_at(recipe: Recipe, t: float) -> bytes:
    """As a PNG, for a retouch to begin from."""
    if t not in recipe.times:
        raise EditError("That stroke was not saved, since someone has retimed its drawing.")
    return png_bytes(recipe.draw(recipe.times.index(t)))


def keep_drawing(span: Span, t: float, png: bytes) -> Picture:
    return add_picture(span.project, io.BytesIO(png), f"{span.name} at {t:.0%}.png")


def keep_replacement(span: Span, file: IO[bytes], name: str) -> Picture:
    """Take in a drawing that was retouched elsewhere. Raises PictureError or EditError, having kept nothing."""
    pixels = read_picture(cast("BinaryIO", file), name)
    height, width, _ = pixels.shape
    if (width, height) != (span.first.width, span.first.height):
        raise EditError(f"{name} is {width} × {height}, but the keys are {span.first.width} × {span.first.height}.")
    papers = [find_paper(key.pixels()) for key in span.keys]
    opaque = [paper for paper in papers if paper and not paper.clear]
    if pixels[..., 3].min() == 255 and all(paper and paper.clear for paper in papers):
        raise EditError(f"{name} has been flattened, but the keys are on transparency. Save it with its alpha.")
    if pixels[..., 3].min() < 255 and opaque:
        file = io.BytesIO(png_bytes(laid_on(pixels, opaque[0].colour)))
    file.seek(0)
    return add_picture(span.project, file, name)


def start_export(span: Span, user: User, kind: Format) -> Job:
    """The job takes the edits as they are now, so that later ones do not change what was asked for."""
    params = {
        "name": span.name,
        "span": span.pk,
        "keys": [span.first_id, span.last_id],
        "edits": edits_of(span).model_dump(mode="json"),
        "format": kind.value,
    }
    return start_job(span.project, user, "interp.export", f"Export {span.name} as {kind.label}", params)


def group_of(span_id: int) -> str:
    return f"span-{span_id}"


def tell_viewers(span_id: int) -> None:
    """Make every open editor of the span look at it again."""
    tell_on_commit(group_of(span_id), CHANGED)


def delete_span(span: Span, user: User) -> None:
    put_in_bin(span.project, user, "Span", span.name, Span.objects.filter(pk=span.pk))
    tell_viewers(span.pk)
