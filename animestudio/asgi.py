"""The ASGI application: static files, pages and sockets."""

import os
from typing import Any

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.urls import re_path
from django.utils.module_loading import import_string
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "animestudio.settings")
django.setup(set_prefix=False)

# These import models, so Django must be set up first.
from channels.auth import AuthMiddlewareStack  # noqa: E402

from animestudio import gates  # noqa: E402
from animestudio.handling import Handler  # noqa: E402

_denier: Any = WebsocketDenier.as_asgi()
_routes = [route for routes in settings.SOCKET_ROUTES for route in import_string(routes)]
_sockets: Any = AuthMiddlewareStack(URLRouter([*_routes, re_path("", _denier)]))
_django: Any = Handler()
_pages = gates.with_body_limits(gates.with_open_health(_django))
# Browsers revalidate each time, so that an upgrade never mixes old and new modules.
_files_and_pages = ServeStaticASGI(_pages, root=settings.ASSETS_DIR / "static", prefix=settings.STATIC_URL, max_age=0)


async def _our_sockets(scope: dict[str, Any], receive: Any, send: Any) -> None:
    await (_sockets if gates.is_from_our_page(scope) else _denier)(scope, receive, send)


application = ProtocolTypeRouter({"http": gates.with_policy(_files_and_pages), "websocket": _our_sockets})
