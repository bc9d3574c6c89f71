import random

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from animestudio.refusals import RefusedError
from animestudio.services import pictures_tagged
from tagging.engine.query import evaluate
from tagging.engine.wordnet import propose


def everything(me, pictures):
    words = me.get("vocabulary").json()
    return [me.tags(picture) for picture in pictures], {key: sorted(value) for key, value in words.items()}


def test_a_cycle_is_refused_by_name(me):
    me.edit("add", "a")
    me.edit("link", "a", "b")
    me.edit("link", "b", "c")
    assert "c → a" in me.refused("edit", action="link", tag="c", other="a", apply=True)
    assert "own parent" in me.refused("edit", action="link", tag="a", other="A", apply=True)


def test_any_edit_touches_as_many_pictures_as_it_said_and_can_be_reverted(me, pictures):
    rng, names, done = random.Random(1), list("abcdef"), []
    for name in names:
        me.give(name, *rng.sample(pictures, 2))
    for _ in range(40):
        before = everything(me, pictures)
        action = rng.choice(["link"] * 5 + ["unlink", "unlink", "merge", "rename", "alias", "delete"])
        body = {"action": action, "tag": rng.choice(names), "other": rng.choice([*names, "g", "h"])}
        preview = me.client.post(me.url("edit"), body, content_type="application/json")
        assert everything(me, pictures) == before
        if preview.status_code == 200:
            done.append((me.post("edit", apply=True, **body)["change"], before))
            after = everything(me, pictures)[0]
            assert preview.json()["pictures"] == sum(a != b for a, b in zip(before[0], after, strict=True)), body
    assert len(done) > 15
    for change, before in reversed(done):
        me.post("revert", change)
        assert everything(me, pictures) == before


def test_a_hierarchy_file_is_measured_before_it_is_applied(me, pictures):
    me.give("cat_ears", *pictures[:3])

    def send(**more):
        file = SimpleUploadedFile("h.csv", b"Child;Parent\nCat Ears;ears\ncat_ears;cat\n")
        return me.client.post(me.url("import_hierarchy"), {"file": file, **more}).json()

    assert (send()["pictures"], send()["links"], me.tags(pictures[0])) == (3, 2, {"cat_ears"})
    send(apply="yes")
    assert me.tags(pictures[0]) == {"cat_ears", "ears", "cat"}


def test_wordnet_takes_the_sense_that_a_drawing_would_have():
    wanted = {"hood": "headdress", "bangs": "hairdo", "choker": "jewelry", "cape": "clothing", "horns": "body_part"}
    wanted |= {"mole": "blemish", "fox": "mammal", "blue_hair": "hair", "red_pleated_skirt": "pleated_skirt"}
    found = propose([*wanted, "1girl", "looking_at_viewer"], {"pleated_skirt"})
    assert {tag: options[0][0] for tag, options in found} == wanted


def test_a_proposal_changes_nothing_until_it_is_accepted(me, pictures):
    me.give("hood", pictures[0])
    me.give("choker", pictures[0])
    me.post("dismiss", tags=["choker"])
    assert [each["tag"] for each in me.post("proposals")["proposals"]] == ["hood"]
    assert me.tags(pictures[0]) == {"hood", "choker"}
    me.edit("propose", links=[["hood", "headdress"]])
    assert me.post("proposals")["proposals"][0]["options"][0]["parent"] == "clothing"


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("", [0, 1, 2, 3]),
        ("ears", [0, 1]),
        ("Cat Ears", [0]),
        ("nekomimi or :d", [0, 2]),
        ("ears and not cat_ears", [1]),
        ("-(ears | :d)", [3]),
        ("(saber_(fate)), -ears", [2]),
        ("cat_ears or fox_ears saber_(fate)", [0, 1]),
    ],
)
def test_search(me, project, pictures, query, wanted):
    for tag, places in {"cat_ears": [0], "fox_ears": [1], ":d": [2], "saber_(fate)": [1, 2]}.items():
        me.give(tag, *(pictures[place] for place in places))
    me.edit("propose", links=[["cat_ears", "ears"], ["fox_ears", "ears"]])
    me.edit("alias", "cat_ears", "nekomimi")
    assert pictures_tagged(project, query) == {pictures[place] for place in wanted}


def test_a_bad_search_says_what_is_wrong(me, project, pictures):
    me.give("smile", pictures[0])
    for query, cause in {
        "smlie": "Did you mean smile",
        "(smile": "no “\\)”",
        "smile or": "lacks",
        "(" * 99: "deep",
    }.items():
        with pytest.raises(RefusedError, match=cause):
            pictures_tagged(project, query)
    assert "no tag called" in me.get("home", q="<b>").text
    assert "<b>" not in me.get("home", q="<b>").text


def test_searches_agree_with_python_on_random_expressions():
    rng, flags = random.Random(0), {name: np.arange(8) >> place & 1 > 0 for place, name in enumerate("abc")}

    def expression(depth):
        if not depth:
            return rng.choice("abc")
        return rng.choice(["{} and {}", "{} or {}", "not {}", "({} or {})"]).format(
            *(expression(depth - 1) for _ in "ab")
        )

    for _ in range(200):
        query = expression(3)
        wanted = [eval(query, {name: column[row] for name, column in flags.items()}) for row in range(8)]
        assert evaluate(query, flags, flags.get, 8).tolist() == wanted, query


def test_changes_reverted_out_of_order_leave_nothing_behind(me, pictures):
    changes = [me.give("hat", pictures[0]), me.give("hat", no=[pictures[0]])]
    for change in changes:
        me.post("revert", change)
    assert me.tags(pictures[0]) == set()


def test_a_confirmed_tag_outlasts_a_revert_of_the_first(me, pictures):
    first, _ = me.give("hat", pictures[0]), me.give("hat", pictures[0])
    me.post("revert", first)
    assert me.tags(pictures[0]) == {"hat"}


def test_a_merge_cannot_be_reverted_from_under_a_later_one(me, pictures):
    for tag, picture in zip(("aa", "bb", "cc"), pictures, strict=False):
        me.give(tag, picture)
    first, second = me.edit("merge", "aa", "bb")["change"], me.edit("merge", "bb", "cc")["change"]
    assert "later change" in me.refused("revert", first)
    for change in (second, first):
        me.post("revert", change)
    assert me.tags(pictures[0]) == {"aa"}
