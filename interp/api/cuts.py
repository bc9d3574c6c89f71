from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Form, Query, Schema, UploadedFile

from animestudio.api.files import Files, parcel_of
from animestudio.api.routing import Call, Routes
from animestudio.api.schemas import Job, Page, Paging
from animestudio.jobs import models as jobs
from animestudio.projects.models import Project, Role
from interp.cuts import editing, models, starting
from interp.cuts.assembling import USUAL_COUNT, USUAL_STEP
from interp.cuts.document import Document
from interp.cuts.drawing import load
from interp.cuts.forms import ImportForm
from interp.cuts.tasks import Export
from interp.edits import Record
from interp.engine.timing import MOST_INBETWEENS

router = Routes("Cuts")


class CutSummary(Schema):
    id: int
    name: str
    changed: datetime
    page: str = Field(description="The path of its page, for an animator to open.")

    @staticmethod
    def resolve_page(cut: models.Cut) -> str:
        return cut.get_absolute_url()


class CutSpan(Schema):
    id: int = Field(description="For the routes of spans.")
    name: str


class Cut(CutSummary):
    notes: list[str] = Field(description="What the last import skipped or adjusted.")
    document: Document
    spans: list[CutSpan] = Field(description="In the sheet’s order.")

    @staticmethod
    def resolve_document(cut: models.Cut) -> Document:
        return editing.document_of(cut)

    @staticmethod
    def resolve_spans(cut: models.Cut) -> list[Any]:
        return [link.span for link in load(cut.pk)[2].values()]


class Untimed(Record):
    count: int = Field(USUAL_COUNT, ge=0, le=MOST_INBETWEENS, description="In-betweens a span, where no sheet says.")
    step: int = Field(USUAL_STEP, ge=1, le=3, description="Frames for each drawing, where no sheet says.")


class CutExport(Record):
    format: Export = Field(default=Export.PNG, description="png and tga are a ZIP of cels with their sheet.")


@router.route("GET /cuts", Role.VIEWER, Page[CutSummary])
def list_cuts(request: Call, project: Project, paging: Query[Paging]) -> dict[str, Any]:
    """List the cuts, oldest first."""
    return paging.page(request, project.cuts.defer("document").order_by("pk"))


@router.route("POST /cuts", Role.EDITOR, Job, status=202)
def import_cut(request: Call, project: Project, file: Files, timing: Form[Untimed]) -> jobs.Job:
    """Import a cut.

    Send its keys and any XDTS sheet, a layered PSD, or a cut’s archive. The job’s result has the new cut’s id as cut.
    """
    return _import(request, project, file, timing, None)


@router.route("GET /cuts/{int:cut_id}", Role.VIEWER, Cut)
def get_cut(request: Call, project: Project, cut_id: int) -> models.Cut:
    """Read a cut: its layers, keys, sheet and spans."""
    return get_object_or_404(project.cuts, pk=cut_id)


@router.route("DELETE /cuts/{int:cut_id}", Role.EDITOR)
def delete_cut(request: Call, project: Project, cut_id: int) -> None:
    """Move a cut to the bin."""
    editing.delete_cut(get_cut(request, project, cut_id), request.user)


@router.route("POST /cuts/{int:cut_id}/files", Role.EDITOR, Job, status=202)
def add_to_cut(request: Call, project: Project, cut_id: int, file: Files, timing: Form[Untimed]) -> jobs.Job:
    """Add keys, retakes or a sheet to a cut."""
    return _import(request, project, file, timing, get_cut(request, project, cut_id).pk)


@router.route("POST /cuts/{int:cut_id}/export", Role.VIEWER, Job, status=202)
def export_cut(request: Call, project: Project, cut_id: int, form: CutExport = CutExport()) -> jobs.Job:
    """In-between a cut, and export it.

    Only spans that have changed are drawn again. The job’s result lists any keys or spans left out as missing.
    """
    return starting.start_export(get_cut(request, project, cut_id), request.user, form.format)


def _import(request: Call, project: Project, files: list[UploadedFile], timing: Untimed, cut: int | None) -> jobs.Job:
    name = f"{len(files)} files" if len(files) > 1 else str(files[0].name)
    form = ImportForm(parcel=parcel_of(project, files), name=name, cut=cut, **timing.model_dump())
    return starting.start_import(project, request.user, form)
