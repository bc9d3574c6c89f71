"""A signed-in person at a real studio, without a browser. The benchmarks use this too."""

import json
import re
import uuid
from http.cookies import SimpleCookie

import urllib3
from websockets.sync.client import connect

from tests.parcels import parcel_of
from tests.studio import PASSWORD, wait_until


class RefusalError(Exception):
    def __init__(self, response):
        super().__init__(f"{response.status} {response.data[:300].decode(errors='replace')}")
        self.status = response.status


class Member:
    """Addresses that do not begin with "/" are within the person's project."""

    def __init__(self, url, project=1):
        self.url, self.project, self.cookies = url, project, SimpleCookie()
        self._http = urllib3.PoolManager(retries=False, timeout=120, maxsize=6)

    def at(self, url):
        """The same person, at another web server."""
        other = Member(url, self.project)
        other.cookies = self.cookies
        return other

    def join(self, link, name):
        path = link[link.index("/join/") :]
        self.get(path)
        self.post(path, fields={"username": name, "password1": PASSWORD, "password2": PASSWORD})
        return self

    def sign_in(self, name):
        self.get("/sign-in/")
        self.post("/sign-in/", fields={"username": name, "password": PASSWORD})
        return self

    def invite(self, name, role=3):
        self.post("invitations/", fields={"role": role})
        link = re.search(r"/join/[\w-]+/", self.get("members/").data.decode())[0]
        return Member(self.url, self.project).join(link, name)

    @property
    def cookie(self):
        return "; ".join(f"{name}={each.value}" for name, each in self.cookies.items())

    def get(self, path):
        return self._request("GET", path)

    def post(self, path, body=None, fields=None):
        """`body` goes as JSON and `fields` as a form. Returns the JSON answer, if there is one."""
        response = self._request("POST", path, **({"fields": fields} if fields else {"json": body or {}}))
        return response.json() if "json" in response.headers.get("Content-Type", "") else None

    def _request(self, method, path, **content):
        headers = {"Cookie": self.cookie, "X-CSRFToken": getattr(self.cookies.get("animestudio_csrf"), "value", "")}
        address = path if path.startswith("/") else f"/projects/{self.project}/{path}"
        response = self._http.request(method, self.url + address, headers=headers, redirect=False, **content)
        for cookie in response.headers.getlist("Set-Cookie"):
            self.cookies.load(cookie)
        if response.status >= 400 or response.headers.get("Location", "").startswith("/sign-in/"):
            raise RefusalError(response)
        return response

    def socket(self, path):
        address = f"ws{self.url.removeprefix('http')}/ws/projects/{self.project}/{path}"
        headers = {"Cookie": self.cookie}
        return connect(address, origin=self.url, additional_headers=headers, max_size=None, proxy=None, open_timeout=60)

    def upload(self, name, data):
        return self.post("pictures/upload/", fields={"file": (name, data)})["id"]

    def send(self, files, piece=2**25):
        """As a parcel. Returns its name."""
        name, whole = str(uuid.uuid4()), parcel_of(files)
        for start in range(0, len(whole), piece):
            self.post(f"uploads/{name}/{start}/", fields={"piece": ("blob", whole[start : start + piece])})
        return name

    def job(self, job_id):
        with self.socket(f"jobs/{job_id}/") as socket:
            return json.loads(socket.recv(60))["jobs"][0]

    def finish(self, job):
        """Wait for a job to succeed, and return its last state."""
        with self.socket(f"jobs/{job['id']}/") as socket:
            while job["state"] in ("queued", "running"):
                [job] = json.loads(socket.recv(600))["jobs"]
        assert job["state"] == "done", job
        return job

    def wait_for_workers(self):
        wait_until(lambda: all(self.get("/health").json()["workers"].values()), "the workers")

    def close(self):
        self._http.clear()


def next_of(socket, *kinds, seconds=120):
    """The next message of one of these types."""
    while True:
        if isinstance(text := socket.recv(seconds), str) and (message := json.loads(text))["type"] in kinds:
            return message
