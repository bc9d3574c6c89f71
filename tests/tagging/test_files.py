import csv
import io
import json
import random
import zipfile
from xml.etree.ElementTree import fromstring

import pytest

from animestudio import archives
from tagging.engine.basics import TaggingError
from tagging.engine.files import gathering, sidecars, tables
from tagging.engine.files.text import write_rows
from tagging.engine.names import spaced, tidy
from tests.tagging.tiny import swatch

PNG = [swatch(number)[0] for number in range(4)]


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        (
            "a.txt",
            r"Blue Hair, saber \(fate\), :D",
            {"blue_hair": "general", "saber_(fate)": "general", ":d": "general"},
        ),
        ("a.txt", "blue hair", {"blue_hair": "general"}),
        ("a.txt", "1girl blue_hair", {"1girl": "general", "blue_hair": "general"}),
        ("a.png.txt", "creator:ume aoki\nblue hair\n", {"creator:ume_aoki": "artist", "blue_hair": "general"}),
        (
            "a.json",
            '{"tag_string": "miku a_b", "tag_string_character": "miku"}',
            {"miku": "character", "a_b": "general"},
        ),
        ("a.json", '{"id": 1, "tags": "smile hat"}', {"smile": "general", "hat": "general"}),
        ("a.json", '{"tags": [{"name": "猫耳"}, "hat"]}', {"猫耳": "general", "hat": "general"}),
        ("a.json", '{"tags": {"artist": ["ume"], "species": ["cat"]}}', {"ume": "artist", "cat": "general"}),
        ("a.json", '["blue hair", "hat"]', {"blue_hair": "general", "hat": "general"}),
    ],
)
def test_sidecars(name, text, wanted):
    assert sidecars.read_sidecar(text.encode(), name) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "file,tags\na.png,blue_hair smile\nb.png,hat\n",
        'Our tags\r\n\r\n" File Name ";"Tags";note\r\na.png;blue hair, smile;x\r\n;;\r\nb.png;hat;\r\n',
        'file,tags\na.png,blue_hair smile\nb.png,"hat,"\n',
        "tags\tfile\nblue hair;smile\ta.png\nhat\tb.png",
        "file,tag\ra.png,blue hair\ra.png,smile\rb.png,hat\r",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    found = {(row.file, tag) for row in tables.tag_table(text, "t.csv") for tag in row.tags}
    assert found == {("a.png", "blue_hair"), ("a.png", "smile"), ("b.png", "hat")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.png,smile", "needs a header"),
        ("file,tags\na.png,smile,hat", "line 2: more cells"),
        ('file,tags\na.png,"smile\nb.png,hat\n', "never closed"),
        ("file,tags,split\na.png,smile,later", "line 2: The split “later”"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(text, cause):
    with pytest.raises(TaggingError, match=cause):
        tables.tag_table(text, "t.csv")


def test_any_tags_survive_being_written_and_read():
    rng = random.Random(0)
    pieces = ["blue", "hair", "猫", "_", "^", "=", "@", "+", "-", "(", ")", ":", ";", "|", '"', "'", "<", "&", "o", "/"]
    for _ in range(300):
        tags = sorted({tidy("".join(rng.choices(pieces, k=rng.randint(1, 4)))) for _ in range(rng.randint(1, 4))})
        for written in (sidecars.caption(tags), sidecars.lines(tags)):
            assert sorted(sidecars.read_sidecar(written.encode(), "a.txt")) == tags
        stream = io.StringIO()
        write_rows(stream, [("file", "tags"), ("a.png", " ".join(tags)), ("b.png", "x y")])
        assert list(csv.reader(stream.getvalue().splitlines()))[1][1][0] not in "=+-@"
        assert sorted(tables.tag_table(stream.getvalue(), "t.csv")[0].tags) == tags
        keywords = fromstring(sidecars.xmp(tags, [tags])).findall(".//{*}subject//{*}li")
        assert [each.text for each in keywords] == list(map(spaced, tags))


def test_danbooru_files_give_only_active_rules():
    rules = [
        {"antecedent_name": "cat_ears", "consequent_name": "animal_ears", "status": "active"},
        {"antecedent_name": "cat", "consequent_name": "dog", "status": "deleted"},
    ]
    assert tables.relations(json.dumps(rules, indent=1), "tag_implications.json").links == [("cat_ears", "animal_ears")]
    assert tables.relations("\n".join(map(json.dumps, rules)), "tag_aliases.json").aliases == {
        "cat_ears": "animal_ears"
    }
    with pytest.raises(TaggingError, match="implications or aliases"):
        tables.relations(json.dumps(rules), "download.json")
    with pytest.raises(TaggingError, match="nested"):
        tables.relations("[" * 100_000, "tag_aliases.json")


def test_an_export_imports_as_the_same_library(me, person, owner):
    me.drop({"x/a.png": PNG[0], "y/a.png": PNG[1], "t.csv": "file,tags\nx/a.png,=_= cat_ears\ny\\A.PNG,hat"})
    me.edit("link", "cat_ears", "ears")
    wanted = {picture.sha256: me.tags(picture.pk) for picture in me.project.pictures.all()}
    assert sorted(map(sorted, wanted.values())) == [["=_=", "cat_ears", "ears"], ["hat"]]
    for kind in ("kohya", "hydrus", "csv"):
        packed, copy = io.BytesIO(), person(owner)
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in me.export(format=kind, pictures=True).items():
                archive.writestr(name, data)
        copy.project = type(me.project).objects.create(name=kind)
        copy.project.memberships.create(user=owner, role=4)
        assert not copy.drop({"all.zip": packed.getvalue()})["problems"]
        assert {picture.sha256: copy.tags(picture.pk) for picture in copy.project.pictures.all()} == wanted
        assert copy.get("vocabulary").json()["links"] == [["cat_ears", "ears"]]


def test_tags_alone_find_their_pictures_and_never_overrule_a_person(me, pictures):
    me.give("hat", no=[pictures[0]])
    result = me.drop({"p0.txt": "hat, smile", "tags.csv": "file,tags\np1,hat\nlost.png,hat"})
    assert [me.tags(picture) for picture in pictures[:2]] == [{"smile"}, {"hat"}]
    assert result["problems"] == ["The tags for lost.png were left out: no picture has that name."]


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("file,label,tags\np.png,good,cat dog", {"cat", "dog"}),
        ('File;Tags\np.png;"long hair; smile"\nq.png;blue eyes', {"long_hair", "smile"}),
        ("file,tags\np.png,steins;gate\nq.png,cat\nr.png,dog", {"steins;gate"}),
    ],
)
def test_the_right_column_is_split_in_the_right_places(text, tags):
    assert set(tables.tag_table(text, "t.csv")[0].tags) == tags


@pytest.mark.parametrize("header", ["file,tags,,", "file,tag,tag,tag"])
def test_tags_in_further_columns_are_never_dropped_silently(header):
    with pytest.raises(TaggingError, match=r"more cells|more than one"):
        tables.tag_table(f"{header}\np.png,cat,dog,bird", "t.csv")


def test_a_teams_own_status_column_hides_no_link():
    assert tables.relations("child,parent,status\ncat,animal,approved", "h.csv").links == [("cat", "animal")]


def test_a_row_for_another_folder_does_not_tag_its_namesake(tmp_path):
    (tmp_path / "1.png").touch()
    with archives.open_members([("a/1.png", tmp_path / "1.png")]) as members:
        gathered = gathering.gather(members)
    gathered.add_rows(tables.tag_table("file,tags\na/1.png,cat\nb/1.png,dog", "t.csv"))
    assert (list(gathered.pictures[0].tags), len(gathered.problems)) == (["cat"], 1)
