import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from animestudio.pictures.reader import read_picture
from interp.cuts.xdts import read_xdts
from tests.cuts.files import SIZE, cel, write_folder, xdts
from tests.interp.drawings import RED, middle, painted, paper

TICK = "SYMBOL_TICK_1"


def run(folder, out, *options):
    said = io.StringIO()
    call_command("inbetween_cut", folder, "--out", out, *options, stdout=said, stderr=said)
    return said.getvalue()


def places(folder):
    return [middle(painted(read_picture(path), RED))[0] - 0.5 for path in sorted(folder.iterdir())]


def test_a_count_fills_every_span_and_tga_keys_come_out_as_they_went_in(tmp_path):
    keys = {f"A_000{n}.TGA": cel(x, clear=False) for n, x in enumerate((40, 70, 100), 1)}
    said = run(write_folder(tmp_path / "c1", keys | {"memo.txt": b""}), tmp_path / "out", "--count", "2")
    assert "Skipped memo.txt" in said
    assert "Wrote 7 cels" in said
    np.testing.assert_allclose(places(tmp_path / "out/A"), range(40, 101, 10), atol=1)
    np.testing.assert_array_equal([read_picture(tmp_path / f"out/A/A000{n}.tga") for n in (1, 4, 7)], [*keys.values()])


def test_the_sheet_says_what_to_draw_and_a_missing_key_is_named(tmp_path):
    sheet = xdts(20, A={0: "2", 3: TICK, 6: "1", 9: TICK, 12: "3"})
    folder = write_folder(tmp_path / "c1", {"A/1.png": cel(40), "A/2.png": cel(70), "c1.xdts": sheet})
    assert "no drawing yet: A3" in run(folder, tmp_path / "out")
    np.testing.assert_allclose(places(tmp_path / "out/A"), (70, 55, 40), atol=1)
    written = read_xdts((tmp_path / "out/c1.xdts").read_bytes(), "")
    assert (written.length, list(written.columns[0][1])) == (20, [0, 3, 6, 9, 12])


def test_it_overwrites_only_when_told_and_never_its_keys(tmp_path):
    folder = write_folder(tmp_path / "c1", {"A/A0001.png": cel(40), "A/A0002.png": cel(70)})
    run(folder, folder / "out", "--count", "2")
    with pytest.raises(CommandError, match="--overwrite"):
        run(folder, folder / "out")
    run(folder, folder / "out", "--count", "1", "--overwrite")
    np.testing.assert_allclose(places(folder / "out/A"), (40, 55, 70), atol=1)
    for keys in (folder, folder / "A"):
        with pytest.raises(CommandError, match="mixed with the keys"):
            run(keys, folder, "--overwrite")
    np.testing.assert_allclose(places(folder / "A"), (40, 70), atol=1)


def test_a_span_that_cannot_be_drawn_fails_the_command_after_the_rest_is_written(tmp_path):
    folder = write_folder(tmp_path / "c1", {"A1.png": paper(SIZE, clear=True), "A2.png": cel(40), "A3.png": cel(70)})
    with pytest.raises(CommandError, match="A1"):
        run(folder, tmp_path / "out", "--count", "1")
    assert sorted(path.stem for path in (tmp_path / "out/A").iterdir()) == ["A0001", "A0003", "A0004", "A0005"]


@pytest.mark.parametrize(
    ("folder", "count", "message"),
    [("gone", "1", "cannot be opened"), (".", "1", "no drawings"), (".", "97", "0 to 96")],
)
def test_bad_input_is_explained(tmp_path, folder, count, message):
    with pytest.raises(CommandError, match=message):
        run(tmp_path / folder, tmp_path / "out", "--count", count)
