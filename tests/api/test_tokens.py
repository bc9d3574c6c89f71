import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse

from animestudio.api import routing, tokens
from animestudio.api.models import Token
from animestudio.projects.members import create_project, delete_project
from animestudio.projects.models import Role
from animestudio.projects.signals import password_was_reset
from tests.posematch.figures import plain_png

PNG = [("file", "a.png", plain_png())]


def projects_for(secret):
    return Client().get("/api/v1/projects", headers={"Authorization": f"Bearer {secret}"})


def test_a_token_is_shown_once_kept_hashed_and_ends_when_revoked(client_for, owner, editor, project):
    client = client_for(owner)
    made = client.post(reverse("tokens"), {"name": "Farm", "project": project.pk, "access": "read"})
    secret, token = re.search(r"anst_\w+", made.text)[0], owner.tokens.get()
    assert (token.name, token.project, token.read_only, token.used) == ("Farm", project, True, None)
    assert secret not in str([Token.objects.values().get(), [each.get_decoded() for each in Session.objects.all()]])
    assert secret not in client.get(reverse("tokens")).text

    assert [each["name"] for each in projects_for(secret).json()["items"]] == ["Pilot"]
    assert owner.tokens.get().used
    assert client_for(editor).post(reverse("revoke_token", args=[token.pk])).status_code == 404
    client.post(reverse("revoke_token", args=[token.pk]))
    assert projects_for(secret).status_code == 401


def test_a_token_cannot_name_another_s_project_or_be_one_too_many(client_for, outsider, project, monkeypatch):
    monkeypatch.setattr(tokens, "MOST_TOKENS", 1)
    for name, limit in (("Theirs", project.pk), ("First", ""), ("Second", "")):
        client_for(outsider).post(reverse("tokens"), {"name": name, "project": limit, "access": "full"})
    assert [token.name for token in outsider.tokens.all()] == ["First"]


def test_a_cookie_or_a_closed_account_s_token_counts_for_nothing(client_for, owner, api):
    response = client_for(owner).get("/api/v1/projects")
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    owner.is_active = False
    owner.save()
    api.refused("GET /projects", status=401)


def test_a_token_has_its_person_s_role_as_it_is_now(caller, viewer, project):
    api = caller(viewer)
    assert api("GET ")["role"] == "viewer"
    assert "editor role" in api.refused("POST pictures", files=PNG, status=403)
    viewer.memberships.update(role=Role.EDITOR)
    api("POST pictures", files=PNG)
    delete_project(project)
    api.refused("GET pictures", status=404)
    assert api("GET /projects")["count"] == 0


def test_an_outsider_gets_404_even_for_a_bad_request(caller, outsider):
    api = caller(outsider)
    assert api.refused("POST spans", {"first": "x"}, status=404) == api.refused("GET /projects/999", status=404)


def test_a_limited_token_sees_one_project_and_a_read_only_one_changes_nothing(caller, owner, editor, project):
    other = create_project("Other", owner)
    limited, reading = caller(owner, other), caller(owner, read_only=True)
    assert [(each["id"], each["role"]) for each in limited("GET /projects")["items"]] == [(other.pk, "owner")]
    limited.refused("GET pictures", status=404)
    assert reading("GET /projects")["count"] == 2
    assert "read-only" in reading.refused("POST pictures", files=PNG, status=403)
    for api in (limited, reading):
        api.refused("POST /projects", {"name": "More"}, status=403)
    assert caller(owner)("POST /projects", {"name": " More "})["name"] == "More"


def test_too_many_requests_are_told_when_to_come_back(api, caller, owner, monkeypatch):
    monkeypatch.setattr(routing, "MOST_IN_A_MINUTE", 2)
    monkeypatch.setattr(routing, "time", lambda: 6045)
    api("GET /projects"), api("GET /projects")
    api.refused("GET /projects", status=429)
    assert api.headers["Retry-After"] == "15"
    caller(owner)("GET /projects")


@pytest.mark.parametrize(
    ("line", "body", "status", "cause"),
    [
        ("GET /nothing", None, 404, "no such path"),
        ("POST /projects/", {}, 404, "slash"),
        ("PUT /projects", {}, 405, "POST"),
        ("POST /projects", {"name": ""}, 400, "name: String should have at least 1"),
        ("POST /projects", {"name": "a", "nme": 1}, 400, "nme: Extra"),
        ("POST /projects", "{name}", 400, "key must be a string"),
        ("POST /projects", None, 400, "Field required"),
        ("GET /projects?limit=0", None, 400, "limit: "),
        ("GET tags/search?q=hat", None, 400, "no query field called “q”"),
        (f"GET pictures/{10**30}", None, 404, "does not exist"),
        ("GET jobs/1?wait=61", None, 400, "wait: "),
        (f"GET pictures/{10**18}", None, 404, "does not exist"),
        ("POST pictures", {}, 400, "file: Field required"),
    ],
)
def test_every_error_has_one_shape_and_names_its_cause(api, line, body, status, cause):
    assert cause in api.refused(line, body, status=status)


def test_a_form_in_the_wrong_place_or_with_a_wrong_name_is_refused(api):
    assert "“cuont”" in api.refused("POST cuts", {"cuont": 3}, files=PNG)
    assert "takes JSON" in api.refused("POST tags/train", files=PNG)


def test_a_body_that_is_too_deep_or_too_long_is_refused(api):
    api.refused("POST /projects", "[" * 5000 + "]" * 5000)
    api.refused("POST /projects", {"name": "a" * 2**24}, status=413)
    assert "100 files" in api.refused("POST cuts", files=[("file", "a.png", b"a")] * 1001, status=413)


def test_the_reference_shows_every_route_with_typed_answers(client_for, owner):
    document, page = Client().get("/api/v1/openapi.json").json(), client_for(owner).get(reverse("api_reference")).text
    routes = [route for path in document["paths"].values() for route in path.values()]
    assert len({route["operationId"] for route in routes}) == len(routes) > 40
    for route in routes:
        assert f'id="{route["operationId"]}"' in page
        assert route["security"] == [{"Bearer": []}]
        assert all(status == "204" or answer["content"] for status, answer in route["responses"].items())
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))


def test_a_reset_of_the_password_revokes_every_token(caller, owner, editor):
    theirs, another_s = caller(editor), caller(owner)
    password_was_reset.send(type(editor), user=editor)
    theirs.refused("GET /projects", status=401)
    another_s("GET /projects")
