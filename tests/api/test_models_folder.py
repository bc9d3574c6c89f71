"""Running with no internet, with models from a folder."""

import io
import socket

import pytest
from django.core.management import CommandError, call_command

from animestudio import hub
from animestudio.hub import USUAL, BackboneError, model_folder
from interp import pretrained
from interp.film import public, weights
from posematch.engine import dwpose
from tagging.engine import wd
from tagging.engine.basics import DEFAULT_BACKBONE
from tagging.forms import DEFAULT_WD


@pytest.fixture(autouse=True)
def silent_hub(monkeypatch, tmp_path):
    """As behind a firewall that drops everything: it takes connections, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.delenv(hub.VARIABLE, raising=False)
        for name, value in {"OFFLINE": False, "ETAG_TIMEOUT": 0.1, "CACHE": str(tmp_path / "cache")}.items():
            monkeypatch.setattr(f"huggingface_hub.constants.HF_HUB_{name}", value)
        yield


def put_in_cache(tmp_path, name, files):
    """As the hub's client leaves a model that it has downloaded."""
    top, commit = tmp_path / "cache" / f"models--{name.replace('/', '--')}", "0" * 40
    for path, text in {"refs/main": commit, **{f"snapshots/{commit}/{file}": file for file in files}}.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)


def test_what_is_fetched_is_what_the_apps_ask_for():
    assert {use: tuple(model) for use, model in USUAL.items()} == {
        "backbone": (DEFAULT_BACKBONE, hub.TRANSFORMERS_FILES),
        "wd": (DEFAULT_WD, tuple(wd._FILES)),
        "pose": (dwpose.HUB_NAME, (dwpose.HUB_FILE,)),
        "judge": (weights.JUDGE, hub.TRANSFORMERS_FILES),
        "film": (public.REPOSITORY, (public.FILE,)),
    }


def test_a_silent_hub_is_given_up_on_with_advice(tmp_path):
    for need in (pretrained.judge_folder, lambda: pretrained.public_model(tmp_path, print)):
        with pytest.raises(ValueError, match=r"cannot be reached.*fetch_models"):
            need()


@pytest.mark.parametrize("name", ["/no/such/folder", "~nobody-at-all/model", "a" * 500, "C:\\models\\ours"])
def test_a_wrong_name_is_refused_plainly(name):
    with pytest.raises(BackboneError, match="neither a folder nor"):
        model_folder(name, ["config.json"])


def test_fetched_models_are_found_by_name_on_another_machine(tmp_path, monkeypatch):
    for use, model in USUAL.items():
        if use != "wd":
            put_in_cache(tmp_path, model.name, [*model.files, "preprocessor_config.json"])
    said = {"stdout": io.StringIO(), "stderr": io.StringIO()}
    with pytest.raises(CommandError, match=r"Not fetched: wd\."):
        call_command("fetch_models", tmp_path / "models", **said)
    put_in_cache(tmp_path, "ours/wd", USUAL["wd"].files)
    call_command("fetch_models", tmp_path / "models", "--wd", "ours/wd", **said)

    (tmp_path / "cache").rename(tmp_path / "gone")
    there = (tmp_path / "models").rename(tmp_path / "there")
    monkeypatch.setenv(hub.VARIABLE, str(there))
    assert model_folder("ours/wd", USUAL["wd"].files) == there / "ours/wd"
    assert (model_folder(*USUAL["backbone"]) / "preprocessor_config.json").is_file()
    assert pretrained.judge_folder() == str(there / weights.JUDGE)
    assert pretrained.public_model(tmp_path, print).read_text() == public.FILE
