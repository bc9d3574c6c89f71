"""The examples in docs/api.md, word for word, against a real studio."""

import json
import re
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

from animestudio.hub import USUAL
from animestudio.pictures.writer import png_bytes
from posematch.engine.formats import Record, write_coco
from posematch.engine.skeletons import FIGURE
from tests.api.signing_up import first_token
from tests.cuts.files import cel, unzipped
from tests.posematch.figures import SIZE, drawn
from tests.studio import ROOT, Studio
from tests.tagging.tiny import save_backbone, swatch

OPENING, INBETWEENS, TAGGING, POSES = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """Its workers find the usual backbone by name in a folder of models, and never ask the hub."""
    models = tmp_path_factory.mktemp("models")
    variables = {"ANIMESTUDIO_MODELS": str(models), "HF_HUB_OFFLINE": "1", "HF_HOME": str(models / "none")}
    with Studio(tmp_path_factory.mktemp("studio"), servers=variables) as running:
        save_backbone(models / USUAL["backbone"].name)
        running.token = first_token(running)
        yield running


@pytest.fixture
def run(studio, tmp_path, monkeypatch):
    """`run(example, files)` gives the example's variables. A dict of files is a ZIP."""
    monkeypatch.setenv("ANIMESTUDIO_URL", studio.url)
    monkeypatch.setenv("ANIMESTUDIO_TOKEN", studio.token)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(example, files):
        for name, content in files.items():
            if isinstance(content, bytes):
                Path(name).write_bytes(content)
                continue
            with zipfile.ZipFile(name, "w") as archive:
                for member in content.items():
                    archive.writestr(*member)
        exec(OPENING + example, names := {})
        names["session"].close()
        return names

    with chdir(tmp_path):
        yield run


def names_in(path):
    return list(unzipped(Path(path).read_bytes()))


def test_inbetweens(run):
    keys = {"A1.png": png_bytes(cel(40)), "A2.png": png_bytes(cel(120))}
    run(INBETWEENS, keys | {"c012.zip": keys})
    frames = list(unzipped(Path("frames.zip").read_bytes()).values())
    assert len(frames) == 5
    assert Path("middle.png").read_bytes() != frames[2]
    assert names_in("cels.zip")[:4] == [f"A/A000{number}.tga" for number in (1, 2, 3, 4)]


def test_tagging(run):
    tagged = {}
    for number in range(45):
        tagged[f"{number}.png"], tags = swatch(number)
        tagged[f"{number}.txt"] = ", ".join(tags)
    new, [colour] = swatch(45)
    names = run(TAGGING, {"tagged.zip": tagged, "new.png": new})
    assert colour in names["suggested"]
    assert [each["picture"]["name"] for each in names["found"]["items"]] == ["new.png"]
    assert colour in unzipped(Path("captions.zip").read_bytes())["new.txt"].decode()


def test_poses(run):
    known = {name: drawn(name) for name in ("stand", "run_1")}
    records = [[Record(FIGURE, pose, n, f"{name}.png", SIZE)] for n, (name, (_, pose)) in enumerate(known.items())]
    files = {f"{name}.png": png_bytes(pixels) for name, (pixels, _) in known.items()}
    names = run(POSES, {"poses.zip": files | {"k.json": write_coco(records)}, "wave.png": png_bytes(drawn("wave")[0])})
    assert [each["figure"]["name"] for each in names["found"]["items"]] == ["stand.png", "run_1.png"]
    assert len(json.loads(Path("keypoints.json").read_bytes())["annotations"]) == 3
