import io
import json
import shutil

import av
import numpy as np
import pytest
from PIL import Image

from animestudio.pictures.library import add_pixels
from animestudio.storage import storage
from interp.cuts.cels import as_cel, on_white, shrunk
from interp.cuts.document import ARCHIVE_INDEX
from interp.cuts.xdts import Cel, read_xdts
from interp.spans import edits_of, save_edit
from tests.cuts.files import cel, decoded, scan, unzipped, xdts
from tests.cuts.test_archives import zipped
from tests.interp.drawings import BLUE, INK, RED, middle, painted
from tests.interp.test_export import played

SKY = (150, 200, 240, 255)


def test_no_key_is_written_twice_and_each_is_as_it_went_in(artist):
    """Interpolating pair by pair tends to write the key that two pairs share once for each."""
    artist.write("1o2o3r2o3x")
    files = unzipped(artist.export("png"))
    assert list(files) == [*(f"A/A000{n}.png" for n in range(1, 6)), "c12.xdts", "drawings.txt"]
    cels = [decoded(files[f"A/A000{n}.png"]) for n in range(1, 6)]
    np.testing.assert_array_equal(cels[::2], [cel(40), cel(70), cel(100)])
    np.testing.assert_allclose([middle(painted(each, RED))[0] for each in cels], np.arange(40.5, 101, 15), atol=1)
    sheet = read_xdts(files["c12.xdts"], "")
    assert (sheet.length, list(sheet.columns[0][1].values())) == (10, [*map(Cel, "123454345"), "blank"])
    assert "A/A0003.png\tKey A2\n" in files["drawings.txt"].decode()


def test_tga_cels_use_exact_white_for_transparency_both_ways(newcomer):
    studio = cel(40, colour=(255, 255, 254, 255), clear=False)
    newcomer.drop({"A1.tga": studio, "B1.png": cel(70, colour=(255, 255, 255, 255))})
    tgas, pngs = (unzipped(newcomer.export(kind)) for kind in ("tga", "png"))
    assert (tgas["A/A0001.tga"][2], tgas["A/A0001.tga"][16]) == (10, 24)
    np.testing.assert_array_equal(decoded(tgas["A/A0001.tga"]), studio)
    np.testing.assert_array_equal(decoded(tgas["B/B0001.tga"]), cel(70, colour=(254, 254, 254, 255), clear=False))
    png = decoded(pngs["A/A0001.png"])
    np.testing.assert_array_equal(png[..., :3], studio[..., :3])
    np.testing.assert_array_equal(png[..., 3], cel(40)[..., 3])


@pytest.fixture
def scene(newcomer):
    """An odd size, which H.264 does not have, and a TGA cel over a clear one."""
    size = (161, 121)
    sheet = xdts(12, A={0: "1", 2: "SYMBOL_TICK_1", 5: "2"}, B={3: "1", 9: "SYMBOL_NULL_CELL"})
    keys = {
        "A1.png": cel(40, size=size),
        "A2.png": cel(70, size=size),
        "B1.tga": cel(85, 70, BLUE, clear=False, size=size),
    }
    newcomer.drop(keys | {"BG.png": np.full((121, 161, 4), SKY, np.uint8), "c.xdts": sheet})
    return newcomer


def test_the_movie_has_every_frame_of_the_sheet_in_its_colours(scene):
    with av.open(io.BytesIO(scene.export("mp4"))) as movie:
        assert movie.streams.video[0].average_rate == 24
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in movie.decode(video=0)], int)
    assert frames.shape == (12, 122, 162, 3)
    for frame, x, has_b in zip(frames, [40] * 2 + [55] * 3 + [70] * 7, [0] * 3 + [1] * 6 + [0] * 3, strict=True):
        expected = [RED, BLUE if has_b else SKY, SKY]
        np.testing.assert_allclose(frame[[52, 76, 5], [x, 92, 5]], np.array(expected)[:, :3], atol=6)


def test_the_gif_has_the_sheets_timing_and_exact_colours(scene):
    frames = played(io.BytesIO(scene.export("gif")))
    assert [duration for _, duration in frames] == [80, 40, 90, 170, 120]
    np.testing.assert_array_equal(
        frames[-1][0], np.where(cel(70, size=(161, 121))[..., 3:], cel(70, size=(161, 121)), SKY)
    )


