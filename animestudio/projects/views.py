from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from animestudio.bin.models import KEPT
from animestudio.projects import invitations, resets
from animestudio.projects.access import requires, user_of
from animestudio.projects.forms import ProjectForm, RoleForm
from animestudio.projects.members import MembershipError, change_role, create_project, delete_project
from animestudio.projects.models import Membership, Project, Role

_BAD_NAME = "A project needs a name of 1 to 100 characters."
_BAD_ROLE = "Choose viewer, reviewer, editor or owner."


@login_required
def project_list(request: HttpRequest) -> HttpResponse:
    memberships = (
        Membership.objects.filter(user=user_of(request))
        .select_related("project")
        .annotate(member_count=Count("project__memberships"))
        .order_by("-project__created")
    )
    return render(
        request,
        "projects/list.html",
        {
            "memberships": memberships.filter(project__deleted=None),
            "deleted": [
                (each.project, each.project.deleted + KEPT)
                for each in memberships.filter(role=Role.OWNER)
                if each.project.deleted
            ],
        },
    )


@login_required
@require_POST
def create(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(request.POST)
    if not form.is_valid():
        messages.error(request, _BAD_NAME)
        return redirect("projects:list")
    return redirect(create_project(form.cleaned_data["name"], user_of(request)))


@requires(Role.VIEWER)
def home(request: HttpRequest, project: Project) -> HttpResponse:
    return redirect(project)


@requires(Role.OWNER)
@require_POST
def rename(request: HttpRequest, project: Project) -> HttpResponse:
    form = ProjectForm(request.POST)
    if not form.is_valid():
        return _to_members(request, project, _BAD_NAME)
    project.name = form.cleaned_data["name"]
    project.save(update_fields=["name"])
    return _to_members(request, project)


@requires(Role.OWNER)
@require_POST
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    delete_project(project)
    messages.success(request, f"Deleted “{project}”. An owner can restore it for {KEPT.days} days.")
    return redirect("projects:list")


@login_required
@require_POST
def restore(request: HttpRequest, project_id: int) -> HttpResponse:
    owned = Project.objects.filter(memberships__user=user_of(request), memberships__role=Role.OWNER)
    project = get_object_or_404(owned, pk=project_id)
    Project.objects.filter(pk=project.pk).update(deleted=None)
    return redirect(project)


@requires(Role.VIEWER)
def members(request: HttpRequest, project: Project) -> HttpResponse:
    context = {
        "project": project,
        "memberships": project.memberships.select_related("user").order_by("-role", "user__username"),
        "roles": Role.choices,
    }
    if project.can_manage:
        context["invitations"] = invitations.open_invitations().filter(project=project).select_related("invited_by")
        context["new_link"] = request.session.pop(_link_key(project), None)
    return render(request, "projects/members.html", context)


@requires(Role.OWNER)
@require_POST
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    form = RoleForm(request.POST)
    if not form.is_valid():
        return _to_members(request, project, _BAD_ROLE)
    try:
        path = reverse("join", args=[invitations.invite(project, form.cleaned_data["role"], user_of(request))])
    except MembershipError as error:
        return _to_members(request, project, str(error))
    return _show_link(request, project, path)


@requires(Role.OWNER)
@require_POST
def offer_reset(request: HttpRequest, project: Project, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, pk=membership_id)
    try:
        path = reverse("reset_password", args=[resets.offer_reset(membership, user_of(request))])
    except MembershipError as error:
        return _to_members(request, project, str(error))
    return _show_link(request, project, path, resets_for=membership.user.username)


def _show_link(request: HttpRequest, project: Project, path: str, resets_for: str = "") -> HttpResponse:
    # The owner may be on localhost, which is no use to anyone else.
    url = request.build_absolute_uri(settings.PUBLIC_URL + path)
    request.session[_link_key(project)] = {"url": url, "resets_for": resets_for}
    return _to_members(request, project)


@requires(Role.OWNER)
@require_POST
def revoke(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    project.invitations.filter(pk=invitation_id).delete()
    return _to_members(request, project)


@requires(Role.OWNER)
@require_POST
def set_role(request: HttpRequest, project: Project, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, pk=membership_id)
    form = RoleForm(request.POST)
    if not form.is_valid():
        return _to_members(request, project, _BAD_ROLE)
    return _change(request, membership, form.cleaned_data["role"])


@requires(Role.OWNER)
@require_POST
def remove(request: HttpRequest, project: Project, membership_id: int) -> HttpResponse:
    return _change(request, get_object_or_404(project.memberships, pk=membership_id), None)


@requires(Role.VIEWER)
@require_POST
def leave(request: HttpRequest, project: Project) -> HttpResponse:
    return _change(request, get_object_or_404(project.memberships, user=request.user), None)


def _change(request: HttpRequest, membership: Membership, role: Role | None) -> HttpResponse:
    try:
        change_role(membership, role)
    except MembershipError as error:
        return _to_members(request, membership.project, str(error))
    if role is None and membership.user == request.user:
        return redirect("projects:list")
    outcome = f"is now {'a' if role < Role.EDITOR else 'an'} {role.label.lower()}" if role else "was removed"
    messages.success(request, f"{membership.user} {outcome}.")
    return _to_members(request, membership.project)


def _to_members(request: HttpRequest, project: Project, error: str = "") -> HttpResponse:
    if error:
        messages.error(request, error)
    return redirect("projects:members", project.pk)


def _link_key(project: Project) -> str:
    return f"new-link-{project.pk}"
