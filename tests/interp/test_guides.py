import numpy as np
import pytest

from interp import guides
from interp.recipe import recipe_of
from interp.spans import create_span, edits_of, refresh_guides, save_edit
from tests.interp.drawings import RED, ball, painted, paper

STARTS, ENDS = [(100, 100), (100, 300)], [(380, 300), (380, 100)]


@pytest.fixture
def landmarks(monkeypatch):
    """The figures of each picture, by its name."""
    known = {}
    monkeypatch.setattr(guides, "landmarks_of", lambda picture: known.get(picture.name, []))
    return known


@pytest.fixture
def keys(picture):
    return [picture(ball(ball(paper(), a, 30), b, 30), name) for name, (a, b) in (("A", STARTS), ("B", ENDS))]


def figure(places):
    return {"left": places[0], "right": places[1], "top": (places[0][0], places[0][1] - 20)}


def they_cross(span):
    span.refresh_from_db()
    return painted(recipe_of(span).draw(3), RED)[200, 240]


def test_landmarks_on_both_keys_say_what_goes_where(project, keys, landmarks):
    landmarks["A"] = [figure(STARTS)]
    span = create_span(project, *keys)
    assert not they_cross(span)
    landmarks["B"] = [figure(ENDS)]
    assert (refresh_guides(span.pk), refresh_guides(span.pk)) == (True, False)
    assert they_cross(span)
    assert they_cross(create_span(project, *keys))
    save_edit(span.pk, {"use_guides": False})
    assert not they_cross(span)


def test_a_landmark_that_the_match_already_meets_does_not_bend_it(project, keys, landmarks):
    plain = recipe_of(create_span(project, *keys)).draw(3)
    landmarks.update(A=[figure(STARTS)], B=[figure([(384, 103), (377, 296)])])
    span = create_span(project, *keys)
    assert len(edits_of(span).guides) == 3
    np.testing.assert_array_equal(recipe_of(span).draw(3), plain)


def test_each_figure_goes_with_the_nearest(keys, landmarks):
    left, right = figure(STARTS), figure(ENDS)
    landmarks.update(A=[left, right], B=[right, left, {"left": (0, 0)}])
    found = guides.guides_of(keys)
    assert len(found) == 6
    assert all(guide.first == guide.last for guide in found)
