"""Faults that users of other tagging tools have reported."""

import io

import numpy as np
import pytest
from PIL import Image

from tagging.engine import metrics
from tagging.engine.lesson import ABSENT, YES
from tagging.engine.squares import heat_overlay, squared
from tests.tagging.tiny import swatch

PNG = [swatch(number)[0] for number in range(6)]


def tags_by_file(me):
    return {picture.name: me.tags(picture.pk) for picture in me.project.pictures.all()}


def test_captions_are_read_in_any_usual_encoding(me):
    captions = [
        ("“quoted”, 猫耳", "utf-8"),
        ("猫耳, smile", "utf-8-sig"),
        ("猫耳, 笑顔, セーラー服", "cp932"),
        ("猫耳, smile", "utf-16"),
        ("café, pokémon, smile", "cp1252"),
        ("^_^, >_<, :d, +_+", "utf-8"),
    ]
    files = {f"{number}.txt": text.encode(encoding) for number, (text, encoding) in enumerate(captions)}
    assert not me.drop(files | {f"{number}.png": data for number, data in enumerate(PNG)})["problems"]
    assert list(tags_by_file(me).values()) == [set(text.split(", ")) for text, _ in captions]


def test_a_bad_file_is_reported_and_stops_nothing(me):
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(PNG[1])).save(jpeg, "JPEG")
    bad = {
        "d/old.zip": b"PK",
        "loose.zip": b"PK",
        "d/empty.png": b"",
        "d/cut.jpg": jpeg.getvalue()[:700],
        "d/b.json": "{",
    }
    result = me.drop({**bad, "d/a.png": PNG[0], "d/a.txt": "smile", "d/b.png": PNG[1], "d/Thumbs.db": "x"})
    assert tags_by_file(me) == {"a.png": {"smile"}, "b.png": set()}
    assert len(result["problems"]) == len(bad)
    assert all(any(name.removeprefix("d/") in problem for problem in result["problems"]) for name in bad)


def test_stray_spaces_make_no_tag_that_cannot_be_removed(me):
    me.drop({"a.png": PNG[0], "a.txt": " a, b ,, \u3000c\u200b\r\n"})
    picture = me.project.pictures.get().pk
    assert me.tags(picture) == {"a", "b", "c"}
    me.post("save", picture, no=["a", "b", "c"])
    assert me.tags(picture) == set()


def test_an_export_has_the_implied_tags_that_the_page_shows(me, pictures):
    me.give("cat_ears", pictures[0])
    me.edit("link", "cat_ears", "animal_ears")
    assert me.get("home").context["cards"][-1]["tags"] == ["cat_ears", "animal_ears"]
    assert me.export(format="kohya")["p0.txt"] == b"animal ears, cat ears\n"
    assert me.export(format="hydrus")["p0.png.txt"] == b"animal ears\ncat ears\n"
    assert b"p0.png,animal_ears cat_ears" in me.export(format="csv")["tags.csv"]
    assert b"<rdf:li>animal ears|cat ears</rdf:li>" in me.export(format="xmp")["p0.png.xmp"]


def test_a_merge_does_not_hand_a_parent_to_the_broader_tag(me, pictures):
    me.give("red_scarf", pictures[0])
    me.give("scarf", pictures[1])
    me.edit("link", "red_scarf", "red")
    effect = me.edit("merge", "red_scarf", "scarf", apply=False)
    assert effect["pictures"] == 1
    assert "do not gain" in effect["notes"][0]
    me.edit("merge", "red_scarf", "scarf")
    assert [me.tags(picture) for picture in pictures[:2]] == [{"scarf", "red"}, {"scarf"}]


def test_adding_an_alias_and_removing_its_tag_removes_the_tag(me, pictures):
    me.give("blonde_hair", pictures[0])
    me.edit("alias", "blonde_hair", "blond_hair")
    me.post("save", pictures[0], yes=["blond_hair"], no=["blonde_hair"])
    assert me.tags(pictures[0]) == set()


def test_two_reviewers_are_never_handed_the_same_picture(me, person, reviewer, pictures):
    other = person(reviewer)
    mine, theirs = ([card["id"] for card in each.post("queue", count=2)["cards"]] for each in (me, other))
    assert sorted(mine + theirs) == pictures
    assert me.post("queue", count=2, having=mine)["cards"] == []
    me.post("save", mine[0], yes=["a"])
    other.post("save", theirs[0], yes=["b"])
    assert (me.tags(mine[0]), me.tags(theirs[0])) == ({"a"}, {"b"})


def test_the_last_of_thousands_of_tags_can_be_found_and_given(me, pictures):
    table = "child,parent\n" + "".join(f"tag_{number:04},group_{number // 100}\n" for number in range(5000))
    me.drop({"hierarchy.csv": table})
    assert ["tag_4999", "general", 0] in me.get("vocabulary").json()["tags"]
    me.post("save", pictures[0], yes=["tag_4999"])
    assert me.search("group_49") == [pictures[0]]


def test_a_turned_photo_is_upright_everywhere(me):
    stored, exif, file = np.full((40, 80, 3), 255, np.uint8), Image.Exif(), io.BytesIO()
    stored[:, :20] = 0  # Its top, once it is turned.
    exif[0x0112] = 6
    Image.fromarray(stored).save(file, "JPEG", exif=exif)
    me.drop({"turned.jpg": file.getvalue()})
    picture = me.project.pictures.get()
    square = squared(picture.pixels(), 224)
    darkness = 255 - square.reshape(16, 14, 16, 14, 3).mean((1, 3, 4), dtype=np.float32)
    shown = [me.client.get(picture.thumbnail_url).getvalue(), me.get("picture", picture.pk).content]
    maps = [np.asarray(Image.open(io.BytesIO(data)))[..., 0] for data in shown]
    for dark_on_top in (*maps, square[:, 56:168, 0], heat_overlay(darkness, picture.width, picture.height)[..., 3]):
        height, width = dark_on_top.shape
        assert height == 2 * width
        assert dark_on_top[height // 8, width // 2] < 30 < dark_on_top[height // 2, width // 2]


def test_many_tags_a_picture_are_scored_even_if_one_has_no_positives():
    labels = np.where([[1, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0]], YES, ABSENT)
    scores = np.array([[0.9, 0.8, 0.7], [0.4, 0.9, 0.1], [0.1, 0.6, 0.1], [0.2, 0.1, 0.1]])
    report = metrics.report(["a", "b", "c"], labels, scores, np.empty((0, 2), int))
    assert [tag["AP"] for tag in report["tags"]] == [100, pytest.approx(58.3), None]
    assert report["overall"] == pytest.approx(
        {
            "mAP": 79.2,
            "OP": 60,
            "OR": 75,
            "OF1": 66.7,
            "CP": 83.3,
            "CR": 75,
            "CF1": 78.9,
            "HP": 60,
            "HR": 75,
            "HF1": 66.7,
        }
    )
