import numpy as np
import pytest
from django.utils import timezone

from animestudio.bin.moving import BinError, restore
from animestudio.pictures.library import delete_pictures
from interp.cuts import editing, store
from interp.edits import EditError
from interp.models import Span
from interp.recipe import recipe_of
from interp.spans import edits_of, save_edit
from tests.cuts.files import cel
from tests.interp.drawings import RED, middle, painted, paper

PIN = {"pins": {"p": {"first": [40, 50], "last": [70, 50]}}}


def test_only_spans_that_changed_are_drawn_again(artist):
    assert (artist.draw(), artist.draw()) == (2, 0)
    artist.write("1--o--2o3")
    assert artist.draw() == 0
    save_edit(artist.span("A2 to A3").pk, {"spacing": "slow-in"})
    assert [span["waiting"] for span in artist.state["spans"].values()] == [False, True]
    assert artist.draw() == 1
    artist.drop({"A1.png": cel(30)})
    assert artist.draw() == 1
    pixels = store.Store(artist.cut).pixels(artist.drawing("In-between 1 of 1, A1 to A2")["cel"])
    np.testing.assert_allclose(middle(painted(pixels, RED)), (50.5, 60.5), atol=1)


def failing_for(name, draw_span):
    return lambda self, span, progress: 1 / 0 if span.name == name else draw_span(self, span, progress)


def test_a_span_that_fails_does_not_stop_the_others(artist, monkeypatch):
    monkeypatch.setattr(store.Store, "draw_span", failing_for("A1 to A2", store.Store.draw_span))
    assert "A1 to A2 could not be drawn" in artist.finish(artist.act("draw")["state"]["job"]).error
    assert [span["waiting"] for span in artist.state["spans"].values()] == [True, False]


def test_a_blank_key_is_reported_on_its_span(artist):
    artist.drop({"A1.png": paper((160, 120), clear=True)})
    artist.draw()
    assert ["A1.png" in span["problem"] for span in artist.state["spans"].values()] == [True, False]


def test_old_drawings_are_swept_and_current_ones_kept(artist, sweep_now):
    artist.draw()
    old = artist.drawing("In-between 1 of 1, A2 to A3")["cel"]
    artist.cut.drawn.update(used=timezone.now() - 2 * store.KEPT)
    artist.write("1-o-2")
    assert artist.draw() == 0
    sweep_now()
    current = artist.drawing("In-between 1 of 1, A1 to A2")["cel"]
    assert [artist.client.get(artist.cut.url("cel", each, 2, "cel")).status_code for each in (old, current)] == [
        404,
        200,
    ]


def test_the_sheet_and_the_span_editor_agree_on_the_count(artist):
    span = artist.span("A1 to A2")
    save_edit(span.pk, {"count": 3})
    assert artist.column() == "1-o-o-o-2-o-3-"
    artist.write("1oo2o3")
    assert (artist.span("A1 to A2"), edits_of(artist.span("A1 to A2")).count) == (span, 2)
    answer = artist.act("count", span=span.link.slug, was=2, count=4)
    assert artist.column().startswith("1oooo2o3")
    assert "Someone else" in artist.act("count", span=span.link.slug, was=2, count=5)["error"]
    artist.undo(answer)
    assert edits_of(artist.span("A1 to A2")).count == 2


def test_a_count_that_the_sheet_has_no_room_for_changes_nothing(artist):
    artist.write(f"{'-' * 7190}1-o-2")
    with pytest.raises(EditError, match="7,200 frames"):
        save_edit(artist.span("A1 to A2").pk, {"count": 20})
    assert edits_of(artist.span("A1 to A2")).count == 1


def test_the_sheet_never_discards_a_retouched_drawing(artist):
    artist.write("1oo2")
    span = artist.span("A1 to A2")
    save_edit(span.pk, {"retouches": {f"r{n}": {"t": n / 4, "picture": span.first.sha256} for n in (1, 3)}})
    assert "retouched" in artist.write("1o-2")["error"]
    assert artist.column().startswith("1oo2")


def test_a_span_that_leaves_the_sheet_keeps_its_edits_for_its_return(artist):
    span = artist.span("A1 to A2")
    save_edit(span.pk, PIN)
    reordered = artist.write("2-o-1-o-3")
    assert {each["name"] for each in artist.state["spans"].values()} == {"A2 to A1", "A1 to A3"}
    artist.undo(reordered)
    assert artist.span("A1 to A2") == span
    assert list(edits_of(artist.span("A1 to A2")).pins) == ["p"]
    assert Span.objects.count() == 2


def test_two_counts_between_the_same_keys_are_two_spans(artist):
    span = artist.span("A1 to A2")
    save_edit(span.pk, PIN)
    artist.write("1o2-1oo2")
    assert [(each["count"], each["edited"]) for each in artist.state["spans"].values()] == [(1, True), (2, True)]
    save_edit(span.pk, {"count": 2})
    assert (artist.column()[:9], artist.span("A1 to A2")) == ("1oo2-1oo2", span)


def test_a_span_deleted_in_its_editor_starts_afresh(artist):
    artist.span("A1 to A2").delete()
    assert len(artist.state["spans"]) == 2


