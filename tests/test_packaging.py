"""The studio as pip installs it, away from the checkout. The environments borrow this one's packages."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
import requests
from django.core.management import get_commands
from numba.core.caching import UserProvidedCacheLocator

from animestudio import cli
from animestudio.pictures.writer import png_bytes
from interp.export import file_stem
from interp.tasks import compile_engine
from tests.api.signing_up import first_token
from tests.cuts.files import cel, unzipped
from tests.studio import ROOT, Studio, wait_until

PACKAGES = ["animestudio", "interp", "tagging", "posematch"]
ASSETS = ["static", "templates"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
KEYS = {"first": png_bytes(cel(40)), "last": png_bytes(cel(120))}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=600, check=False, **options)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace")


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The source as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in (*PACKAGES, *ASSETS):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file in (*ROOT.glob("requirements*.txt"), ROOT / "pyproject.toml", ROOT / "README.md", ROOT / ".gitignore"):
        shutil.copy(file, folder)
    git = ["git", "-c", "user.name=Tests", "-c", "user.email=tests@example.com", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Source"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", folder := tmp_path_factory.mktemp("wheel"), repository)
    return next(folder.glob("*.whl"))


class Installed(Studio):
    def __init__(self, folder, requirement, variables):
        super().__init__(folder / "data", servers=variables)
        for name in ("PYTHONPATH", "DJANGO_SETTINGS_MODULE", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
            self.environment.pop(name, None)
        venv.create(folder / "venv", symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", {"base": folder / "venv"})
        self.folder, self.packages = folder, Path(paths["purelib"]).resolve()
        self.program = Path(paths["scripts"], "animestudio")
        (self.packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        python = self.program.with_name("python")
        run(python, "-m", "pip", "install", *OFFLINE, "--no-compile", requirement, cwd=folder)

    def lend_compiled_code(self, cache):
        """The checkout's, which is the same, so that nothing waits for the compiler."""
        compile_engine()
        engine = UserProvidedCacheLocator.get_suitable_cache_subpath(self.packages / "interp/engine/arrays.py")
        shutil.copytree(ROOT / "interp/engine/__pycache__", cache / engine, ignore=shutil.ignore_patterns("*.pyc"))

    def command(self, *arguments, **variables):
        return run(self.program, *arguments, cwd=self.folder, env=self.environment | variables)

    def _launch(self, *arguments):
        with self._log_file.open("w") as log:
            command = [self.program, *arguments, *self.options]
            self.process = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=log, stderr=log)
        wait_until(lambda: "Ctrl+C" in self.log or self.process.poll() is not None, "the studio to start")
        assert self.process.poll() is None, self.log


def test_the_wheel_holds_every_file_and_both_extras(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
        facts = archive.read(f"animestudio-{cli.VERSION}.dist-info/METADATA").decode()
    places = {name: name for name in PACKAGES} | {name: f"animestudio/{name}" for name in ASSETS}
    assert held == {f"{place}/{file}" for name, place in places.items() for file in files_in(repository / name)}
    needs = set(re.findall(r"Requires-Dist: ([\w-]+).*?(?:extra == '(\w+)')?$", facts, re.MULTILINE))
    assert {("django-ninja", ""), ("torch", ""), ("onnxruntime", "onnx"), ("psycopg", "servers")} <= needs


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_draws_and_starts_where_it_is_installed(source, wheel, repository, tmp_path):
    """As a user who has no home folder, and must not write to the installation."""
    (tmp_path / "file").touch()
    variables = {"HOME": str(tmp_path / "file/home"), "PYTHONDONTWRITEBYTECODE": "1"}
    requirement = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    studio = Installed(tmp_path, requirement, variables)
    installed = files_in(studio.packages)
    studio.lend_compiled_code(studio.home / "cache/numba")
    assert studio.command("--version") == f"Anime Studio {cli.VERSION}{os.linesep}"

    for name, key in KEYS.items():
        (tmp_path / f"{name}.png").write_bytes(key)
    method = "film" if source == "wheel" else "mesh"
    asked = ["inbetween", "first.png", "last.png", "--count", "1", "--method", method, "--out", "中割"]
    said = studio.command(*asked, PYTHONIOENCODING="cp1252", NUMBA_DEBUG_CACHE="1")
    assert f"data loaded from {str(studio.home)!r}"[:-1] in said
    assert files_in(tmp_path / "中割") == {"inbetween_0001.png"}

    studio.options = [] if source == "wheel" else ["--no-workers"]
    with studio, requests.Session() as http:
        http.trust_env = False
        assert "<form" in http.get(studio.setup_link).text
        assert "--accent" in http.get(f"{studio.url}/static/css/studio.css").text
        if source == "wheel":
            http.headers["Authorization"] = f"Bearer {first_token(studio)}"
            job = http.post(f"{studio.url}/api/v1/projects/1/inbetweens", files=KEYS).json()["job"]
            while (frames := http.get(f"{studio.url}{job['url']}/download?wait=60")).status_code == 409:
                assert "Traceback" not in studio.log
            assert len(unzipped(frames.content)) == 7
    assert files_in(studio.packages) == installed


def test_with_no_arguments_it_lists_the_studio_s_commands_and_not_django_s():
    listed = re.findall(r"^  (\w+)  ", run(sys.executable, "-m", "animestudio", cwd=ROOT), re.MULTILINE)
    ours = {name for name, app in get_commands().items() if app.partition(".")[0] in PACKAGES}
    assert set(listed) == ours | {"changepassword"}


def test_no_exported_file_has_the_name_of_a_windows_device():
    assert [file_stem(name) for name in ("Aux", "COM1", "comp", "a:b?")] == ["Aux_", "COM1_", "comp", "a_b"]
