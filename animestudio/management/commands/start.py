import signal
import socket
import webbrowser
from argparse import ArgumentParser
from contextlib import ExitStack, suppress
from threading import Thread
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.urls import reverse
from filelock import FileLock, Timeout

from animestudio.files import write_atomically
from animestudio.jobs.registry import run_warm_ups
from animestudio.jobs.supervisor import supervised_workers
from animestudio.network import listen, reachable_hosts
from animestudio.projects.invitations import invite_first_owner


class Command(BaseCommand):
    help = "Start the studio: bring its database up to date, then run the web server and the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on; 0.0.0.0 opens it to the network")
        parser.add_argument("--port", type=int, default=8000, help="port to listen on; 0 takes a free one")
        parser.add_argument("--no-browser", action="store_true", help="do not open the studio in a browser")

    def handle(self, *, host: str, port: int, no_browser: bool, **options: Any) -> None:
        # A service manager stops the studio as cleanly as Ctrl+C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with ExitStack() as stack, suppress(KeyboardInterrupt):
            self._claim_home(stack)
            try:
                listener = stack.enter_context(listen(host, port))
            except (OSError, OverflowError) as error:
                raise CommandError(f"Cannot listen on {host}:{port} ({error}). Try another --port or --host.") from None
            call_command("migrate", verbosity=0, interactive=False)
            link = self._announce(host, listener)
            stack.enter_context(supervised_workers())
            # The editor solves in this process, so it wants the same code ready as a worker does.
            Thread(target=run_warm_ups, args=["cpu"], daemon=True).start()
            if not no_browser:
                # A terminal browser would hold up the server until it is closed.
                Thread(target=webbrowser.open, args=[link], daemon=True).start()
            _serve(listener)

    def _claim_home(self, stack: ExitStack) -> None:
        try:
            settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(settings.HOME / "studio.lock", blocking=False))
            if not settings.SECRET_KEY_FILE.exists():
                write_atomically(settings.SECRET_KEY_FILE, [settings.SECRET_KEY.encode()])
        except Timeout:
            raise CommandError(f"A studio is already running on the data in {settings.HOME}.") from None
        except OSError as error:
            raise CommandError(f"Cannot keep data in {settings.HOME} ({error}). Set ANIMESTUDIO_HOME.") from None

    def _announce(self, host: str, listener: socket.socket) -> str:
        """Settle the studio's address, print it, and return the link to open."""
        hosts = reachable_hosts(host)
        # These two depend on the command's options, so they cannot be known in settings.py.
        settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *hosts]
        link = settings.PUBLIC_URL = settings.PUBLIC_URL or f"http://{hosts[0]}:{listener.getsockname()[1]}"
        lines = [f"Its data is in {settings.HOME}"]
        if token := invite_first_owner():
            link += reverse("join", args=[token])
            lines.append(f"Create the owner's account with this one-time link: {link}")
        self.stdout.write("\n".join([f"Anime Studio is at {settings.PUBLIC_URL}", *lines, "Press Ctrl+C to stop."]))
        self.stdout.flush()
        return link


def _serve(listener: socket.socket) -> None:
    config = uvicorn.Config(
        "animestudio.asgi:application",
        lifespan="off",
        log_config=None,
        access_log=False,  # Paths include invitation links.
        ws_per_message_deflate=False,  # Compressing vertices takes longer than solving for them.
        ws_max_size=settings.MAX_SOCKET_MESSAGE_BYTES,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
