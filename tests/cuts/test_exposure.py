import random

import pytest

from interp.cuts.document import CutError, Document, changes_between
from interp.cuts.exposure import Inbetween, Pair, exposed, flowing, passages, with_count
from tests.cuts.files import column_of, layer_of


def document_of(column):
    return Document(length=len(column), layers={"la": layer_of(column)}, order=("la",))


def shown(column):
    def name(each):
        return (
            f"{each.pair.first[1]}{each.pair.last[1]}.{each.number}"
            if isinstance(each, Inbetween)
            else each and each[1]
        )

    return {frame: name(each) for frame, each in exposed(layer_of(column)).items()}


def test_marks_between_two_keys_are_their_inbetweens_and_others_hold():
    assert shown("o1-oo2o2oxo1o") == {1: "1", 3: "12.1", 4: "12.2", 5: "2", 7: "2", 9: None, 11: "1"}


def test_a_cycle_and_a_reverse_use_the_same_drawings_again():
    assert list(shown("1oo2rr1oo2o1").values()) == "1 12.1 12.2 2 12.2 12.1 1 12.1 12.2 2 21.1 1".split(" ")  # noqa: SIM905


@pytest.mark.parametrize(
    ("before", "count", "after"),
    [
        ("1-o-2-", 3, "1-o-o-o-2-"),
        ("1----o-o-o-2-x-", 1, "1----o-2-x-----"),
        ("1o2r1o2", 2, "1oo2rr1oo2"),
        ("1o2-1oo2-----", 3, "1ooo2-1oo2---"),
    ],
)
def test_a_new_count_keeps_the_exposure(before, count, after):
    document = document_of(before)
    assert column_of(with_count(document, next(passages(document.layers["la"])).pair, count)) == after


def test_any_count_can_be_taken_back():
    chance = random.Random(4)
    for _ in range(200):
        document = document_of("".join(chance.choices("123oooorx---", k=30)))
        pairs = [passage.pair for passage in passages(document.layers["la"])]
        for pair in pairs[:1]:
            after = with_count(document, pair, 40)
            longer = pair._replace(inbetweens=40)
            assert [each.pair for each in passages(after.layers["la"])] == [longer if p == pair else p for p in pairs]
            assert with_count(after, longer, pair.inbetweens).layers == document.layers
            assert document.changed(changes_between(document, after)) == after


def test_motion_flows_only_where_one_span_runs_into_the_next():
    layer = layer_of("1o2o3-3o4r3")
    layer = layer.model_copy(
        update={"keys": {k: key.model_copy(update={"flows": True}) for k, key in layer.keys.items()}}
    )
    assert flowing(layer) == {Pair("k2", "k3", 1): Pair("k1", "k2", 1)}


def test_too_long_a_span_is_named():
    with pytest.raises(CutError, match="A1 and A2 would have 97 in-betweens"):
        exposed(layer_of(f"1{'o' * 97}2"))
