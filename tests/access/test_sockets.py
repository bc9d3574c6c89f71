"""Every socket, opened by everyone, and everything that ends one."""

import asyncio
import re

import pytest
from asgiref.sync import sync_to_async
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.module_loading import import_string

from animestudio.projects import sockets
from animestudio.projects.access import role_of
from animestudio.projects.members import change_role, delete_project
from animestudio.projects.models import Role
from animestudio.projects.resets import offer_reset
from animestudio.projects.sockets import NO_ACCESS, NOT_FOUND, TOO_FAST, ProjectConsumer
from posematch.consumers import SearchConsumer
from tests.access.routes import SOCKETS
from tests.studio import PASSWORD

NEW = dict.fromkeys(["new_password1", "new_password2"], "peg-bar-77")


def paths(things, **other):
    return ["/" + re.sub(r"<int:(\w+)>", lambda found: str((things | other)[found[1]]), each) for each in SOCKETS]


async def close_code(socket):
    """What it says until then is passed over."""
    while "closed" not in (message := await socket.receive()):
        pass
    return message["closed"]


def test_no_socket_is_left_out(settings):
    routes = [route for routes in settings.SOCKET_ROUTES for route in import_string(routes)]
    assert sorted(str(route.pattern) for route in routes) == sorted(SOCKETS)
    assert all(issubclass(route.callback.consumer_class, ProjectConsumer) for route in routes)


async def test_only_members_get_in(open_socket, things, project, members, owner, outsider, elsewhere):
    for path in paths(things):
        for user in (None, outsider, *members.values()):
            socket = await open_socket(user, path)
            assert socket.accepted == (user in members.values()), (path, user)
            await socket.close()
    for path in paths(things, project_id=10**30):
        assert not (await open_socket(owner, path)).accepted

    def naming_a_thing(**other):
        return [path for path in paths(things, **other) if re.search(r"\d/\w+/\d", path)]

    for path in naming_a_thing(project_id=elsewhere):
        assert await (await open_socket(outsider, path)).receive() == {"closed": NOT_FOUND}, path
    for rows in (project.spans, project.cuts):
        await rows.aupdate(deletion=things["deletion_id"])
    for path in naming_a_thing(job_id=10**30) + naming_a_thing(job_id=0, span_id=10**30, cut_id=10**30):
        assert await (await open_socket(owner, path)).receive() == {"closed": NOT_FOUND}, path


async def test_every_socket_ends_with_its_access(open_socket, things, project, owner, client_for, monkeypatch):
    monkeypatch.setattr(sockets, "LOOK_S", 0.1)
    endings = {
        "removed": lambda user, client: change_role(user.memberships.get(), None),
        "signed-out": lambda user, client: client.post("/sign-out/"),
        "expired": lambda user, client: Session.objects.filter(pk=client.session.session_key).update(
            expire_date=timezone.now()
        ),
        "changed": lambda user, client: client_for(user).post("/password/", {"old_password": PASSWORD, **NEW}),
        "reset": lambda user, client: client_for(None).post(
            f"/reset/{offer_reset(user.memberships.get(), owner)}/", NEW
        ),
        "deactivated": lambda user, client: User.objects.filter(pk=user.pk).update(is_active=False),
        "deleted": lambda user, client: delete_project(project),
    }
    bystander = await open_socket(owner, f"/ws/projects/{project.pk}/poses/")
    for name, end in endings.items():
        user = await sync_to_async(User.objects.create_user)(name, password=PASSWORD)
        await project.memberships.acreate(user=user, role=Role.EDITOR)
        client = await sync_to_async(client_for)(user)
        opened = [await open_socket(client, path) for path in paths(things)]
        assert bystander.output_queue.empty()
        await sync_to_async(end)(user, client)
        for socket in opened:
            assert (socket.accepted, await close_code(socket)) == (True, NO_ACCESS), name
            await socket.send({"type": "look"})  # From a client that takes no notice.
            await socket.close()
            assert socket.output_queue.empty()
    assert await close_code(bystander) == NO_ACCESS
    await bystander.close()
    await asyncio.sleep(0.2)
    assert [task for task in asyncio.all_tasks() if re.search("Consumer|Newest", task.get_coro().__qualname__)] == []


def test_a_look_is_one_query(project, owner, client_for, django_assert_num_queries):
    key = client_for(owner).session.session_key
    with django_assert_num_queries(1):
        assert role_of(owner, project.pk, key) == Role.OWNER


async def test_a_socket_that_cannot_look_is_closed(open_socket, project, owner, monkeypatch):
    monkeypatch.setattr(sockets, "LOOK_S", 0.01)
    monkeypatch.setattr(SearchConsumer, "look_again", lambda self: 1 / 0)
    assert await (await open_socket(owner, f"/ws/projects/{project.pk}/poses/")).receive() == {"closed": None}


async def test_only_the_studios_own_pages_can_open_one(open_socket, project, owner, settings):
    async def accepted(*origins):
        return [(await open_socket(owner, f"/ws/projects/{project.pk}/poses/", each)).accepted for each in origins]

    assert await accepted("http://testserver") == [True]
    assert not any(await accepted(None, "null", "http://[", "http://testserver:81", "http://other.example"))
    # A proxy may pass the host on without its port.
    settings.PUBLIC_URL, settings.HTTPS = "https://testserver:8443", True
    assert await accepted("https://testserver:8443") == [True]
    assert not any(await accepted("http://testserver", "https://testserver", "http://testserver:8443"))


async def test_one_person_can_have_only_so_many_open(open_socket, project, owner, viewer, monkeypatch):
    monkeypatch.setattr(sockets, "MOST_OPEN", 2)
    path = f"/ws/projects/{project.pk}/poses/"
    opened = [await open_socket(user, path) for user in (owner, owner, owner, viewer)]
    assert [socket.accepted for socket in opened] == [True, True, False, True]
    await opened[0].close()
    assert (await open_socket(owner, path)).accepted


@pytest.mark.parametrize("flood", [["{}"] * 30, [" " * 50_000] * 2], ids=["many", "long"])
async def test_a_flood_closes_the_socket(open_socket, project, owner, monkeypatch, flood):
    monkeypatch.setattr(sockets, "MESSAGES_A_SECOND", 0.01)
    monkeypatch.setattr(sockets, "MESSAGES_AT_ONCE", 20)
    socket = await open_socket(owner, f"/ws/projects/{project.pk}/poses/")
    for message in flood:
        await socket.send(message)
    assert "error" in await socket.receive()
    assert await close_code(socket) == TOO_FAST


async def test_what_a_database_cannot_store_is_not_understood(open_socket, project, owner):
    socket = await open_socket(owner, f"/ws/projects/{project.pk}/poses/")
    for field in ({"character": "\0"}, {"without": 10**30}):
        await socket.send({"skeleton": "figure", "points": [], **field})
        assert "did not understand" in (await socket.receive())["error"]
