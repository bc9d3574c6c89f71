"""One web process."""

import socket
import sys
from threading import Thread

import uvicorn
from django.conf import settings

from animestudio.jobs.registry import run_warm_ups

OPEN_FILES = 10_240  # The most that every version of macOS grants.


def allow_open_files() -> None:
    """Each connection is an open file. A macOS terminal starts with 256, which thirty people use up."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def serve(listener: socket.socket, hosts: list[str], public_url: str) -> None:
    allow_open_files()
    # These two depend on the command's options, so they cannot be known in settings.py.
    settings.ALLOWED_HOSTS, settings.PUBLIC_URL = [*settings.ALLOWED_HOSTS, *hosts], public_url
    # The editor solves in this process, so it wants the same code ready as a worker does.
    Thread(target=run_warm_ups, args=["cpu"], daemon=True).start()
    config = uvicorn.Config(
        "animestudio.asgi:application",
        lifespan="off",
        # Windows' usual loop cannot share a listening socket with other processes.
        loop="asyncio:SelectorEventLoop" if sys.platform == "win32" and settings.REDIS_URL else "auto",
        log_config=None,
        access_log=False,  # Paths include invitation links.
        proxy_headers=bool(settings.PROXIES),
        forwarded_allow_ips=settings.PROXIES,
        server_header=False,
        ws_per_message_deflate=False,  # Compressing vertices takes longer than solving for them.
        ws_max_size=settings.MAX_SOCKET_MESSAGE_BYTES,
        timeout_keep_alive=75,  # Longer than a proxy keeps an idle connection, or it might use one as it closes.
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
