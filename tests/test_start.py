import http.client
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import psutil
import pytest
import urllib3

from animestudio.network import reachable_hosts
from tests.studio import ROOT, Studio, wait_until


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with Studio(tmp_path_factory.mktemp("studio")) as running:
        yield running


def ask(studio, path, method="GET", **headers):
    with closing(http.client.HTTPConnection(studio.url.removeprefix("http://"), timeout=60)) as connection:
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.read().decode()


def start(home, *options):
    command = [sys.executable, ROOT / "manage.py", "start", "--no-browser", *options]
    environment = os.environ | {"ANIMESTUDIO_HOME": str(home)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)


def test_the_defaults_are_safe(studio):
    assert studio.url.startswith("http://127.0.0.1:")
    assert len((studio.home / "secret-key").read_text()) >= 50
    status, page = ask(studio, "/nothing/")
    assert (status, "Nothing here" in page) == (404, True)
    assert ask(studio, "/sign-in/", Host="other.example")[0] == 400
    assert ask(studio, "/sign-in/", "POST")[0] == 403


def test_static_files_are_served_and_data_is_not(studio):
    assert ask(studio, "/static/css/studio.css")[0] == 200
    assert ask(studio, "/static/../manage.py")[0] == 404
    assert ask(studio, "/secret-key")[0] == 404


def test_an_oversized_request_is_refused_before_its_body(studio):
    status, answer = ask(studio, "/sign-in/", "POST", Content_Length=str(2**30))
    assert (status, "An upload can be at most 256 MB." in answer) == (413, True)
    assert ask(studio, "/sign-in/", "POST", Content_Length=str(2**17))[0] == 401
    assert ask(studio, "/sign-in/", "POST", Transfer_Encoding="chunked")[0] == 411


def test_a_team_is_served_under_a_macs_limit_on_open_files(tmp_path):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, usual[1]))
        try:
            studio = stack.enter_context(Studio(tmp_path, options=["--no-workers"]))
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, usual)
        for _ in range(300):  # Fifty browsers, which keep six connections each.
            connection = http.client.HTTPConnection(studio.url.removeprefix("http://"), timeout=20)
            stack.enter_context(closing(connection)).request("GET", "/sign-in/")
            response = connection.getresponse()
            assert (response.status, b"Sign in" in response.read()) == (200, True)


def test_without_a_proxy_nobody_can_claim_another_address(studio):
    token = "a" * 32
    for forged in range(5):
        headers = {"Cookie": f"animestudio_csrf={token}", "X-CSRFToken": token, "X-Forwarded-For": f"192.0.2.{forged}"}
        with urllib3.PoolManager() as pool:
            pool.request("POST", f"{studio.url}/sign-in/", fields={"username": "a", "password": "b"}, headers=headers)
    assert "wrong passwords for an unknown name from 127.0.0.1" in studio.log


def test_it_reports_the_device(studio):
    wait_until(lambda: "will use" in studio.log, "the device report")
    assert "build, take the pip command" in studio.log


def test_a_second_studio_on_the_same_data_is_refused(studio):
    assert "already running" in start(studio.home, "--port", "0").stderr


def test_a_busy_port_is_explained(studio, tmp_path):
    assert "Try another --port" in start(tmp_path, "--port", studio.url.rpartition(":")[2]).stderr


def test_an_unusable_data_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    assert "Set ANIMESTUDIO_HOME" in start(tmp_path / "file" / "home", "--port", "0").stderr


def test_setting_django_up_is_light_and_writes_nothing(home):
    script = """
import sys, django
django.setup()
print(sorted({"huey", "scipy", "torch", "uvicorn"} & set(sys.modules)))
import animestudio.asgi, animestudio.urls, animestudio.management.commands.start
print("torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == ["[]", "False"]
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("host", "first"),
    [("0.0.0.0", "192.0.2.7"), ("192.0.2.9", "192.0.2.9"), ("::1", "[::1]"), ("studio.example", "studio.example")],
)
def test_links_use_an_address_that_others_can_reach(monkeypatch, host, first):
    cards = {"loopback": "127.0.0.1", "unplugged": "192.0.2.1", "unconfigured": "169.254.3.4", "wired": "192.0.2.7"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in cards.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "unplugged") for name in cards}
    )
    assert reachable_hosts(host)[0] == first


def test_the_test_browser_has_webgl(page):
    assert page.evaluate("document.createElement('canvas').getContext('webgl2') !== null")
