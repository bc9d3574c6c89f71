"""The one permission check, for pages, files and sockets alike."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied
from django.db.models import Exists
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.utils import timezone

from animestudio.projects.models import Project, Role

View = Callable[..., HttpResponseBase]


def role_of(user: User | AnonymousUser, project_id: int, session_key: str | None = None) -> Role | None:
    """With a key, only while that session lasts and the password is still `user`'s. It is one query either way."""
    if not user.is_authenticated:
        return None
    member: dict[str, Any] = {"memberships__user": user, "memberships__user__is_active": True}
    projects = Project.objects.all()
    if session_key is not None:
        member["memberships__user__password"] = user.password
        projects = projects.filter(Exists(Session.objects.filter(pk=session_key, expire_date__gt=timezone.now())))
    # Asking by primary key, unlike by foreign key, copes with a number too large for the database.
    role = projects.filter(pk=project_id, deleted=None, **member).values_list("memberships__role", flat=True).first()
    return Role(role) if role else None


def requires(role: Role) -> Callable[[View], View]:
    """Turn the URL's `project_id` into `view(request, project, ...)` for members with at least `role`.

    Strangers are sent to sign in. Outsiders get 404, so that they cannot tell which projects exist.
    """

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def checked(request: HttpRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            held = role_of(request.user, project_id)
            if held is None:
                raise Http404
            if held < role:
                raise PermissionDenied(f"This needs the {role.label.lower()} role, and yours is {held.label.lower()}.")
            project = Project.objects.get(pk=project_id)
            project.role = held
            return view(request, project, **kwargs)

        return checked

    return decorate


def user_of(request: HttpRequest) -> User:
    """The signed-in user, in a view that has already required one."""
    assert isinstance(request.user, User)
    return request.user
