import random

import pytest

from interp.edits import EditError, Edits

ANCHOR = {"side": 0, "point": [10, 20], "places": [[0.5, 30, 40]], "reach": 0.4}


def test_the_first_format_still_opens():
    stored = {
        "version": 1,
        "count": 3,
        "spacing": "slow-in",
        "exposure": 3,
        "bounce": False,
        "matcher": "outline",
        "fine_mesh": True,
        "changeover": 0.4,
        "pins": {"p": {"first": [1, 2], "last": [3, 4]}},
        "anchors": {"a": ANCHOR | {"beneath": True, "segment": [5, 6]}},
        "find_parts": False,
        "parts": {"b": {"first": [[[1, 2]]], "last": [[[1, 2], [3, 4]]], "depth": -1}},
        "stiffness": {"s": {"side": 1, "points": [[1, 2]], "radius": 9, "amount": -1}},
    }
    assert Edits.model_validate(stored).model_dump(mode="json", exclude_unset=True) == stored


def test_marks_are_replaced_one_by_one():
    edits = Edits().patched({"anchors": {"a": ANCHOR, "b": ANCHOR}}).patched({"anchors": {"b": None, "c": ANCHOR}})
    assert set(edits.anchors) == {"a", "c"}
    assert edits.patched({"anchors": {"b": None, "c": ANCHOR}}) == edits


@pytest.mark.parametrize(
    "patch",
    [
        [],
        {"count": 0},
        {"count": 97},
        {"spacing": "wobbly"},
        {"colour": "red"},
        {"anchors": {"<b>": ANCHOR}},
        {"anchors": {"a": ANCHOR | {"point": [float("nan"), 0]}}},
        {"anchors": {"a": ANCHOR | {"places": [[1, 0, 0]]}}},
        {"anchors": {"a": ANCHOR | {"places": []}}},
        {"anchors": {f"a{n}": ANCHOR for n in range(201)}},
        {"pins": {"p": {"first": [1e9, 0], "last": [0, 0]}}},
    ],
    ids=lambda patch: str(patch)[:40],
)
def test_a_bad_edit_is_refused(patch):
    with pytest.raises(EditError):
        Edits().patched(patch)


def test_any_patch_is_refused_or_survives_saving():
    dice, words = random.Random(0), [*Edits.model_fields, *ANCHOR, "a"]

    def anything(depth):
        if depth and dice.random() < 0.5:
            return {dice.choice(words): anything(depth - 1) for _ in range(dice.randrange(3))}
        return dice.choice([None, True, -1, 2, 0.5, 1e300, "even", [], [1, 2], ANCHOR])

    kept = 0
    for _ in range(2000):
        try:
            edits = Edits().patched({dice.choice(words): anything(3)})
        except EditError:
            continue
        kept += 1
        assert Edits.model_validate(edits.model_dump(mode="json")) == edits
    assert kept > 50


def test_edits_that_were_saved_before_later_fields_existed_open_whole():
    saved = {
        "version": 1,
        "count": 3,
        "spacing": "slow-in",
        "exposure": 1,
        "bounce": False,
        "matcher": "contours",
        "fine_mesh": True,
        "changeover": 0.4,
        "pins": {"p": {"first": [1, 2], "last": [3, 4]}},
        "anchors": {
            "a": {"side": 1, "point": [5, 6], "places": [[0.5, 7, 8]], "reach": 0.3, "beneath": True, "segment": None}
        },
        "find_parts": False,
        "parts": {"q": {"first": [[[1, 2]]], "last": [], "depth": -1}},
        "stiffness": {"s": {"side": 0, "points": [[1, 1]], "radius": 9, "amount": 1}},
    }
    opened = Edits.model_validate(saved)
    assert opened.model_dump(mode="json", exclude_unset=True) == saved
    assert opened.times == [0, 0.4375, 0.75, 0.9375, 1]
