import numpy as np
import pytest
from django.urls import reverse

from animestudio.pictures.writer import png_bytes
from animestudio.storage import storage
from interp.cuts import importing
from interp.cuts.lining import find_offset, placed
from interp.cuts.sample import add_sample_cut
from tests.cuts.files import cel, decoded, encoded, scan, unzipped
from tests.cuts.test_archives import zipped
from tests.interp.drawings import INK, paper


def test_a_zip_becomes_a_cut_and_says_what_it_left_out(newcomer, home):
    files = {
        "A/A1.png": cel(40),
        "A/A2.png": cel(70),
        "A/A3.png": png_bytes(cel(90))[:60],
        "A/A4.png": cel(30, size=(60, 120)),
        "B/1.TGA": cel(100, clear=False),
        "BG.png": paper((200, 200)),
        "memo.txt": b"hello",
    }
    packed = zipped({name: encoded(name, content) for name, content in files.items()}).getvalue()
    newcomer.drop({"第1話.zip": packed}, count=2, step=3)
    document = newcomer.document
    assert (newcomer.cut.name, document.size, newcomer.column()) == ("第1話", (160, 120), "1--o--o--2--")
    layers = [(each.name, each.background, each.clear_white) for _, each in document.stacked()]
    assert layers == [("BG", True, False), ("A", False, False), ("B", False, True)]
    for note, words in zip(
        newcomer.cut.notes, ("memo.txt", "A3.png is damaged", "A4.png: it is 60 × 120"), strict=True
    ):
        assert words in note
    assert not list(storage().listing("uploads/"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"A1.png": b"no"}, "A1.png is not a readable"),
        ({"c.zip": b"no"}, "not a whole ZIP"),
        ({"c.psd": b"8BPS"}, "damaged"),
    ],
)
def test_files_that_make_no_cut_say_why(newcomer, project, files, message):
    assert message in newcomer.drop(files).error
    assert not project.cuts.exists()


def test_too_many_keys_are_refused_before_any_is_read(newcomer, project, monkeypatch):
    monkeypatch.setattr("interp.cuts.assembling.MOST_KEYS", 1)
    assert "A cut can have 1 keys" in newcomer.drop({"A1.png": cel(40), "A2.png": cel(70)}).error
    assert not project.pictures.exists()


def test_a_worker_that_is_replaced_at_the_last_moment_makes_no_second_cut(newcomer, project, monkeypatch):
    save = importing.save

    def replaced(cut, document):
        project.jobs.update(attempt=2)
        return save(cut, document)

    monkeypatch.setattr(importing, "save", replaced)
    assert newcomer.drop({"A1.png": cel(40), "A2.png": cel(70)}).state == "running"
    assert not project.cuts.exists()


def test_more_files_are_retakes_or_new_keys_and_can_be_undone(artist):
    before = artist.document
    job = artist.drop({"A2.png": cel(75), "A4.png": cel(120), "B1.png": cel(20)}, count=1)
    assert (artist.column("A"), artist.column("B")) == ("1-o-2-o-3-o-4-", "1-------------")
    assert artist.cut.notes == ["A2.png replaced key 2 of layer A."]
    np.testing.assert_array_equal(artist.span("A1 to A2").last.pixels(), cel(75))
    artist.undo(job.result)
    assert artist.document == before


def test_scans_are_lined_up_by_their_pegs_and_the_originals_are_untouched(newcomer, project):
    odd = scan(230, (393, 305), (9, -4))
    newcomer.drop({"A1.png": scan(190), "A2.png": odd, "A3.png": scan(260)}, count=1)
    assert "lined up by its peg holes" in newcomer.cut.notes[0]
    np.testing.assert_array_equal(newcomer.span("A1 to A2").last.pixels(), scan(230))
    np.testing.assert_array_equal(project.pictures.get(name="A2.png").pixels(), odd)

    key = newcomer.drawing("Key A2")["id"]
    newcomer.act("change", changes=newcomer.changes(lambda layer: layer["keys"][key].update(offset=[12, -4])))
    np.testing.assert_array_equal(newcomer.span("A2 to A3").first.pixels(), np.roll(scan(230), 3, 1))
    newcomer.act("line-up", key=key)
    np.testing.assert_array_equal(newcomer.span("A2 to A3").first.pixels(), scan(230))


def test_any_slip_is_found_through_a_scanners_noise():
    chance = np.random.default_rng(3)
    for _ in range(10):
        corner, size = chance.integers(-8, 9, 2), chance.integers((392, 292), (409, 309))
        noisy = scan(int(chance.integers(150, 290)), size, corner)
        noisy[..., :3] = (noisy[..., :3] + chance.normal(0, 3, (*noisy.shape[:2], 1))).clip(0, 255)
        assert find_offset(noisy, scan(190)) == tuple(corner)


def test_the_figure_is_never_taken_for_a_peg_hole(artist):
    assert find_offset(cel(25, 22), cel(22, 20)) is None
    assert "no peg holes" in artist.act("line-up", key=artist.drawing("Key A2")["id"])["error"]


def test_a_layer_grows_rather_than_lose_a_line(newcomer):
    wide = cel(70, size=(170, 120))
    wide[60, :20] = INK
    newcomer.drop({"A1.png": cel(40), "A2.png": wide, "A3.png": cel(100)}, count=0)
    cels = unzipped(newcomer.export("png"))
    np.testing.assert_array_equal(decoded(cels["A/A0002.png"]), wide)
    np.testing.assert_array_equal(decoded(cels["A/A0001.png"]), placed(cel(40), (170, 120), (5, 0)))


def test_the_sample_cut_is_ready_to_draw(project, newcomer):
    add_sample_cut(project)
    newcomer.cut_id = project.cuts.get().pk
    assert [span["name"] for span in newcomer.state["spans"].values()] == ["A1 to A2", "B1 to B2"]
    assert "Meadow" in newcomer.client.get(reverse("cuts:list", args=[project.pk])).text
