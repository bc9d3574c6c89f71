import io
import shutil

import av
import numpy as np
import pytest

from animestudio.archives import files_under, open_members
from interp.film import dataset
from interp.film.clips import FRAME, FootageError, Frame, clips_among
from interp.film.dataset import Dataset, make_dataset
from interp.film.triplets import Sorter
from tests.film.reels import BLUE, ball, texture, write_frames

ON_TWOS = [ball(x) for x in (60, 66, 72, 78) for _ in range(2)]
OTHER_SHOT = [ball(x, BLUE, ground=texture(192, 128, 30)) for x in (130, 124, 118)]


def sort(pictures):
    sorter = Sorter()
    found = list(sorter.triplets(Frame(number * FRAME, pixels, 0) for number, pixels in enumerate(pictures)))
    return [triplet.shot for triplet in found], sorter.counts


def read(path):
    sorter = Sorter()
    with open_members(files_under(path)) as members:
        return [triplet.shot for clip in clips_among(members) for triplet in sorter.triplets(clip.frames())]


def video(pictures, container, codec):
    with av.open(file := io.BytesIO(), "w", container) as output:
        stream = output.add_stream(codec, 24, width=192, height=128, pix_fmt="yuv420p", bit_rate=2_000_000)
        for pixels in pictures:
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgba")))
        output.mux(stream.encode())
    return file.getvalue()


def test_holds_are_dropped_and_a_cut_starts_a_shot():
    shots, counts = sort(ON_TWOS + OTHER_SHOT)
    assert shots == [1, 1, 2]
    assert counts == {"frames": 11, "holds": 4, "cuts": 1, "uneven": 0}


@pytest.mark.parametrize(
    "places",
    [(60, 66, 66, 66, 72), (60, 62, 76), (60, 70, 60), (*[60] * 9, *[66] * 9, 72)],
    ids=["exposure", "a favour", "a swing", "long holds"],
)
def test_uneven_timing_is_left_out(places):
    shots, counts = sort([ball(x) for x in places])
    assert (shots, counts["uneven"]) == ([], 1)


def test_blank_frames_and_changes_of_size_give_nothing():
    blank = np.full((128, 192, 4), 255, np.uint8)
    assert sort([blank, ball(60), blank // 2, blank, ball(66)[:100], ball(72), blank[:1, :1]])[0] == []


@pytest.mark.parametrize(
    ("name", "numbers", "shots"),
    [
        ("A{}.png", (8, 9, 10, 11), [1, 1]),
        ("原画_{:04}.PNG", (10, 20, 30, 40), [1, 1]),
        ("A.{:04}.png", (1, 2, 3, 5), [1]),
    ],
)
def test_frames_go_by_their_numbers(tmp_path, name, numbers, shots):
    folder = write_frames(tmp_path / "cut", ON_TWOS[::2], name, numbers)
    (folder / "Thumbs.db").write_text("clutter")
    (folder / "._A0001.png").write_text("clutter")
    assert read(folder) == read(tmp_path / shutil.make_archive(tmp_path / "packed", "zip", folder)) == shots


def test_layers_in_one_folder_are_not_mixed(tmp_path):
    write_frames(tmp_path, ON_TWOS[::2])
    assert read(write_frames(tmp_path, OTHER_SHOT, "B{:04}.png")) == [1, 1, 2]


@pytest.mark.parametrize(("container", "codec"), [("mp4", "mpeg4"), ("matroska", "ffv1")])
def test_a_video_gives_what_its_frames_would(tmp_path, container, codec):
    (tmp_path / "reel.MOV").write_bytes(video(ON_TWOS + OTHER_SHOT, container, codec))
    assert read(tmp_path / "reel.MOV") == [1, 1, 2]


def test_a_broken_video_or_a_playlist_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "real.mp4").write_bytes(whole := video(ON_TWOS, "mp4", "mpeg4"))
    for content in (whole[:300], b"", b"ffconcat version 1.0\nfile real.mp4\n"):
        (tmp_path / "odd.mp4").write_bytes(content)
        with pytest.raises(FootageError, match=r"odd\.mp4 is damaged"):
            read(tmp_path / "odd.mp4")


def test_whole_shots_are_held_aside(shots, tmp_path):
    made = make_dataset(files_under(shots), tmp_path, lambda *_: None)
    assert (made.training, made.held) == ([0, 1], [2])
    assert Dataset.load(tmp_path) == made


def test_past_the_limit_triplets_are_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "MOST_TRIPLETS", 6)
    for shot in "ABCD":
        write_frames(tmp_path / "reel" / shot, [ball(x) for x in range(60, 96, 6)])
    made = make_dataset(files_under(tmp_path / "reel"), tmp_path, lambda *_: None)
    assert sorted(made.training + made.held) == list(range(6))
    assert made.counts["shots"] > 2


def test_too_little_footage_is_explained(shots, tmp_path):
    with pytest.raises(FootageError, match=r"two shots or more.*in 1\. Of 4 frames"):
        make_dataset(files_under(shots / "one"), tmp_path, lambda *_: None)
    with pytest.raises(FootageError, match="no videos, and no numbered frames"):
        make_dataset([], tmp_path, lambda *_: None)