def test_a_retake_carries_edits_says_what_it_dropped_and_undo_restores_them(artist, project, monkeypatch):
    span = artist.span("A1 to A2")
    save_edit(span.pk, PIN)
    artist.drop({"A2.png": cel(76)})
    carried = edits_of(artist.span("A1 to A2"))
    np.testing.assert_allclose([carried.pins["p"].first, carried.pins["p"].last], [(40, 50), (76, 50)], atol=2)

    monkeypatch.setattr("interp.cuts.links.to_retake", lambda edits, *_: (edits.patched({"pins": {"p": None}}), 1))
    key, other = artist.drawing("Key A2"), project.pictures.get(name="A0003.png")
    assert "Someone else" in artist.act("retake", key=key["id"], was=span.last.sha256, picture=other.pk)["error"]
    answer = artist.act("retake", key=key["id"], was=key["cel"], picture=other.pk)
    assert "A1 to A2: dropped 1 correction" in answer["notes"][0]
    assert not edits_of(artist.span("A1 to A2")).pins
    artist.undo(answer)
    assert (artist.span("A1 to A2"), edits_of(artist.span("A1 to A2"))) == (span, carried)


def test_an_inbetween_becomes_a_breakdown_wherever_it_is_exposed(artist):
    artist.write("1ooo2rrr1-")
    span = artist.span("A1 to A2")
    save_edit(span.pk, PIN | {"anchors": {"a": {"side": 0, "point": [40, 60], "places": [[0.25, 48, 55]]}}})
    artist.draw()
    chosen, pixels = artist.drawing("In-between 1 of 3, A1 to A2"), recipe_of(artist.span("A1 to A2")).draw(1)
    assert "just changed" in artist.act("promote", span=chosen["span"], number=2, seen=chosen["seen"])["error"]
    answer = artist.act("promote", span=chosen["span"], number=1, seen=chosen["seen"])
    assert artist.column() == "11aoo2rr1a1-"
    assert "1 correction is now part of the key" in answer["notes"][0]
    half = artist.span("A1a to A2")
    np.testing.assert_array_equal(half.first.pixels(), pixels)
    assert (edits_of(half).count, list(edits_of(half).pins), len(artist.state["spans"])) == (2, ["p"], 1)
    artist.undo(answer)
    assert (artist.span("A1 to A2"), artist.draw()) == (span, 0)


def test_flow_through_a_key_joins_its_two_spans(artist):
    def waiting():
        return [span["waiting"] for span in artist.state["spans"].values()]

    key = artist.drawing("Key A2")["id"]
    artist.draw()
    answer = artist.act("change", changes=artist.changes(lambda layer: layer["keys"][key].update(flows=True)))
    assert artist.span("A2 to A3").flows_from == artist.span("A1 to A2")
    assert (waiting(), artist.draw(), waiting()) == ([True, True], 2, [False, False])
    save_edit(artist.span("A1 to A2").pk, PIN)
    assert waiting() == [True, True]
    artist.undo(answer)
    assert (artist.span("A2 to A3").flows_from, waiting()) == (None, [True, False])


def test_a_cycle_can_flow_through_every_key(artist):
    artist.write("1o2o3o1o2")
    artist.act("change", changes=artist.changes(lambda a: [key.update(flows=True) for key in a["keys"].values()]))
    assert artist.span("A1 to A2").flows_from == artist.span("A3 to A1")
    assert artist.draw() == 3


def test_a_change_that_makes_no_sense_is_refused_whole(artist, artist_for, outsider):
    before, layer = artist.document, artist.document.order[0]
    elsewhere = artist_for(outsider)
    elsewhere.drop({"A1.png": cel(25)})
    key = artist.drawing("Key A1")
    for change, message in [
        ([["layers", layer, "cells", "1"], None, "knothing"], "a key that it does not have"),
        ([["layers", layer, "cells", "99999"], None, "tick"], "7,200 frames"),
        ([["rate"], 24, 0], "rate"),
        (
            [["layers", layer, "keys", key["id"], "picture"], key["cel"], *elsewhere.document.pictures],
            "not in this project",
        ),
    ]:
        assert message in artist.act("change", changes=[[["length"], 10, 20], change])["error"]
    assert "dance" in artist.act("dance")["error"]
    assert artist.document == before


def test_deleting_a_cut_takes_its_spans_and_leaves_its_keys(artist, project):
    artist.draw()
    cut = artist.cut
    artist.client.post(cut.url("delete"))
    assert (project.cuts.count(), project.spans.count(), project.pictures.count()) == (0, 0, 3)
    assert "needs it" in refusal_to_delete(project, project.pictures.first())
    restore(project, project.deletions.get())
    assert (project.spans.count(), artist.draw()) == (2, 0)


def refusal_to_delete(project, picture):
    with pytest.raises(BinError) as refused:
        delete_pictures(project, None, [picture])
    return str(refused.value)


def test_a_rename_during_an_edit_is_kept(artist):
    with editing.locked(artist.cut_id) as (cut, document):
        artist.client.post(cut.url("rename"), {"name": "Chase"})
        editing.save(cut, document)
    assert artist.cut.name == "Chase"
