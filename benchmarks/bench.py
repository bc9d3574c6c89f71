"""What the timings share: one studio, one browser and the data, each made when it is first wanted."""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Thread

import psutil

from benchmarks.cases import MissingError, Timed
from benchmarks.data import Data
from tests.member import Member, RefusalError
from tests.studio import ROOT, Studio, chromium, find_chromium


class Owner(Member):
    """With a token too."""

    @cached_property
    def _token(self):
        page = self._request("POST", "/tokens/", fields={"name": "Benchmark", "access": "full"})
        return re.search(r"anst_[0-9a-f]+", page.data.decode())[0]

    def api(self, route, **content):
        """`route` is such as "POST spans". Returns the JSON answer, or else the bytes."""
        method, path = route.split(" ")
        address = f"{self.url}/api/v1{path if path.startswith('/') else f'/projects/{self.project}/{path}'}"
        response = self._http.request(method, address, headers={"Authorization": f"Bearer {self._token}"}, **content)
        if response.status >= 400:
            raise RefusalError(response)
        return response.json() if "json" in response.headers.get("Content-Type", "") else response.data

    def wait(self, job):
        """As `finish`, through the API."""
        while job["state"] in ("queued", "running"):
            job = self.api(f"GET jobs/{job['id']}?wait=60")
        assert job["state"] == "done", job["error"]
        return job

    def fetch(self, job):
        return self.api(f"GET jobs/{self.wait(job)['id']}/download")


class Bench(ExitStack):
    def __init__(self, options):
        super().__init__()
        self.options, self._made = options, {}
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.data = Data(options.data)

    def once(self, name, make):
        if name not in self._made:
            self._made[name] = make()
        return self._made[name]

    def folder(self, files=None):
        """A new one, holding these files."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, content in (files or {}).items():
            (folder / name).write_bytes(content)
        return folder

    @cached_property
    def studio(self):
        folder = Path(self.options.backbone).expanduser().absolute()  # Pages take a folder only from among the models.
        models = {"ANIMESTUDIO_MODELS": str(folder.parent)} if folder.is_dir() else {}
        return self.enter_context(Studio(self.scratch / "studio", servers=models))

    @cached_property
    def _owner(self):
        owner = Owner(self.studio.url).join(self.studio.setup_link, "owner")
        self.callback(owner.close)
        owner.wait_for_workers()
        return owner

    def owner_in(self, project):
        self._owner.project = project
        return self._owner

    def project(self, name=None, fill=lambda owner: None):
        """The owner, in a new project. One with a name is made and filled once, and then returned to."""

        def make():
            project = self._owner.api("POST /projects", json={"name": "Benchmark"})["id"]
            fill(self.owner_in(project))
            return project

        return self.owner_in(self.once(("project", name), make) if name else make())

    @cached_property
    def _browser(self):
        try:
            find_chromium()
        except RuntimeError:
            raise MissingError("Chromium is not installed") from None
        return self.enter_context(chromium())

    @contextmanager
    def page(self):
        """Signed in, with an empty cache."""
        with self._browser.new_context(
            base_url=self.studio.url, viewport={"width": 1440, "height": 900}, reduced_motion="reduce"
        ) as context:
            cookies = self._owner.cookies.items()
            context.add_cookies([{"name": name, "value": each.value, "url": self.studio.url} for name, each in cookies])
            yield context.new_page()

    def run(self, *words, in_studio=False):
        """A program's seconds and peak memory, start-up included, and what it printed."""
        environment = (self.studio if in_studio else Studio(self.folder())).environment
        peak, began, pipes = 0, time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

        def watch(process):
            nonlocal peak
            with suppress(psutil.Error):
                while process.returncode is None:
                    peak = max(peak, process.memory_info().rss)
                    time.sleep(0.05)

        with psutil.Popen(list(map(str, words)), env=environment, text=True, **pipes) as process:
            Thread(target=watch, args=[process], daemon=True).start()
            printed, errors = process.communicate()
        assert process.returncode == 0, errors[-300:]
        return Timed(time.perf_counter() - began, f"{peak / 2**20:,.0f} MB"), printed

    def command(self, *words, in_studio=False):
        return self.run(sys.executable, ROOT / "manage.py", *words, in_studio=in_studio)[0]
