"""Files that a request brings."""

from typing import Annotated
from uuid import UUID

from ninja import File, UploadedFile

from animestudio.projects.models import Project
from animestudio.uploads.parcels import keep_files

Files = Annotated[list[UploadedFile], File(description="Up to 100 files. Send more, or folders, as a ZIP.")]


def parcel_of(project: Project, files: list[UploadedFile]) -> UUID:
    """Keep them for a job, which may run on another machine."""
    return keep_files(project, [(file.name or "", file) for file in files])
