import ast
import io
import json
import pickle
import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from animestudio.inputs import MOST_DEPTH, check_json
from animestudio.refusals import RefusedError
from interp import edits
from tagging.engine.basics import load_arrays
from tests.parcels import send_parcel
from tests.studio import ROOT

CAUSES = {
    "wide PNG": "10,001 × 9,000 px",
    "vast PNG": "10,000 px a side",
    "GIF with a vast frame": "10,000 px a side",
    "vast TGA": "10,000 px a side",
    "TIFF with vast tiles": "10,000 px a side",
    "JPEG of many scans": "1,000 scans",
    "PSD of many channels": "more than 1 GB",
    "layers of a vast PSD": "10,000 px a side",
    "ZIP of a vast file": "larger than 512 MB",
    "ZIP that understates": "damaged",
    "ZIP of a million files": "more than 5,000 files",
    "poses of empty lists": "too many entries",
    "XDTS of wrong entries": "too many entries",
    "table of short rows": "too many entries",
    "deep poses": "not COCO",
    "deep XDTS": "recursion limit",
    "deep sidecar": "too deeply nested",
    "deep hierarchy": "too deeply nested",
    "deep request": "32 levels",
    "long number in a request": "too large",
    "vast video": "10,000 px a side",
    "XDTS of fewer wrong entries": "not a usable XDTS",
    "playlist for a video": "is not an MP4",
    "model with a vast header": "not a whole safetensors",
    "cut of unknown fields": "damaged",
    "cut of wrong marks": "damaged",
    "cut of wrong points": "damaged",
    "cut of wrong layers": "damaged",
    "upload of wrong entries": "did not all arrive",
    "upload of too many entries": "too many files",
    "too many marks": "at most 200",
    "too long an outline": "at most 2000",
    "too many points": "500,000 points",
}


def test_bombs_are_refused_with_their_cause_under_a_memory_cap():
    said = json.loads(subprocess.check_output([sys.executable, "-m", "tests.access.bombs"], cwd=ROOT, timeout=120))
    assert said.keys() == CAUSES.keys()
    assert {name: message for name, message in said.items() if CAUSES[name] not in message} == {}


def test_json_is_taken_up_to_its_limits():
    check_json("[" * MOST_DEPTH + f'{2**63 - 1}, 1e30, "\\\\u0000"' + "]" * MOST_DEPTH)
    deeper = '{"a":' * MOST_DEPTH + "[1]" + "}" * MOST_DEPTH
    for text in (deeper, f"[{-(2**63)}]", '{"\\u0000": 1}', '["\\ud800"]', "[NaN]", "[1]".encode("utf-16")):
        with pytest.raises(RefusedError):
            check_json(text)


def test_a_request_that_is_too_much_says_so(project, owner, client_for):
    client, url = client_for(owner), reverse("tagging:save_grid", args=[project.pk])
    answers = [
        client.post(url, {"tag": "a" * 3 * 2**20}, "application/json"),
        client.post(url, {"tag": ["a"] * 1001}),
        client.post(url, {"tag": "a"}),
    ]
    assert [each.status_code for each in answers] == [413, 413, 400]
    assert all(cause in each.text for each, cause in zip(answers, ["2.5 MB", "1,000 fields", "JSON"], strict=True))


def test_a_span_that_is_over_the_limit_of_points_opens_and_can_be_trimmed(monkeypatch):
    stored = edits.Edits().patched({"masks": {name: {"outline": [(0, 0)] * 10} for name in "abc"}})
    monkeypatch.setattr(edits, "MOST_POINTS", 5)
    assert len(edits.Edits.model_validate(stored.model_dump()).patched({"masks": {"a": None}}).masks) == 2


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_upload_is_unpickled(project, owner, client_for, run_jobs, tmp_path):
    trap, client = Trap(tmp_path / "sprung"), client_for(owner)
    np.savez(arrays := io.BytesIO(), first=np.array([trap]))
    with zipfile.ZipFile(checkpoint := io.BytesIO(), "w") as archive:  # as Torch saves one
        archive.writestr("model/data.pkl", pickle.dumps(trap))
        archive.writestr("model/version", "3")
    files = {"a.pkl": pickle.dumps(trap), "a.npz": arrays.getvalue(), "a.pt": checkpoint.getvalue()}
    files |= {"a.safetensors": files["a.pkl"], "a.png": files["a.pkl"], "a.zip": files["a.pt"]}
    for name, data in files.items():
        for route in ("footage:add_model", "pictures:upload", "tagging:import_hierarchy", "posematch:preview"):
            sent = client.post(reverse(route, args=[project.pk]), {"file": SimpleUploadedFile(name, data)})
            assert sent.status_code == 400, (route, name)
        client.post(reverse("posematch:import", args=[project.pk]), {"file": SimpleUploadedFile(name, data)})
        (tmp_path / name).write_bytes(data)
        with pytest.raises(RefusedError):
            load_arrays(tmp_path / name)
    client.post(reverse("tagging:import", args=[project.pk, send_parcel(client, project, files)]))
    client.post(
        reverse("cuts:import", args=[project.pk]), {"parcel": send_parcel(client, project, files)}, "application/json"
    )
    assert project.jobs.count() == 2
    run_jobs()
    assert not trap.path.exists()
    pickle.loads(files["a.pkl"])
    assert trap.path.exists()


def test_no_source_calls_anything_that_unpickles():
    needs = {"np.load": "allow_pickle=False", ".from_pretrained": "use_safetensors=True"}
    for package in ("animestudio", "interp", "tagging", "posematch"):
        for path in (ROOT / package).rglob("*.py"):
            source = path.read_text(encoding="utf-8")
            assert not re.search(
                r"(import|from) (pickle|dill|joblib|marshal|shelve)\b|torch\.(\w+\.)?load\b", source
            ), path
            if any(name in source for name in needs):
                for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
                    wanted = [need for name, need in needs.items() if ast.unparse(call.func).endswith(name)]
                    assert all(need in ast.unparse(call) for need in wanted), path
