"""What lies between the network and Django: headers, early refusals, a TLS proxy and the log."""

import logging
import os
import subprocess
import sys

import pytest
import urllib3
from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.urls import reverse
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from animestudio.api.tokens import make_token
from animestudio.public import checked_key, origin_of, proxies_in
from tests.servers import free_port
from tests.studio import PASSWORD, ROOT, Studio

ADDRESS = "https://studio.example:8443"


async def ask(path, method="GET", **headers):
    """The status and headers, from the whole application. It sends no body, whatever length it states."""
    from animestudio.asgi import application

    sent = [
        (name.replace("_", "-").encode(), value.encode()) for name, value in ({"host": "testserver"} | headers).items()
    ]
    scope = {"type": "http", "method": method, "path": path, "query_string": b"", "headers": sent}
    conversation = ApplicationCommunicator(application, scope)
    await conversation.send_input({"type": "http.request"})
    start = await conversation.receive_output(60)
    await conversation.wait(60)
    return start["status"], {name.decode().lower(): value.decode() for name, value in start["headers"]}


@pytest.fixture
def cookie(transactional_db, owner, client_for):
    return f"animestudio_session={client_for(owner).session.session_key}"


async def test_every_response_has_a_policy_and_no_users_file_can_run(cookie, things):
    for path in ("/", "/nothing", "/static/favicon.svg", "/static/js/page.js"):
        policy = (await ask(path, cookie=cookie))[1]["content-security-policy"]
        assert (policy.startswith("default-src 'self';"), "unsafe" in policy) == (True, False), path
    download = reverse("jobs:download", args=[things["project_id"], things["job_id"]])  # called "a.html"
    picture = reverse("pictures:image", args=[things["project_id"], things["sha256"]])
    for path, kind in ((download, "application/octet-stream"), (picture, "image/png")):
        status, headers = await ask(path, cookie=cookie)
        assert (status, headers["content-type"], headers["x-content-type-options"]) == (200, kind, "nosniff")
        assert headers["content-security-policy"].endswith("sandbox")
    assert "content-security-policy" in (await ask("/", "POST", transfer_encoding="chunked"))[1]


async def test_only_someone_signed_in_can_send_a_large_body(cookie, owner):
    async def status(path="/projects/new/", **headers):
        return (await ask(path, "POST", content_length=str(2**28), **headers))[0]

    assert await status(cookie=cookie) == 403  # It reached Django, which wants a CSRF token.
    assert await status() == await status(cookie="animestudio_session=" + "a" * 32) == 401
    assert await status(cookie="animestudio_session=aaaa\0aaaa") == 401
    token = f"Bearer {await sync_to_async(make_token)(owner, 'Farm')}"
    assert await status("/api/v1/projects", authorization=token) == 413  # from Django, which takes less as JSON
    assert await status("/api/v1/projects", authorization="Bearer guess") == await status(authorization=token) == 401
    owner.set_password("another")
    await sync_to_async(owner.save)()
    assert await status(cookie=cookie) == 401


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("HTTPS://Studio.Example:443/", "https://studio.example"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_the_address_is_read_as_a_browser_would(typed, origin):
    assert origin_of(typed) == origin


@pytest.mark.parametrize(
    ("read", "text"),
    [
        *((origin_of, each) for each in ("studio.example", "https://studio.example/app", "https://a:b", "ftp://a")),
        *((checked_key, each) for each in ("changeme", "a" * 60)),
        (proxies_in, "*"),
    ],
)
def test_a_wrong_variable_is_explained(read, text):
    with pytest.raises(SystemExit, match="ANIMESTUDIO_"):
        read(text)


def test_the_deployment_check_is_clean():
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=DEBUG"]
    said = subprocess.check_output(command, env=os.environ | {"ANIMESTUDIO_URL": ADDRESS}, text=True)
    assert "no issues (0 silenced)" in said


def test_the_log_holds_no_links_or_passwords():
    [formatter] = {each.formatter for each in logging.root.handlers if type(each) is logging.StreamHandler}
    error = ValueError("redis://:s3cret@host/0 anst_s3cret and /reset/s3cret-_/")
    record = logging.makeLogRecord(
        {"msg": "Forbidden: %s", "args": ("/join/s3cret/",), "exc_info": (ValueError, error, None)}
    )
    assert "/join/***/" in formatter.format(record)
    assert "s3cret" not in formatter.format(record)


def test_a_studio_behind_a_tls_proxy(tmp_path):
    port, token = free_port(), "a" * 32
    options = ["--port", str(port), "--no-workers"]
    passed_on = {"Host": "studio.example", "X-Forwarded-Proto": "https", "Origin": ADDRESS, "X-CSRFToken": token}
    passed_on["Cookie"] = f"animestudio_csrf={token}"

    with (
        Studio(tmp_path, servers={"ANIMESTUDIO_URL": ADDRESS}, options=options) as studio,
        urllib3.HTTPConnectionPool("127.0.0.1", port, timeout=120) as pool,
    ):

        def request(path, headers, **fields):
            return pool.request("POST" if fields else "GET", path, fields=fields, headers=headers, redirect=False)

        assert request("/health", {"Host": "web:8000"}).status == 200
        assert request("/sign-in/", {}).headers["Location"] == f"{ADDRESS}/sign-in/"
        link = studio.setup_link.removeprefix(ADDRESS)
        account = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD}
        assert request(link, passed_on | {"Origin": "http://studio.example:8443"}, **account).status == 403
        joined = request(link, passed_on, **account)
        cookies = joined.headers.getlist("Set-Cookie")
        assert (joined.status, "max-age" in joined.headers["Strict-Transport-Security"]) == (302, True)
        assert [cookie for cookie in cookies if "; Secure" not in cookie] == []

        signed_in = {"Cookie": "; ".join(cookie.partition(";")[0] for cookie in cookies)}
        address = f"ws://127.0.0.1:{port}/ws/projects/1/poses/"
        with connect(address, origin=ADDRESS, additional_headers=signed_in, proxy=None, open_timeout=60) as socket:
            with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012 (either may be the first to notice)
                socket.send(" " * (2**20 + 1))
                socket.recv(60)
            assert closed.value.rcvd is None or closed.value.rcvd.code == 1009

        for forged in range(5):  # The proxy adds the true address after whatever the client sent.
            request(
                "/sign-in/",
                passed_on | {"X-Forwarded-For": f"198.51.100.{forged}, 192.0.2.7"},
                username="owner",
                password="s3cret",
            )
        assert "wrong passwords for owner from 192.0.2.7" in studio.log
        assert (studio.log.count(link), "s3cret" in studio.log, PASSWORD in studio.log) == (1, False, False)
