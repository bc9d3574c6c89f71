import io

import numpy as np
import pytest
from PIL import Image
from psd_tools import PSDImage

from interp.cuts.document import CutError
from interp.cuts.gathering import gather
from interp.cuts.names import number_after
from tests.cuts.files import SIZE, cel, decoded, members


def sorted_out(paths):
    found = gather(members(dict.fromkeys(paths.split(), b"")))
    return " ".join(f"{name}:{','.join(keys)}" for name, keys in found.layers.items()), found.notes


@pytest.mark.parametrize(
    ("paths", "layers"),
    [
        ("B0001.tga A0010.tga A0002.TGA B0002.tga", "A:2,10 B:1,2"),
        ("A_0001.png a.0002.png A-3.PNG", "A:1,2,3"),
        ("2.png 1a.png 10.png 1.png 1B.png", "A:1,1a,1b,2,10"),
        ("c1/A/1.tga c1/A/2.tga c1/B/1.tga c1/BG/sky.tif", "BG:1 A:1,2 B:1"),
        ("c1/B/0001.tga c1/B/0002.tga", "B:1,2"),
        ("c1/body/frame_1.png c1/body/frame_2.png c1/hair/frame_1.png", "body:1,2 hair:1"),
        ("c012_A_0001.png c012_A_0002.png c012_B_0001.png c012_BG.png", "BG:1 A:1,2 B:1"),
        ("カット1/原画/Ａ００１.png カット1/原画/Ａ②.png カット1/背景.psd", "BG:1 A:1,2"),  # noqa: RUF001
        ("ねこ1.png ねこ2.png くち_01.png", "くち:1 ねこ:1,2"),
        ("c/genga/A1.png c/genga/A2.png c/douga/A1.png", "douga:1 genga:1,2"),
        ("A1.psd A2.psd B.png", "A:1,2 B:1"),
        ("stop.png start.png", "A:1,2"),
        ("LO1.png LO2.png", "LO:1,2"),
    ],
)
def test_studio_names(paths, layers):
    assert sorted_out(paths) == (layers, [])


def test_strays_are_skipped_and_listed():
    strays = [
        "A0001.tga",
        "A_colormodel.png",
        "Screenshot2024.png",
        "Thumbs.db",
        "cover.jpg",
        "memo.txt",
        "色指定1.png",
    ]
    layers, notes = sorted_out(" ".join(f"c/{name}" for name in ["A0001.png", "A0002.png", "._A0003.png", *strays]))
    assert layers == "A:1,2"
    assert sorted(note.split()[1].rstrip(":") for note in notes) == strays


def test_files_with_no_drawing_say_so():
    with pytest.raises(CutError, match=r"no drawings.*memo\.txt"):
        sorted_out("memo.txt")


def test_a_breakdown_is_numbered_after_its_key():
    assert [number_after(number, {"1", "1a", "2"}) for number in ("1", "1a", "2")] == ["1b", "1b", "2a"]


def psd(build):
    document = PSDImage.new("RGBA", SIZE)

    def layer(name, pixels, *, visible=True):
        box = Image.fromarray(pixels).getbbox()
        made = document.create_pixel_layer(Image.fromarray(pixels).crop(box), name, top=box[1], left=box[0])
        made.visible = visible
        return made

    build(document, layer)
    stream = io.BytesIO()
    document.save(stream)
    return gather(members({"c012.psd": stream.getvalue()}))


def test_a_psd_gives_a_layer_for_each_folder_and_its_hidden_keys_too():
    def build(document, layer):
        layer("Background", cel(80, clear=False))
        document.create_group([layer("2", cel(70), visible=False), layer("1", cel(40))], "A")
        layer("desk", cel(20))
        painted = document.create_group([layer("paint", cel(30)), layer("line", cel(90))], "open")
        painted.visible = False
        document.create_group([painted, layer("shut", cel(120))], "chin").visible = False

    found = psd(build)
    expected = {
        "BG": {"1": cel(80, clear=False)},
        "A": {"1": cel(40), "2": cel(70)},
        "desk": {"1": cel(20)},
        "chin": {"1": np.maximum(cel(30), cel(90)), "2": cel(120)},
    }
    assert (found.name, found.notes, list(found.layers)) == ("c012", [], list(expected))
    for name, keys in expected.items():
        for number, pixels in keys.items():
            read = decoded(found.layers[name][number].read())
            np.testing.assert_array_equal(read * (read[..., 3:] > 0), pixels)


def test_a_flat_stack_of_psd_layers_is_one_layer_of_keys():
    found = psd(lambda _, layer: [layer("pose", cel(x)) for x in (40, 70, 100)])
    np.testing.assert_array_equal(
        [decoded(key.read()) for key in found.layers["A"].values()], [cel(40), cel(70), cel(100)]
    )
