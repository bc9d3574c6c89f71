import pytest
from asgiref.sync import sync_to_async

from animestudio.projects.sockets import NOT_FOUND
from interp.spans import save_edit


def test_changes_to_different_cells_merge_and_to_one_cell_are_refused(artist, artist_for, owner):
    other = artist_for(owner, artist.cut_id)
    mine, theirs, clashing = (
        artist.changes(lambda layer, cells=cells: layer["cells"].update(cells))
        for cells in ({"1": "tick"}, {"9": "blank"}, {"1": "blank", "3": "blank"})
    )
    first = artist.act("change", changes=mine)
    assert "error" not in other.act("change", changes=theirs)
    assert "Someone else" in other.act("change", changes=clashing)["error"]
    assert "error" not in artist.act("change", changes=mine)
    assert artist.column() == "1oo-2-o-3x"
    other.write("1xo-2-o-3x")
    assert "Someone else" in artist.undo(first)["error"]


def test_an_approval_holds_on_to_the_pixels_that_were_seen(artist):
    label = "In-between 1 of 1, A1 to A2"
    artist.draw()
    seen = artist.drawing(label)
    verdict = {"drawing": seen["id"], "seen": seen["seen"], "kind": "approved"}
    (remark,) = artist.act("remark", **verdict)["state"]["remarks"]
    artist.write("1--o--2o3")
    assert artist.drawing(label)["seen"] == remark["seen"]
    save_edit(artist.span("A1 to A2").pk, {"spacing": "slow-in"})
    assert artist.drawing(label)["seen"] is None
    artist.draw()
    assert artist.drawing(label)["seen"] not in (None, remark["seen"])
    assert "just changed" in artist.act("remark", **verdict)["error"]


def test_only_its_author_removes_a_comment(artist, artist_for, owner):
    key = artist.drawing("Key A1")["id"]
    assert "needs some words" in artist.act("remark", drawing=key, kind="comment", text=" ")["error"]
    (remark,) = artist.act("remark", drawing=key, kind="comment", text="</script>もっと")["state"]["remarks"]
    assert "</script>もっと" not in artist.client.get(artist.cut.get_absolute_url()).text
    assert "your own" in artist_for(owner, artist.cut_id).act("remove-comment", id=remark["id"])["error"]
    assert artist.act("remove-comment", id=remark["id"])["state"]["remarks"] == []


def test_a_comment_that_is_sent_again_stands_once(artist):
    key = artist.drawing("Key A1")["id"]
    for text in ("Thinner", "Thinner", "Done", "Thinner"):
        remarks = artist.act("remark", drawing=key, kind="comment", text=text)["state"]["remarks"]
    assert [remark["text"] for remark in remarks] == ["Thinner", "Done", "Thinner"]


async def heard(socket, wanted):
    while not wanted(message := await socket.receive()):
        assert "closed" not in message
    return message


@pytest.fixture
def address(artist):
    return f"/ws{artist.cut.get_absolute_url()}"


@pytest.mark.django_db(transaction=True)
async def test_everyone_sees_edits_and_each_other(artist, address, editor, viewer, open_socket):
    watching = await open_socket(viewer, address)
    await watching.receive()
    working = await open_socket(editor, address)
    await heard(working, lambda message: message.get("name") == "viewer")
    await working.send("nonsense")
    await working.send({"layer": "la", "frame": 7})
    assert (await heard(watching, lambda message: message.get("place")))["name"] == "editor"

    def counts(message):
        return [(span["count"], span["edited"]) for span in message.get("spans", {}).values()]

    await sync_to_async(artist.write)("1oo2")
    await heard(watching, lambda message: counts(message) == [(2, False)])
    await sync_to_async(lambda: save_edit(artist.span("A1 to A2").pk, {"spacing": "slow-in"}))()
    await heard(watching, lambda message: counts(message) == [(2, True)])
    await sync_to_async(artist.export)("png")
    await heard(watching, lambda message: [span["waiting"] for span in message.get("spans", {}).values()] == [False])
    await working.close()
    await heard(watching, lambda message: message.get("left"))
    await sync_to_async(lambda: artist.client.post(artist.cut.url("delete")))()
    await heard(watching, lambda message: message == {"closed": NOT_FOUND})
