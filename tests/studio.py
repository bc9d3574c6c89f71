"""A real studio in a subprocess, and a real browser to visit it. The benchmarks use these too."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
PASSWORD = "onion-skin-24"


def wait_until(condition, what, seconds=120):
    """Return the condition's first true value. The limit only stops a hang, and measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.05)
    return value


class Studio:
    """`manage.py start` on a free loopback port. As a context manager, it starts and stops itself."""

    def __init__(self, home, settings="animestudio.settings", servers=None, options=()):
        """`servers` are variables from `Servers.new_studio`, and `options` are those of `start`."""
        self.home, self.options = Path(home), options
        self.url = None
        self.setup_link = None
        self.process = None
        self.earlier_log = ""
        self.environment = os.environ | {
            "ANIMESTUDIO_HOME": str(self.home),
            "ANIMESTUDIO_URL": "",
            "DJANGO_SETTINGS_MODULE": settings,
            **dict.fromkeys(["ANIMESTUDIO_DATABASE_URL", "ANIMESTUDIO_REDIS_URL", "ANIMESTUDIO_S3_URL"], ""),
            **(servers or {}),
        }
        self._log_file = self.home / "test.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        """What the studio has printed since it last started."""
        return self._log_file.read_text(errors="replace")

    def start(self):
        """Start, on the same port as before if it has run already."""
        self._launch("start", "--no-browser", "--port", self.url.rpartition(":")[2] if self.url else "0")
        self.url = re.search(r"is at (\S+)", self.log)[1]
        self.setup_link = (link := re.search(r"one-time link: (\S+)", self.log)) and link[1]

    def manage(self, *arguments):
        """Run another command on this studio's data, to its end."""
        command = [sys.executable, ROOT / "manage.py", *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=600, check=False)

    def contents(self):
        command = [sys.executable, "-m", "tests.upkeep.contents"]
        return json.loads(subprocess.check_output(command, env=self.environment, cwd=ROOT))

    def _launch(self, *arguments):
        self.home.mkdir(parents=True, exist_ok=True)
        with self._log_file.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, ROOT / "manage.py", *arguments, *self.options],
                env=self.environment,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        wait_until(lambda: "Ctrl+C" in self.log or self.process.poll() is not None, "the studio to start")
        if self.process.poll() is not None:
            raise RuntimeError(f"The studio did not start:\n{self.log}")

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        """End the web process and the workers at once, as a power cut would."""
        if self.process.poll() is None:
            children = self.children()
            self.process.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        self.process.wait()

    def stop(self):
        """Ask the studio to stop, and return its exit code."""
        self.process.terminate()
        return self.process.wait(60)

    def restart(self):
        self.kill()
        self.earlier_log += self.log
        self.start()

    def sign_up(self, page, username="owner", link=None):
        """Create an account through a link, by default the first-start one, and land on its project."""
        page.goto(link or self.setup_link)
        page.get_by_label("Username").fill(username)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.wait_for_url("**/projects/**")


class Workers(Studio):
    """`manage.py worker`, on a machine of its own as far as it can tell."""

    def __init__(self, home, queues, settings="animestudio.settings", servers=None):
        super().__init__(home, settings, servers, [f"--queue={queue}" for queue in queues])

    def start(self):
        self._launch("worker")


def find_chromium():
    wanted = os.environ.get("ANIMESTUDIO_CHROMIUM")
    for name in [wanted] if wanted else ["chromium", "chromium-browser", "google-chrome", "chrome"]:
        if path := shutil.which(name):
            return path
    raise RuntimeError(
        "The browser tests need Chromium. Install it (on Debian: apt-get install chromium), "
        "or set ANIMESTUDIO_CHROMIUM to the path of Chromium or Chrome."
    )


@contextmanager
def chromium():
    """A headless browser whose WebGL runs in software."""
    flags = ["--enable-unsafe-swiftshader", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        try:
            yield browser
        finally:
            browser.close()
