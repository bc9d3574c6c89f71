"""Work that the animator did by hand, and edits that go over to another key."""

import io

import numpy as np
import pytest

from animestudio.pictures.library import add_picture
from animestudio.pictures.writer import png_bytes
from interp.carrying import to_halves, to_retake
from interp.edits import EditError, Edits
from interp.engine.painting import Dab, painted, palette_of
from interp.recipe import recipe_of
from interp.spans import create_span, drawing_at, keep_drawing, save_edit
from tests.interp.doll import GREEN, doll
from tests.interp.drawings import BLUE, INK, RED, STAND, YELLOW, ball, character, colours, line_error, paper

ACROSS = [(100, 150), (300, 150)]


def middle_of(span):
    recipe = recipe_of(span)
    return keep_drawing(span, 0.5, drawing_at(recipe, recipe.times[3]))


def test_a_two_valued_drawing_gains_no_colour():
    drawing = doll(smooth=False)
    dabs = [
        Dab("brush", [(20, 20), (70, 47)], 3, RED),
        Dab("eraser", ACROSS, 9, RED),
        Dab("fill", [(150, 250)], 1, GREEN),
    ]
    result = painted(drawing, dabs)
    assert colours(result) == colours(drawing)
    assert [tuple(result[y, x]) for x, y in ((45, 33), (150, 150), (150, 280), (150, 190))] == [
        RED,
        (255,) * 4,
        GREEN,
        BLUE,
    ]


@pytest.mark.parametrize("width", [1, 2, 3, 8, 21])
def test_a_stroke_is_as_wide_as_was_asked(width):
    drawing = character(STAND, transparent=True)
    assert painted(drawing, [Dab("brush", [(10, 50), (90, 50)], width, INK)])[:, 50, 3].sum() / 255 == pytest.approx(
        width, abs=0.4
    )


def test_a_fill_leaves_no_halo_beside_a_soft_line():
    result = painted(doll(-90), [Dab("fill", [(200, 215)], 1, BLUE)])
    assert (result[200:230, 140:260, 0] <= result[200:230, 140:260, 2]).all()


def test_strokes_off_the_paper_change_nothing():
    dabs = [Dab(tool, [(-50, -50), (-90, 900)], 5, RED) for tool in ("brush", "eraser", "fill")]
    np.testing.assert_array_equal(painted(doll(), dabs), doll())


def test_the_palette_has_the_paints_and_no_blends():
    palette = set(map(tuple, palette_of([doll(), doll(30)])))
    assert {RED, BLUE, YELLOW, GREEN, INK} <= palette
    assert len(palette) < 20


def test_solving_again_leaves_a_retouch_as_it_is(span):
    stroke = {"retouch": "r", "tool": "brush", "points": ACROSS, "colour": RED}
    save_edit(span.pk, {"retouches": {"r": {"t": 0.5, "picture": middle_of(span).sha256}}, "strokes": {"s": stroke}})
    span.refresh_from_db()
    retouched, digests = recipe_of(span).draw(3), recipe_of(span).digests
    anchor = {"side": 0, "point": (240, 100), "places": [(1 / 3, 280, 120)]}
    save_edit(span.pk, {"count": 2, "anchors": {"a": anchor}})
    span.refresh_from_db()
    number = recipe_of(span).times.index(0.5)
    assert tuple(retouched[150, 120]) == RED
    np.testing.assert_array_equal(recipe_of(span).draw(number), retouched)
    assert recipe_of(span).digests[number] == digests[3]


def test_a_retouch_cannot_show_another_projects_picture(span, outsider):
    theirs = add_picture(outsider.memberships.get().project, io.BytesIO(png_bytes(ball(paper(), (9, 9), 5))), "x.png")
    with pytest.raises(EditError, match="one of the project’s pictures"):
        save_edit(span.pk, {"retouches": {"r": {"t": 0.5, "picture": theirs.sha256}}})


def test_a_replacement_of_another_size_is_refused(span, editor, client_for):
    file = io.BytesIO(png_bytes(doll()))
    file.name = "B3.png"
    answer = client_for(editor).post(span.url("replacement"), {"file": file}).json()
    assert answer == {"error": "B3.png is 400 × 480, but the keys are 480 × 400."}
    assert span.project.pictures.count() == 2


def test_a_flattened_replacement_is_refused_for_keys_on_transparency(span, editor, client_for):
    file = io.BytesIO(png_bytes(ball(paper(), (90, 90), 20)))
    assert "flattened" in client_for(editor).post(span.url("replacement"), {"file": file}).json()["error"]


def test_undoing_the_first_stroke_spares_other_peoples():
    stroke = {"retouch": "r", "tool": "brush", "points": ACROSS}
    edits = Edits().patched(
        {"retouches": {"r": {"t": 0.5, "picture": "0" * 64}}, "strokes": {"a": stroke, "b": stroke}}
    )
    undone = edits.patched({"retouches": {"r": None}, "strokes": {"a": None}})
    assert (list(undone.retouches), list(undone.strokes)) == (["r"], ["b"])
    assert not undone.patched({"retouches": {"r": None}, "strokes": {"b": None}}).retouches


def test_masks_move_with_a_key_that_is_moved_on_its_paper():
    edits = Edits().patched({"masks": {"m": {"outline": ACROSS}}})
    moved, dropped = to_retake(edits, 1, doll(), doll(x=30))
    assert (dropped, {mask.side: mask.outline[0] for mask in moved.masks.values()}) == (
        0,
        {0: (100, 150), 1: (130, 150)},
    )


def test_a_retake_takes_the_marks_along_and_drops_those_on_what_is_gone():
    old, new = doll(ball=(50, 420)), doll(x=30)
    pins = {"head": {"first": (200, 62), "last": (1, 1)}, "ball": {"first": (50, 420), "last": (2, 2)}}
    anchor = {"side": 1, "point": (50, 420), "places": [(0.5, 3, 3)]}
    edits, dropped = to_retake(Edits().patched({"pins": pins, "anchors": {"a": anchor}}), 0, old, new)
    assert (dropped, list(edits.pins), edits.anchors["a"].point) == (1, ["head"], (50, 420))
    np.testing.assert_allclose(edits.pins["head"].first, (230, 62), atol=1)


def test_a_breakdown_splits_the_span_without_changing_its_drawings(span, project):
    save_edit(
        span.pk,
        {"spacing": "slow-out", "anchors": {"a": {"side": 0, "point": (240, 100), "places": [(1 / 9, 246, 100)]}}},
    )
    span.refresh_from_db()
    before, after = to_halves(recipe_of(span), 3)
    assert before.times == pytest.approx([0, 1 / 9, 4 / 9, 1], abs=1e-4)
    assert (len(before.anchors), len(after.anchors), after.count) == (1, 0, 2)
    second = create_span(project, middle_of(span), span.last)
    second.edits = after.model_dump(mode="json")
    assert line_error(recipe_of(second).draw(2), recipe_of(span).draw(5)) < 0.5
