import struct

import numpy as np
import pytest
from asgiref.sync import sync_to_async
from django.db import OperationalError

from animestudio.outages import DISK_FULL
from animestudio.projects.sockets import NO_ACCESS, NOT_FOUND
from interp import consumers, motions
from interp.models import Span

ANCHOR = {"side": 0, "point": [240, 100], "places": [[0.5, 260, 110]]}

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def join(span, open_socket):
    async def connect(user):
        socket = await open_socket(user, f"/ws/projects/{span.project_id}/spans/{span.pk}/")
        return socket, socket.accepted and await socket.receive()

    return connect


def edit(patch):
    return {"type": "edit", "id": "e1", "patch": patch}


def drag(number, x=260):
    return {"type": "drag", "number": number, "t": 0.5, "id": "a", "anchor": ANCHOR | {"places": [[0.5, x, 110]]}}


async def revision(span):
    return (await Span.objects.aget(pk=span.pk)).revision


async def test_a_viewer_sees_edits_but_cannot_make_them(span, editor, viewer, join):
    (watching, _), (working, _) = await join(viewer), await join(editor)
    await watching.send(drag(1))
    await watching.send(edit({"count": 2}))
    assert (await watching.receive())["type"] == "refused"
    await working.send(edit({"count": 3}))
    assert await working.receive() == {"type": "saved", "id": "e1", "revision": 1}
    assert [frame["t"] for frame in (await watching.receive())["frames"]] == [0, 0.25, 0.5, 0.75, 1]


async def test_a_drag_shows_what_saving_it_gives_and_saves_nothing(span, editor, join):
    socket, _ = await join(editor)
    await socket.send(drag(7))
    answer = await socket.receive()
    assert struct.unpack_from("<II", answer) == (7, 1)
    points = np.frombuffer(answer, "<f4", offset=12)
    np.testing.assert_allclose(points[:2], (260, 110), atol=0.05)
    assert await revision(span) == 0
    await socket.send(edit({"anchors": {"a": ANCHOR}}))
    await socket.receive()
    np.testing.assert_allclose((await socket.receive())["frames"][3]["vertices"], points[2:], atol=0.01)


async def test_a_burst_of_drags_ends_on_the_newest(editor, join):
    socket, _ = await join(editor)
    for number in range(1, 61):
        await socket.send(drag(number, 240 + number))
    numbers = [0]
    while numbers[-1] < 60:
        numbers.append(struct.unpack_from("<I", await socket.receive())[0])
    assert numbers == sorted(numbers)
    assert len(numbers) < 60


@pytest.mark.parametrize("message", ["", "[" * 5000, b"\x00", {"type": "drag"}, edit({"count": -1})], ids=range(5))
async def test_nonsense_is_refused_and_the_socket_lives_on(span, editor, join, message):
    socket, _ = await join(editor)
    await socket.send(message)
    assert (await socket.receive())["type"] == "refused"
    await socket.send(edit({"count": 2}))
    assert (await socket.receive())["revision"] == 1


async def test_a_removed_member_is_told_nothing_more(span, owner, editor, join):
    (removed, _), (working, _) = await join(editor), await join(owner)
    await sync_to_async(editor.memberships.all().delete)()
    await working.send(edit({"count": 2}))
    assert await removed.receive() == {"closed": NO_ACCESS}


async def test_an_open_editor_hears_of_a_new_name_and_of_deletion(span, editor, join, client_for):
    socket, _ = await join(editor)
    post = sync_to_async((await sync_to_async(client_for)(editor)).post)
    await post(span.url("rename"), {"name": "Run"})
    assert (await socket.receive())["name"] == "Run"
    await post(span.url("delete"))
    assert await socket.receive() == {"closed": NOT_FOUND}


async def test_an_open_span_is_not_matched_again_however_many_others_are_open(span, editor, join, monkeypatch):
    socket, _ = await join(editor)
    motions._kept.clear()
    monkeypatch.setattr(motions, "Motion", None)
    await socket.send(edit({"anchors": {"a": ANCHOR}}))
    assert [(await socket.receive())["type"] for _ in range(2)] == ["saved", "state"]


async def test_a_drag_never_asks_the_database(editor, join, monkeypatch):
    monkeypatch.setattr("animestudio.projects.sockets.LOOK_S", 600)
    socket, _ = await join(editor)
    monkeypatch.setattr("django.db.backends.utils.CursorWrapper.execute", lambda *_: pytest.fail("It made a query."))
    await socket.send(drag(7))
    assert struct.unpack_from("<I", await socket.receive()) == (7,)
    monkeypatch.undo()


async def test_an_edit_that_cannot_be_stored_is_neither_saved_nor_refused(span, editor, join, monkeypatch):
    def fail(*_):
        raise OperationalError("database or disk is full")

    socket, _ = await join(editor)
    monkeypatch.setattr(consumers, "save_edit", fail)
    monkeypatch.setattr(consumers, "RETRY_S", 0)
    await socket.send(edit({"count": 2}))
    assert [await socket.receive() for _ in range(2)] == [{"type": "outage", "error": DISK_FULL}, {"closed": None}]
