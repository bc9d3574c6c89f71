"""Every route of the foundation that belongs to a project, tried by everyone."""

import io

import numpy as np
import pytest
from django.urls import get_resolver, reverse

from animestudio.jobs import start_job
from animestudio.pictures.library import add_picture
from animestudio.pictures.writer import png_bytes
from animestudio.projects.access import role_of
from animestudio.projects.invitations import invite
from animestudio.projects.models import Role
from tests.jobs.errands import tasks  # noqa: F401 (registers them)

# The method, the lowest role allowed, and what else the address names.
ROUTES = {
    "projects:home": ("get", Role.VIEWER, None),
    "projects:members": ("get", Role.VIEWER, None),
    "projects:leave": ("post", Role.VIEWER, None),
    "projects:rename": ("post", Role.OWNER, None),
    "projects:invite": ("post", Role.OWNER, None),
    "projects:revoke": ("post", Role.OWNER, "invitation"),
    "projects:set_role": ("post", Role.OWNER, "membership"),
    "projects:remove": ("post", Role.OWNER, "membership"),
    "pictures:library": ("get", Role.VIEWER, None),
    "pictures:upload": ("post", Role.EDITOR, None),
    "pictures:delete": ("post", Role.EDITOR, None),
    "pictures:file": ("get", Role.VIEWER, "picture"),
    "pictures:image": ("get", Role.VIEWER, "picture"),
    "pictures:thumbnail": ("get", Role.VIEWER, "picture"),
    "jobs:list": ("get", Role.VIEWER, None),
    "jobs:download": ("get", Role.VIEWER, "job"),
    "jobs:cancel": ("post", Role.EDITOR, "job"),
    "jobs:retry": ("post", Role.EDITOR, "job"),
}


@pytest.fixture
def visit(project, owner, viewer, client_for, run_jobs):
    invite(project, Role.VIEWER, owner)
    things = {
        "invitation": project.invitations.get().pk,
        "membership": viewer.memberships.get().pk,
        "picture": add_picture(project, io.BytesIO(png_bytes(np.zeros((2, 2, 4), np.uint8))), "A1.png").sha256,
        "job": start_job(project, owner, "errands.write", "Write", {"name": "a.txt"}).pk,
    }
    run_jobs()

    def request(user, route, through=project, method=None):
        usual_method, _, thing = ROUTES[route]
        url = reverse(route, args=[through.pk, things[thing]] if thing else [through.pk])
        response = getattr(client_for(user), method or usual_method)(url)
        response.getvalue()
        return response

    return request


def test_no_route_is_left_out():
    named = {
        f"{app}:{name}"
        for app in ("projects", "pictures", "jobs")
        for name in get_resolver().namespace_dict[app][1].reverse_dict
        if isinstance(name, str)
    }
    assert named == {*ROUTES, "projects:list", "projects:create", "projects:delete", "projects:restore"}


@pytest.mark.parametrize("route", ROUTES)
def test_only_members_with_the_role_get_in(route, visit, owner, editor, viewer, outsider):
    method, needed, _ = ROUTES[route]
    assert visit(None, route).url.startswith("/sign-in/")
    assert visit(outsider, route).status_code == 404
    if method == "post":
        assert visit(owner, route, method="get").status_code == 405
    for user, role in [(viewer, Role.VIEWER), (editor, Role.EDITOR), (owner, Role.OWNER)]:
        status = visit(user, route).status_code
        assert status == 403 if role < needed else status in (200, 302, 400, 409)


@pytest.mark.parametrize("route", [route for route, (*_, thing) in ROUTES.items() if thing])
def test_nothing_is_reached_through_another_project(route, visit, outsider, project):
    response = visit(outsider, route, through=outsider.memberships.get().project)
    assert response.status_code == (302 if route == "projects:revoke" else 404)
    assert project.invitations.exists()


def test_the_project_list_shows_only_your_own(project, outsider, client_for):
    page = client_for(outsider).get("/").text
    assert "Elsewhere" in page
    assert project.name not in page
    assert client_for(None).get("/").url.startswith("/sign-in/")
    assert client_for(None).post(reverse("projects:create"), {"name": "X"}).url.startswith("/sign-in/")


def test_a_deactivated_account_has_no_role(project, owner):
    owner.is_active = False
    owner.save()
    assert role_of(owner, project.pk) is None


def test_each_member_has_their_own_role(project, owner, editor, viewer):
    assert [role_of(user, project.pk) for user in (viewer, editor, owner)] == [Role.VIEWER, Role.EDITOR, Role.OWNER]


def test_an_impossible_project_number_is_not_found(owner, client_for):
    assert client_for(owner).get(f"/projects/{10**30}/").status_code == 404
