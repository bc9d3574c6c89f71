from datetime import datetime
from typing import Annotated, Any, Literal

from django.core.exceptions import PermissionDenied
from django.db.models import F
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema
from pydantic import StringConstraints

from animestudio.api.routing import Call, Routes
from animestudio.api.schemas import Page, Paging
from animestudio.api.tokens import projects_of
from animestudio.bin import moving
from animestudio.projects import members, models
from animestudio.projects.models import Role
from animestudio.records import Strict

router = Routes("Projects")


class Project(Schema):
    id: int
    name: str
    created: datetime
    role: Literal["viewer", "reviewer", "editor", "owner"] = Field(description="That of the token’s person.")

    @staticmethod
    def resolve_role(project: models.Project) -> str:
        return Role(project.role).label.lower()


class NewProject(Strict):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Deletion(Schema):
    id: int
    kind: str = Field(description="Such as Picture, Span or Cut.")
    name: str
    created: datetime
    ends: datetime = Field(description="When it will be deleted for good.")


@router.route("GET /projects", Role.VIEWER, Page[Project])
def list_projects(request: Call, paging: Query[Paging]) -> dict[str, Any]:
    """List the projects that the token can see."""
    projects = projects_of(request.user).annotate(role=F("memberships__role")).order_by("pk")  # type: ignore[no-redef]
    return paging.page(request, projects.filter(pk=only) if (only := request.auth.project_id) else projects)


@router.route("POST /projects", Role.OWNER, Project, status=201)
def create_project(request: Call, form: NewProject) -> models.Project:
    """Make a project.

    The token’s person owns it. The token must be neither read-only nor limited to one project.
    """
    if request.auth.project_id:
        raise PermissionDenied("This token is limited to one project.")
    project = members.create_project(form.name, request.user)
    project.role = Role.OWNER
    return project


@router.route("GET", Role.VIEWER, Project)
def get_project(request: Call, project: models.Project) -> models.Project:
    """Read a project."""
    return project


@router.route("DELETE", Role.OWNER)
def delete_project(request: Call, project: models.Project) -> None:
    """Delete a project.

    For 30 days, an owner can restore it from the list of projects.
    """
    members.delete_project(project)


@router.route("GET /bin", Role.VIEWER, Page[Deletion])
def list_bin(request: Call, project: models.Project, paging: Query[Paging]) -> dict[str, Any]:
    """List what is in the bin, newest first."""
    return paging.page(request, project.deletions.all())


@router.route("POST /bin/{int:deletion_id}/restore", Role.EDITOR)
def restore(request: Call, project: models.Project, deletion_id: int) -> None:
    """Restore something from the bin."""
    moving.restore(project, get_object_or_404(project.deletions, pk=deletion_id))
