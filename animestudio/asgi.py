"""The ASGI application: static files, pages and sockets."""

import os
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import re_path
from django.utils.module_loading import import_string
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "animestudio.settings")
_django: Any = get_asgi_application()

from channels.auth import AuthMiddlewareStack  # noqa: E402 (it imports models, so Django must be set up first)

_denier: Any = WebsocketDenier.as_asgi()
_routes = [route for routes in settings.SOCKET_ROUTES for route in import_string(routes)]
_sockets: Any = AuthMiddlewareStack(URLRouter([*_routes, re_path("", _denier)]))


async def _pages(scope: dict[str, Any], receive: Any, send: Any) -> None:
    """Refuse an oversized request from its headers, because Django stores the whole body before any view runs."""
    headers = dict(scope["headers"])
    if b"transfer-encoding" in headers:
        status, reason = 411, "The request must state its length."
    elif int(headers.get(b"content-length", 0)) > settings.MAX_UPLOAD_BYTES:
        status, reason = 413, f"An upload can be at most {settings.MAX_UPLOAD_BYTES // 2**20} MB."
    else:
        await _django(scope, receive, send)
        return
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"text/plain")]})
    await send({"type": "http.response.body", "body": reason.encode()})


async def _same_origin_sockets(scope: dict[str, Any], receive: Any, send: Any) -> None:
    """Compare ports too, unlike Channels' validator: a page on another port of this host sends our cookies."""
    headers = dict(scope["headers"])
    same_origin = b"origin" in headers and headers[b"origin"].partition(b"://")[2] == headers.get(b"host")
    await (_sockets if same_origin else _denier)(scope, receive, send)


application = ProtocolTypeRouter(
    {
        # Browsers revalidate each time, so that an upgrade never mixes old and new modules.
        "http": ServeStaticASGI(_pages, root=settings.ASSETS_DIR / "static", prefix=settings.STATIC_URL, max_age=0),
        "websocket": _same_origin_sockets,
    }
)
