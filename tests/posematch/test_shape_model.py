import numpy as np
import pytest

from posematch.engine import survey
from posematch.engine.mannequin import examples_of
from posematch.engine.shape_model import ShapeModel, complete, riemannian_distance
from posematch.engine.skeletons import FIGURE, PoseError, shapes_of
from tests.posematch.figures import mannequins, stance


def population(count=400):
    """Shapes with two modes whose variances are as four to one, each moved, turned and scaled."""
    random = np.random.default_rng(0)
    ring = np.exp(2j * np.pi * np.arange(10) / 10)
    amounts = np.linalg.qr(random.normal(size=(count, 2)))[0] * np.sqrt(count) * [0.06, 0.03]
    shapes = ring + amounts @ np.array([ring**3, ring**-2])
    turns = random.uniform(1, 50, (count, 1)) * np.exp(1j * random.uniform(0, 7, (count, 1)))
    return shapes * turns + random.uniform(0, 900, (count, 1))


def test_it_finds_known_modes_whatever_the_place_size_and_angle():
    shapes = population()
    model = ShapeModel.fit(shapes, np.ones(shapes.shape, bool))
    assert model.explained[:2] == pytest.approx([0.8, 0.2], abs=0.01)
    assert model.kept == 2


def test_skipped_points_neither_shrink_the_modes_nor_add_any():
    shapes = population()
    placed = np.random.default_rng(1).random(shapes.shape) > 0.25
    whole, partial = ShapeModel.fit(shapes, placed | True), ShapeModel.fit(shapes * placed, placed)
    assert partial.variances[:2] == pytest.approx(whole.variances[:2], rel=0.05)
    assert partial.explained[:2].sum() > 0.97
    assert np.median(riemannian_distance(partial.align(shapes * placed, placed), shapes)) < 0.005


def test_the_distance_between_a_triangle_and_its_mirror_image_is_a_right_angle():
    triangle = np.exp(2j * np.pi * np.arange(3) / 3)
    assert riemannian_distance(triangle, triangle.conj()) == pytest.approx(np.pi / 2)


@pytest.mark.parametrize(("count", "message"), [(2, "at least 3 poses"), (5, "all the same")])
def test_too_little_to_model_is_refused(count, message):
    with pytest.raises(PoseError, match=message):
        ShapeModel.fit(*shapes_of(np.array([stance("Standing")] * count)))


@pytest.mark.parametrize("name", ["Standing", "From behind", "Lying"])
def test_a_few_clicks_give_the_rest_of_the_figure_on_the_right_sides(name):
    shape = shapes_of(stance(name))[0]
    guessed = complete(examples_of(FIGURE), shape * (np.arange(19) < 7), 1.0 * (np.arange(19) < 7))
    for point in ("left_shoulder", "left_hip", "right_hip"):
        assert abs(guessed - shape)[FIGURE.names.index(point)] < 10
    assert abs(guessed - shape).max() < 45


def test_swapped_legs_and_a_stray_click_are_doubted():
    poses = mannequins(300)
    poses[5], poses[9] = stance("Standing"), stance("Walking")
    poses[5, 11:] = poses[5, FIGURE.twins[11:]]
    poses[9, FIGURE.names.index("left_wrist"), 0] += 150
    shapes, placed = shapes_of(poses)
    doubts = dict(survey.doubts(FIGURE, ShapeModel.fit(shapes, placed).align(shapes, placed), placed))
    assert doubts[5] == "The legs look swapped."
    assert "left wrist" in doubts[9]
    assert len(doubts) < 10


def test_the_middle_of_a_ring_is_a_gap():
    angles = np.linspace(0, 2 * np.pi, 50)
    assert survey.gaps(np.column_stack([np.cos(angles), np.sin(angles)]))[0] == pytest.approx([0, 0], abs=0.05)
