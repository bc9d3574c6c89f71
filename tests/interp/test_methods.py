"""Choosing the mesh or FILM for a span, a drawing or an area."""

import numpy as np
import pytest

from interp.edits import Edits
from interp.film import frames as film
from interp.recipe import Recipe
from tests.interp.drawings import line_error

LEFT = {"points": [(0, 0), (0, 400)], "radius": 240}


@pytest.fixture
def recipe(span):
    return lambda **patch: Recipe.of(span.keys, Edits().patched(patch))


def methods(recipe):
    return [recipe.method_of(number) for number in range(1, len(recipe.times) - 1)]


def test_a_figure_is_left_to_the_mesh(recipe):
    assert methods(recipe()) == ["mesh"] * 5


def test_a_drawings_own_method_stays_with_it_when_the_chart_changes(recipe):
    chosen = {"method": "film", "drawing_methods": {"a": {"place": 1 / 6, "method": "mesh"}}}
    assert methods(recipe(**chosen)) == ["mesh", "film", "film", "film", "film"]
    assert methods(recipe(**chosen, spacing="halves-out")) == methods(recipe(**chosen))
    assert methods(recipe(**chosen, count=2)) == ["mesh", "film"]


def test_a_painted_area_changes_only_its_drawing_and_only_there(recipe):
    mesh, painted = recipe(), recipe(areas={"a": LEFT | {"place": 0.5, "method": "film"}})
    assert methods(painted) == ["mesh", "mesh", "both", "mesh", "mesh"]
    assert [a == b for a, b in zip(mesh.digests, painted.digests, strict=True)] == [n != 3 for n in range(7)]
    differs = (mesh.draw(3) != painted.draw(3)).any(2)
    assert differs[:, :240].any()
    assert not differs[:, 242:].any()


def test_an_area_can_be_kept_from_film(recipe):
    frame = recipe(method="film", areas={"a": LEFT | {"method": "mesh"}}).draw(3)
    np.testing.assert_array_equal(frame[:, :238], recipe().draw(3)[:, :238])


def test_an_anchor_steers_film(recipe):
    anchors = {"a": {"side": 0, "point": (240, 100), "places": [(0.5, 280, 110)]}}
    steered, plain = (recipe(method="film", anchors=each).draw(3) for each in (anchors, {}))
    assert line_error(steered, recipe(anchors=anchors).draw(3)) < 0.3 * line_error(steered, plain)


def test_a_retouch_is_not_drawn_by_film(recipe, span, monkeypatch):
    monkeypatch.setattr(film, "draw", lambda *_: pytest.fail("FILM ran."))
    retouched = recipe(method="film", retouches={"r": {"t": 0.5, "picture": span.first.sha256}})
    np.testing.assert_array_equal(retouched.draw(3), span.first.pixels())
