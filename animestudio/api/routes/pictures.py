from typing import Annotated, Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from ninja import File, Query, UploadedFile

from animestudio.actions import sent_file
from animestudio.api.routing import Call, Routes
from animestudio.api.schemas import Page, Paging, Picture
from animestudio.pictures import library, models
from animestudio.projects.models import Project, Role
from animestudio.storage.sending import send_stored

router = Routes("Pictures")

Part = Annotated[str, Query(max_length=200, description="Only those whose file name holds this.")]


@router.route("GET /pictures", Role.VIEWER, Page[Picture])
def list_pictures(request: Call, project: Project, paging: Query[Paging], name: Part = "") -> dict[str, Any]:
    """List the pictures, oldest first."""
    return paging.page(request, project.pictures.filter(name__icontains=name).order_by("pk"))


@router.route("POST /pictures", Role.EDITOR, Picture, status=201)
def add_picture(request: Call, project: Project, file: File[UploadedFile]) -> models.Picture:
    """Add a picture.

    A file that the project already has gives the picture that it already is.
    """
    return library.add_picture(project, sent_file(request, "picture"), file.name or "")


@router.route("GET /pictures/{int:picture_id}", Role.VIEWER, Picture)
def get_picture(request: Call, project: Project, picture_id: int) -> models.Picture:
    """Read a picture’s name and size."""
    return get_object_or_404(project.pictures, pk=picture_id)


@router.route("DELETE /pictures/{int:picture_id}", Role.EDITOR)
def delete_picture(request: Call, project: Project, picture_id: int) -> None:
    """Move a picture to the bin.

    Its tags and landmarks go with it. A picture that a span or a cut needs is refused.
    """
    library.delete_pictures(project, request.user, [get_object_or_404(project.pictures, pk=picture_id)])


@router.route("GET /pictures/{int:picture_id}/file", Role.VIEWER, file="application/octet-stream")
def download_picture(request: Call, project: Project, picture_id: int) -> FileResponse:
    """Download a picture as it was uploaded."""
    picture = get_object_or_404(project.pictures, pk=picture_id)
    return send_stored(picture.stored_file, download_as=picture.name)
