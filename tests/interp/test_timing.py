"""Charts, parts on their own time, and motion that flows through a key."""

import numpy as np
import pytest

from interp.edits import EditError, Edits
from interp.engine.timing import MOST_INBETWEENS, Spacing, carried, chart
from interp.recipe import recipe_of
from interp.spans import create_span, save_edit
from tests.interp.doll import arm, doll
from tests.interp.drawings import RED, ball, line_error, marks, middle, paper

PICTURE = "0" * 64


def edited(span, **patch):
    save_edit(span.pk, patch)
    span.refresh_from_db()
    return span


@pytest.fixture
def between(project, picture):
    return lambda *keys: create_span(project, *(picture(key, "key.png") for key in keys))


@pytest.mark.parametrize(
    ("spacing", "times"),
    [
        (Spacing.HALVES_OUT, [1 / 8, 1 / 4, 1 / 2]),
        (Spacing.HALVES_IN, [1 / 2, 3 / 4, 7 / 8]),
        (Spacing.THIRDS_OUT, [1 / 3]),
        (Spacing.THIRDS_OUT, [1 / 3, 2 / 3]),
        (Spacing.THIRDS_IN, [1 / 3, 2 / 3, 7 / 9, 8 / 9]),
        (Spacing.FAVOUR_B, [0.85]),
    ],
)
def test_presets(spacing, times):
    assert chart(len(times), spacing) == pytest.approx(times, abs=1e-6)


@pytest.mark.parametrize("spacing", Spacing)
def test_every_preset_gives_distinct_times_that_can_be_saved(spacing):
    for count in range(1, MOST_INBETWEENS + 1):
        times = Edits().patched({"count": count, "chart": chart(count, spacing)}).times
        assert len(set(times)) == count + 2
        assert times == sorted(times) or spacing == Spacing.OVERSHOOT


def test_a_chart_gives_way_to_the_spacing_when_the_count_changes():
    charted = Edits().patched({"count": 2, "chart": [0.1, 1.2]})
    assert charted.times == [0, 0.1, 1.2, 1]
    assert charted.patched({"count": 1}).times == [0, 0.5, 1]


@pytest.mark.parametrize("seed", range(20))
def test_a_retouch_keeps_its_place_on_any_chart(seed):
    random = np.random.default_rng(seed)
    fixed = random.choice(chart(9), random.integers(1, 5), replace=False).tolist()
    retouches = {f"r{number}": {"t": t, "picture": PICTURE} for number, t in enumerate(fixed)}
    spacing = random.choice([each for each in Spacing if each != Spacing.OVERSHOOT])
    edits = Edits().patched({"retouches": retouches, "count": int(random.integers(4, 12)), "spacing": spacing})
    assert set(fixed) <= set(edits.times)
    assert edits.times == sorted(edits.times)


def test_two_ticks_at_one_time_are_still_two_drawings():
    edits = Edits().patched({"count": 2, "chart": [0.3, 0.3], "retouches": {"r": {"t": 0.3, "picture": PICTURE}}})
    assert [edits.retouch_at(t) for t in edits.times] == [None, "r", None, None]


@pytest.mark.parametrize("spacing", ["even", "halves-out", "favour-b"])
def test_a_late_part_is_late_on_any_chart(spacing):
    edits = Edits().patched({"spacing": spacing, "part_charts": {"hair": "late", "hand": "early"}})
    late, early = (np.array(edits.part_times[name][1:-1]) for name in ("hair", "hand"))
    assert ((late < edits.times[1:-1]) & (edits.times[1:-1] < early)).all()


def test_the_count_cannot_drop_a_retouch():
    edits = Edits().patched({"retouches": {name: {"t": t, "picture": PICTURE} for name, t in (("a", 0.2), ("b", 0.5))}})
    with pytest.raises(EditError, match="2 in-betweens are retouched"):
        edits.patched({"count": 1})


def test_a_correction_does_not_carry_past_a_key():
    times, offsets = np.array([0.5, 1.1]), np.array([(10.0, 0), (0, 4)])
    assert [carried(times, offsets, t).tolist() for t in (-0.1, 0.5, 1, 1.1)] == [[0, 0], [10, 0], [0, 0], [0, 4]]


def test_a_drawing_can_overshoot_either_key(between):
    span = edited(between(ball(paper(), (150, 200), 40), ball(paper(), (350, 200), 40)), count=2, chart=[-0.1, 1.2])
    np.testing.assert_allclose([middle(marks(recipe_of(span).draw(n)))[0] for n in (1, 2)], (130.5, 390.5), atol=1)


def test_a_part_can_lag_behind_the_body(between):
    last = [[(x + 40, y)] for ((x, y),) in arm(40)]
    parts = {"arm": {"first": arm(-40), "last": last}}
    span = edited(between(doll(-40), doll(40, x=40)), count=1, find_parts=False, parts=parts)
    assert line_error(recipe_of(span).draw(1), doll(0, x=20)) < 0.4
    assert line_error(recipe_of(edited(span, part_charts={"arm": [0.25]})).draw(1), doll(-20, x=20)) < 0.5


def test_motion_flows_through_a_key_without_a_corner(between):
    keys = [ball(paper(), place, 30, RED) for place in ((80, 300), (240, 100), (400, 300))]
    rise, fall = edited(between(*keys[:2]), count=19), edited(between(*keys[1:]), count=19)

    def corner():
        places = [recipe_of(span).pose(t).vertices.mean(0) for span, t in ((rise, 0.99), (fall, 0.01))]
        return places[0][1] + places[1][1] - 2 * recipe_of(fall).pose(0).vertices.mean(0)[1]

    straight, before = corner(), recipe_of(rise).digest
    fall.flows_from = rise
    fall.save()
    assert straight > 3
    assert abs(corner()) < 0.2 * straight
    np.testing.assert_array_equal(recipe_of(fall).draw(0), keys[1])
    flowing = recipe_of(rise).digest
    edited(fall, count=3)
    assert len({before, flowing, recipe_of(rise).digest}) == 3
