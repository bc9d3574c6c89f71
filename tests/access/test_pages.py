"""Every page, action and media file, tried by everyone."""

from django.test import Client
from django.urls import reverse

from animestudio.projects.members import delete_project
from animestudio.projects.models import Role
from tests.access.routes import (
    API_FOR_ANY_ACCOUNT,
    API_FOR_ANYONE,
    API_IN_A_PROJECT,
    FOR_ANY_ACCOUNT,
    FOR_ANYONE,
    IN_A_PROJECT,
    NEVER_IN_THE_BIN,
    OUR_NAMES,
    PARAMETERS,
    every_route,
    objects_in,
)


def test_no_route_is_left_out():
    pages, api = (
        [*FOR_ANYONE, *FOR_ANY_ACCOUNT, *IN_A_PROJECT],
        [*API_FOR_ANYONE, *API_FOR_ANY_ACCOUNT, *API_IN_A_PROJECT],
    )
    assert sorted(route.name for route in every_route()) == sorted(pages + api)
    assert {name for name, named in PARAMETERS.items() if "project_id" in named} == {*IN_A_PROJECT, *API_IN_A_PROJECT}


def test_strangers_and_outsiders_get_nothing(visit, outsider):
    for route in (*FOR_ANY_ACCOUNT, *IN_A_PROJECT):
        for method in ("GET", "POST", "DELETE"):
            response = visit(None, route, method)
            assert (response.status_code, response.wrote) == (302, False), route
            assert response.url.startswith("/sign-in/"), route
            if route in IN_A_PROJECT:
                response = visit(outsider, route, method)
                wanted = 405 if route == "projects:restore" and method != "POST" else 404
                assert (response.status_code, response.wrote, b"Pilot" in response.body) == (wanted, False, False), (
                    route
                )


def test_each_role_gets_what_is_its_own(visit, members):
    for route, (method, needed) in IN_A_PROJECT.items():
        allowed = (302,) if route == "projects:home" else (200, 204) if method == "GET" else (200, 302, 400, 409)
        for role, user in members.items():
            response = visit(user, route)
            if role < needed:
                # Only its owners can see that a project might be restored.
                assert response.status_code == (404 if route == "projects:restore" else 403), (route, role)
                assert not response.wrote, (route, role)
            else:
                assert response.status_code in allowed, (route, role)


def test_no_link_or_form_on_another_site_can_change_anything(visit, owner):
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(owner)
    for route in (*FOR_ANY_ACCOUNT, "sign_in", "sign_out", *IN_A_PROJECT):
        assert visit(forged, route, "POST").status_code == 403, route
        if route in IN_A_PROJECT and IN_A_PROJECT[route][0] == "POST":
            assert visit(owner, route, "GET").status_code == 405, route


def test_nothing_is_reached_through_another_project(visit, outsider, elsewhere):
    for route in IN_A_PROJECT:
        response = visit(outsider, route, project_id=elsewhere)
        if objects_in(route) and route != "projects:revoke":
            assert response.status_code == 404, route
        assert response.status_code < 500, route
        assert not any(ours in response.body for ours in OUR_NAMES), route


def test_nothing_is_reached_by_naming_it_in_a_request(project, things, outsider, elsewhere, client_for):
    client, picture, json = client_for(outsider), things["picture_id"], "application/json"

    def post(route, *content, more=()):
        return client.post(reverse(route, args=[elsewhere, *more]), *content)

    assert post("cuts:import", {"parcel": "a" * 32, "cut": things["cut_id"]}, json).status_code == 404
    assert post("posematch:cards", [project.figures.get().pk], json).json() == {"cards": []}
    assert client.get(reverse("tagging:review", args=[elsewhere]), {"picture": picture}).status_code == 404
    for route in ("tagging:home", "tagging:history"):
        assert "Mika7" not in client.get(reverse(route, args=[elsewhere]), {"picture": picture, "like": picture}).text
    post("projects:revoke", more=[things["invitation_id"]])
    post("bin:empty", more=[things["newest"]])
    post("pictures:delete", {"picture": project.pictures.get(pk=picture).sha256})
    assert project.invitations.exists()
    assert project.deletions.get().pk == things["deletion_id"]


def test_a_deleted_project_is_nobodys_until_it_is_restored(visit, project, members, outsider):
    delete_project(project)
    for route in IN_A_PROJECT.keys() - {"projects:restore"}:
        assert visit(members[Role.OWNER], route).status_code == 404, route
    restoring = [visit(user, "projects:restore").status_code for user in (outsider, *members.values())]
    assert restoring == [404, 404, 404, 404, 302]


def test_nothing_in_the_bin_is_reached(visit, owner, bin_everything):
    bin_everything()
    for route in IN_A_PROJECT:
        status = visit(owner, route).status_code
        assert status == 404 if objects_in(route) - NEVER_IN_THE_BIN else status < 500, route


def test_what_a_database_cannot_store_is_refused_everywhere(visit, owner, things):
    form, huge = "application/x-www-form-urlencoded", 10**30
    numbers = "&".join(
        f"{name}={huge}"
        for name in ["page", "like", "picture", "cluster", "model", "against", "x", "y", "first", "last", "role"]
    )
    for route in (*FOR_ANY_ACCOUNT, "sign_in", *IN_A_PROJECT):
        method = IN_A_PROJECT.get(route, ["POST"])[0]
        assert visit(owner, route, method, query="name=%00").status_code == 400, route
        assert visit(owner, route, "POST", "name=a%00", form).status_code == 400, route
        assert visit(owner, route, "POST", f'{{"id": [{huge}]}}').status_code == 400, route
        assert visit(owner, route, method, numbers, form, query=numbers).status_code < 500, route
        for name in (name for name in PARAMETERS[route] if type(things[name]) is int and name != "shrink"):
            assert visit(owner, route, method, **{name: huge}).status_code == 404, (route, name)
            assert visit(owner, route, method, **{name: 2**63 - 1}).status_code < 500, (route, name)


def test_a_viewer_cannot_add_a_skeleton(project, viewer, client_for):
    client_for(viewer).post(reverse("posematch:skeletons", args=[project.pk]), {"name": "Horse", "points": "a, b, c"})
    assert not project.skeletons.exists()


def test_the_project_list_shows_only_your_own(project, outsider, client_for):
    page = client_for(outsider).get("/").text
    assert ("Elsewhere" in page, project.name in page) == (True, False)
