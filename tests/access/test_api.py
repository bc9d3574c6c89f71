"""Every operation of the API, tried with everyone's token."""

import json

import pytest
from django.test import Client
from django.urls import reverse

from animestudio.api.assembly import api
from animestudio.api.tokens import make_token
from animestudio.projects.members import create_project, delete_project
from animestudio.projects.models import Role
from tagging.forms import TrainingForm
from tests.access.routes import (
    API_FOR_ANY_ACCOUNT,
    API_IN_A_PROJECT,
    NEVER_IN_THE_BIN,
    OUR_NAMES,
    PARAMETERS,
    objects_in,
)
from tests.studio import PASSWORD

OPERATIONS = API_FOR_ANY_ACCOUNT | API_IN_A_PROJECT
FILE = '--x\r\nContent-Disposition: form-data; name="file"; filename="a.png"\r\n\r\na\r\n--x--\r\n'
# A request must be well formed to get as far as looking up what its path names.
WELL_FORMED = {
    "api:set_tags": {"body": '{"tags": []}'},
    "api:save_pose": {"body": json.dumps({"skeleton": "figure", "points": [[n, n * n, 2] for n in range(19)]})},
    "api:export_cut": {"body": '{"format": "archive"}'},
    "api:add_to_cut": {"body": FILE, "kind": "multipart/form-data; boundary=x"},
}


def bearing(user, project=None, **options):
    return Client(headers={"Authorization": f"Bearer {make_token(user, 'Tests', project, **options)}"})


@pytest.fixture
def call(visit):
    def request(client, route, **other):
        return visit(client, route, OPERATIONS[route][0], **({"query": ""} | WELL_FORMED.get(route, {}) | other))

    return request


def test_no_operation_or_method_is_left_out():
    paths = api.get_openapi_schema()["paths"].values()
    declared = [(f"api:{each['operationId']}", method.upper()) for path in paths for method, each in path.items()]
    assert sorted(declared) == sorted((name, method) for name, (method, _) in OPERATIONS.items())


def test_strangers_and_outsiders_get_nothing(call, owner, outsider, client_for):
    strangers = [Client(), client_for(owner), Client(headers={"Authorization": "Bearer anst_guess"})]
    outsiders = [bearing(outsider), bearing(owner, create_project("Another", owner))]
    for route in OPERATIONS:
        for client in strangers + outsiders * (route in API_IN_A_PROJECT):
            response = call(client, route)
            assert (response.status_code, response.wrote) == (401 if client in strangers else 404, False), route


def test_each_role_gets_what_is_its_own(call, members, owner):
    callers = [
        *((role, bearing(user)) for role, user in members.items()),
        (Role.VIEWER, bearing(owner, read_only=True)),
    ]
    for route, (method, needed) in API_IN_A_PROJECT.items():
        for role, client in callers:
            response = call(client, route)
            if role < needed:
                assert (response.status_code, response.wrote) == (403, False), (route, role)
            else:
                assert response.status_code in ((200,) if method == "GET" else (200, 201, 202, 204, 400, 409)), route


def test_a_narrow_token_cannot_make_a_project(call, project, owner):
    clients = [bearing(owner), bearing(owner, project), bearing(owner, read_only=True)]
    assert [call(each, "api:create_project", body='{"name": "New"}').status_code for each in clients] == [201, 403, 403]


def test_nothing_is_reached_through_another_project(call, outsider, elsewhere):
    client = bearing(outsider)
    for route in OPERATIONS:
        response = call(client, route, project_id=elsewhere)
        assert response.status_code == 404 if objects_in(route) else response.status_code < 500, route
        assert not any(ours in response.body for ours in OUR_NAMES), route


def test_nothing_in_the_bin_is_reached(call, project, owner, bin_everything):
    client = bearing(owner)
    bin_everything()
    for route in API_IN_A_PROJECT:
        status = call(client, route).status_code
        assert status == 404 if objects_in(route) - NEVER_IN_THE_BIN else status < 500, route
    delete_project(project)
    assert {call(client, route).status_code for route in API_IN_A_PROJECT} == {404}
    assert b"Pilot" not in call(client, "api:list_projects").body


def test_what_a_database_cannot_store_is_refused_everywhere(call, owner, things):
    client, huge = bearing(owner), 10**30
    for route in OPERATIONS:
        assert call(client, route, query="name=%00").status_code == 400, route
        for body in ('{"name": "\\u0000"}', '{"name": "\\ud800"}', f'{{"first": {huge}}}', "[" * 100_000):
            assert call(client, route, body=body, kind="text/plain").status_code == 400, route
        assert call(client, route, query=f"offset={huge}&limit={huge}&wait={huge}").status_code < 500, route
        for name in (name for name in PARAMETERS[route] if type(things[name]) is int):
            assert [call(client, route, **{name: each}).status_code for each in (huge, 2**63 - 1)] == [404] * 2, route


def test_a_token_is_its_own_persons_to_revoke(visit, editor, owner):
    assert [visit(user, "revoke_token", "POST").status_code for user in (editor, owner)] == [404, 302]


def test_no_token_outlives_the_password_that_it_was_made_under(owner):
    client = bearing(owner)
    assert Client().post("/sign-in/", {"username": "owner", "password": PASSWORD}).status_code == 302
    assert client.get("/api/v1/projects").status_code == 200
    owner.set_password("as changepassword does")
    owner.save()
    assert client.get("/api/v1/projects").status_code == 401


@pytest.mark.parametrize(
    ("route", "field"),
    [
        ("tagging:train", "backbone"),
        ("tagging:survey", "backbone"),
        ("tagging:wd", "name"),
        ("api:train_tagger", "backbone"),
        ("api:suggest_tags", "wd"),
    ],
)
def test_a_request_can_name_only_the_models_on_offer(project, owner, home, tmp_path, monkeypatch, route, field):
    (tmp_path / "models/ours").mkdir(parents=True)
    monkeypatch.setenv("ANIMESTUDIO_MODELS", str(tmp_path / "models"))
    client = bearing(owner)
    client.force_login(owner)

    def refused(name):
        answer = client.post(reverse(route, args=[project.pk]), {field: str(name)}, "application/json")
        return "ANIMESTUDIO_MODELS" in answer.json()["error"]

    assert not any(map(refused, ["facebook/dinov2-base", "ours", tmp_path / "models/ours"]))
    assert all(map(refused, [home, "~", "..", "ours/../..", "someone/model", "facebook/dinov2/../..", "a" * 500]))
    assert TrainingForm(backbone=str(home)).backbone == str(home)  # as a stored model's settings are read
