"""What every request and response passes through, outside Django: static files and early refusals too."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from channels.auth import get_user
from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.http import parse_cookie
from django.http.request import split_domain_port, validate_host

from animestudio.api.tokens import HOW_TO_SEND, use_token

Scope = dict[str, Any]
App = Callable[[Scope, Any, Any], Awaitable[None]]

# Not default-src 'none', under which Firefox does not load icons from an SVG file.
PAGE_POLICY = (
    b"default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; object-src 'none'; frame-src 'none'; "
    b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
FILE_POLICY = b"default-src 'none'; frame-ancestors 'none'; sandbox"


def with_policy(app: App) -> App:
    """Only the studio's own pages and static files can run anything."""

    async def guarded(scope: Scope, receive: Any, send: Any) -> None:
        async def sending(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = _secured(scope["path"], message["headers"])
            await send(message)

        await app(scope, receive, sending)

    return guarded


def _secured(path: str, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    said = {name.lower(): value for name, value in headers}
    ours = {b"x-content-type-options": b"nosniff", b"content-security-policy": FILE_POLICY}
    if said.get(b"content-disposition", b"").startswith(b"attachment"):
        # Its type was guessed from a name that a user chose, and a page could load "a.js" as a script.
        ours[b"content-type"] = b"application/octet-stream"
    elif path.startswith(settings.STATIC_URL) or said.get(b"content-type", b"").startswith(b"text/html"):
        ours[b"content-security-policy"] = PAGE_POLICY
    return [*((name, value) for name, value in headers if name.lower() not in ours), *ours.items()]


def with_body_limits(app: App) -> App:
    """Refuse a request from its headers, because Django stores the whole body before any view runs."""

    async def guarded(scope: Scope, receive: Any, send: Any) -> None:
        headers = _headers(scope)
        length = int(headers.get("content-length", 0))
        if "transfer-encoding" in headers:
            status, reason = 411, "The request must state its length."
        elif length > settings.MAX_UPLOAD_BYTES:
            status, reason = 413, f"An upload can be at most {settings.MAX_UPLOAD_BYTES // 2**20} MB."
        elif length > settings.MAX_STRANGER_BYTES and not await _is_known(scope["path"], headers):
            status = 401
            reason = HOW_TO_SEND if scope["path"].startswith("/api/") else "You are signed out. Reload to sign in."
        else:
            await app(scope, receive, send)
            return
        kind = [(b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": status, "headers": kind})
        await send({"type": "http.response.body", "body": json.dumps({"error": reason}).encode()})

    return guarded


async def _is_known(path: str, headers: dict[str, str]) -> bool:
    if path.startswith("/api/"):
        kind, _, secret = headers.get("authorization", "").partition(" ")
        return kind.lower() == "bearer" and await database_sync_to_async(use_token)(secret.strip()) is not None
    key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
    scope: Any = {"session": SessionStore(key)}
    return key.isalnum() and (await get_user(scope)).is_authenticated


def with_open_health(app: App) -> App:
    """A proxy or a container's health check calls the studio by whatever name or address it has."""

    async def guarded(scope: Scope, receive: Any, send: Any) -> None:
        if scope["path"] == "/health":
            scope = scope | {"headers": [(b"host", b"localhost"), *(h for h in scope["headers"] if h[0] != b"host")]}
        await app(scope, receive, send)

    return guarded


def is_from_our_page(scope: Scope) -> bool:
    """Ports count, unlike in Channels' validator: a page on another port of this host sends our cookies."""
    headers = _headers(scope)
    origin, host = headers.get("origin"), headers.get("host", "")
    if origin and origin == settings.PUBLIC_URL:
        return True
    # A studio with TLS has the one address. Without, it has one for each of the machine's names.
    known = not settings.HTTPS and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return known and origin == f"http://{host}"


def _headers(scope: Scope) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
