import os
import subprocess
import sys

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from interp.film import frames, weights
from tests.interp.drawings import STAND, WAVE, character, drawn, paper, wave
from tests.studio import ROOT


@pytest.fixture
def keys(tmp_path):
    paths = [tmp_path / "原画 A1.PNG", tmp_path / "A2.png"]
    for path, pose in zip(paths, WAVE, strict=True):
        path.write_bytes(png_bytes(character(pose)))
    return paths


def inbetween(keys, *words):
    out = keys[0].parent / "out"
    call_command("inbetween", *keys, "--out", out, *words)
    return [read_picture(path) for path in sorted(out.glob("*.png"))]


def test_it_needs_no_studio_and_no_torch(keys, tmp_path):
    home = tmp_path / "never made"
    words = [sys.executable, "-X", "importtime", ROOT / "manage.py", "inbetween", *keys, "--count", "3", "--out", "a/b"]
    done = subprocess.run(
        words,
        cwd=tmp_path,
        env=os.environ | {"ANIMESTUDIO_HOME": str(home)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert " torch" not in done.stderr
    assert not home.exists()
    for path, t in zip(sorted((tmp_path / "a/b").iterdir()), (0.25, 0.5, 0.75), strict=True):
        np.testing.assert_array_equal(read_picture(path), drawn(wave(), t))


def test_times_may_be_decimals_or_fractions(keys):
    for frame, t in zip(inbetween(keys, "--at", "1/4", "0", "0,5", "1"), (0, 0.25, 0.5, 1), strict=True):
        np.testing.assert_array_equal(frame, drawn(wave(), t))


def test_an_earlier_run_is_replaced_only_on_request_and_then_wholly(keys):
    inbetween(keys, "--count", "3")
    with pytest.raises(CommandError, match="--overwrite"):
        inbetween(keys)
    assert len(inbetween(keys, "--count", "2", "--overwrite")) == 2
    with pytest.raises(CommandError, match="A key is one of"):
        call_command("inbetween", keys[0], keys[0].parent / "out/inbetween_0001.png", "--out", keys[0].parent / "out")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (png_bytes(paper()), "blank"),
        (png_bytes(character(STAND, (100, 100))), "100 × 100"),
        (png_bytes(character(STAND))[:500], "damaged|cut short|broken"),
        (None, "not|No such"),
    ],
    ids=["blank", "other size", "broken", "missing"],
)
def test_a_bad_key_is_named_with_the_cause(keys, content, cause):
    keys[1].write_bytes(content) if content else keys[1].unlink()
    with pytest.raises(CommandError, match=rf"A2\.png.*({cause})"):
        inbetween(keys)
    assert not (keys[0].parent / "out").exists()


@pytest.mark.parametrize(
    "words", ["--count 0", "--count 97", "--at 1.6", "--at nan", "--at 1/0", "--at 0.5 --spacing even"]
)
def test_impossible_timing_is_refused(keys, words):
    with pytest.raises(CommandError, match=r"1 to 96|from -0.5 to 1.5|no --spacing"):
        inbetween(keys, *words.split())


def test_film_draws_on_request(keys):
    (frame,) = inbetween(keys, "--at", "0.4", "--method", "FILM", "--model", weights.BUNDLED)
    np.testing.assert_array_equal(frame, frames.draw(wave(), frames.poses_at(wave(), 0.4)))
    assert (frame != drawn(wave(), 0.4)).any()


def test_a_model_that_cannot_be_used_is_refused_before_any_work(keys):
    with pytest.raises(CommandError, match=r"A2\.png is not a whole safetensors file"):
        inbetween(keys, "--model", keys[1])
    with pytest.raises(CommandError, match="cannot go with --method mesh"):
        inbetween(keys, "--method", "mesh", "--model", weights.BUNDLED)
    assert not (keys[0].parent / "out").exists()
