from uuid import UUID

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_POST

from animestudio.archives import ArchiveError
from animestudio.projects.access import requires
from animestudio.projects.models import Project, Role
from animestudio.uploads.parcels import keep_piece


@requires(Role.EDITOR)
@require_POST
def piece(request: HttpRequest, project: Project, parcel: UUID, start: int) -> JsonResponse:
    if len(sent := request.FILES.getlist("piece")) != 1:
        return JsonResponse({"error": "The studio did not understand that upload."}, status=400)
    try:
        keep_piece(project, parcel, start, sent[0].size or 0, sent[0].chunks())
    except ArchiveError as error:
        return JsonResponse({"error": str(error)}, status=400)
    return JsonResponse({})