def test_transparent_gif_keys_gain_no_black_spots(newcomer):
    """A GIF's transparent pixels are often black underneath, and show as spots wherever alpha is dropped."""

    def gif(x):
        image = Image.fromarray((cel(x)[..., 3] > 0).astype(np.uint8))
        image.putpalette([0, 0, 0, 250, 210, 160])
        image.save(stream := io.BytesIO(), "GIF", transparency=0)
        return stream.getvalue()

    newcomer.drop({"A1.gif": gif(40), "A2.gif": gif(70)}, count=2)
    with av.open(io.BytesIO(newcomer.export("mp4"))) as movie:
        frames = [frame.to_ndarray(format="rgb24") for frame in movie.decode(video=0)]
    frames += [frame for frame, _ in played(io.BytesIO(newcomer.export("gif")))]
    frames += [decoded(data) for name, data in unzipped(newcomer.export("tga")).items() if name.endswith(".tga")]
    shown = newcomer.client.get(newcomer.cut.url("cel", newcomer.drawing("Key A1")["cel"], 4, "cel")).content
    frames += [on_white(decoded(shown[16:])), on_white(shrunk(decoded(gif(41)), 2))]
    assert len(frames) == 18
    assert all(140 < frame[..., :3].min() < 170 for frame in frames)


def test_a_scans_paper_is_see_through_and_a_painting_is_not():
    clear = as_cel(scan(190))
    assert clear[150, 100, 3] == 0
    np.testing.assert_allclose(on_white(clear)[45, 100], INK, atol=4)
    sky = np.full((9, 9, 4), SKY, np.uint8)
    assert as_cel(sky) is sky


def test_an_archive_opens_in_another_studio_unchanged(artist, artist_for, outsider, project, home):
    artist.drop({"A2.png": cel(66, size=(156, 118)), "c.xdts": xdts(10, {3: {"S": {2: "ねこ"}}}, B={0: "7"})})
    retouch = add_pixels(project, cel(55, 50, BLUE), "retouched.png")
    save_edit(artist.span("A1 to A2").pk, {"retouches": {"r": {"t": 0.5, "picture": retouch.sha256}}})
    save_edit(artist.span("A2 to A3").pk, {"spacing": "slow-in"})
    artist.write("1-o-2-o-1")
    key = artist.drawing("Key A2")
    artist.act("change", changes=artist.changes(lambda layer: layer["keys"][key["id"]].update(flows=True)))
    artist.act("remark", drawing=key["id"], seen=key["seen"], kind="approved", text="いい")

    def everything(who):
        links = [
            (
                each.slug,
                each.on_sheet,
                edits_of(each.span),
                [key.sha256 for key in each.span.keys],
                str(each.span.flows_from),
            )
            for each in who.cut.links.order_by("slug")
        ]
        remarks = list(who.cut.remarks.values_list("drawing", "seen", "kind", "text", "author", "created"))
        return who.cut.name, who.document, links, remarks, unzipped(who.export("png")), who.state["drawings"]

    before, archive = everything(artist), artist.export("archive")
    for file in list(storage().listing("")):
        storage().delete(file.name)
    shutil.rmtree(home / "cache")
    abroad = artist_for(outsider)
    abroad.drop({"c12.cut.zip": archive})
    assert everything(abroad) == before
    np.testing.assert_array_equal(abroad.project.pictures.get(name="retouched.png").pixels(), cel(55, 50, BLUE))


def test_a_damaged_or_newer_archive_makes_no_cut(artist, artist_for, outsider):
    files, abroad = unzipped(artist.export("archive")), artist_for(outsider)
    picture, index = list(files)[1], json.loads(files[ARCHIVE_INDEX])
    for changed, message in [
        ({picture: b"other"}, "is missing or changed"),
        ({ARCHIVE_INDEX: json.dumps(index | {"version": 2})}, "newer Anime Studio"),
        ({ARCHIVE_INDEX: b"{"}, "damaged"),
    ]:
        assert message in abroad.drop({"c.zip": zipped(files | changed).getvalue()}).error
    assert not abroad.project.cuts.exists()
    assert "whole cut" in artist.drop({"c.zip": zipped(files).getvalue()}).error


def test_an_animation_is_one_key_and_the_import_says_so(newcomer):
    first, *rest = (Image.fromarray(cel(x)) for x in (40, 70))
    first.save(stream := io.BytesIO(), "GIF", save_all=True, append_images=rest)
    newcomer.drop({"A1.gif": stream.getvalue()})
    assert newcomer.cut.notes == ["A1.gif is an animation, and only its first frame was taken."]
