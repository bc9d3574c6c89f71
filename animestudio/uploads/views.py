from uuid import UUID

from django.http import HttpRequest

from animestudio.actions import action
from animestudio.projects.models import Project, Role
from animestudio.refusals import RefusedError
from animestudio.uploads.parcels import keep_piece


@action(Role.EDITOR)
def piece(request: HttpRequest, project: Project, parcel: UUID, start: int) -> None:
    if len(sent := request.FILES.getlist("piece")) != 1:
        raise RefusedError("The studio did not understand that upload.")
    keep_piece(project, parcel, start, sent[0].size or 0, sent[0].chunks())
