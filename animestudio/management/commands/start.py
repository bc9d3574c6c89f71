import signal
import webbrowser
from argparse import ArgumentParser
from contextlib import ExitStack, suppress
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.urls import reverse

from animestudio.files import write_atomically
from animestudio.jobs.crew import Crew
from animestudio.jobs.processes import Child
from animestudio.jobs.registry import QUEUES
from animestudio.network import listen, reachable_hosts
from animestudio.projects.invitations import invite_first_owner
from animestudio.serving import serve
from animestudio.upkeep.opening import explained, migrate, sole_use
from animestudio.upkeep.pairing import pair


class Command(BaseCommand):
    help = "Start the studio: bring its database up to date, then run the web server and the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on; 0.0.0.0 opens it to the network")
        parser.add_argument("--port", type=int, default=8000, help="port to listen on; 0 takes a free one")
        parser.add_argument("--no-browser", action="store_true", help="do not open the studio in a browser")
        parser.add_argument("--no-workers", action="store_true", help="leave jobs to the command worker")
        parser.add_argument("--processes", type=int, default=1, help="web processes; more than one needs Redis")

    def handle(self, *, host: str, port: int, processes: int, **options: Any) -> None:
        if processes < 1 or (processes > 1 and not settings.REDIS_URL):
            raise CommandError("--processes must be 1, or more with ANIMESTUDIO_REDIS_URL.")
        # A service manager stops the studio as cleanly as Ctrl+C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with explained(), sole_use(), ExitStack() as stack, suppress(KeyboardInterrupt):
            _keep_secret_key()
            try:
                listener = stack.enter_context(listen(host, port))
            except (OSError, OverflowError) as error:
                raise CommandError(f"Cannot listen on {host}:{port} ({error}). Try another --port or --host.") from None
            migrate()
            pair()
            hosts = reachable_hosts(host)
            address = settings.PUBLIC_URL or f"http://{hosts[0]}:{listener.getsockname()[1]}"
            link = self._announce(address)
            connection.close()  # This thread now becomes the event loop.

            more = [Child(serve, listener, hosts, address, background=False) for _ in range(processes - 1)]
            stack.enter_context(Crew(() if options["no_workers"] else QUEUES, more))
            if not options["no_browser"]:
                # A terminal browser would hold up the server until it is closed.
                Thread(target=webbrowser.open, args=[link], daemon=True).start()
            serve(listener, hosts, address)

    def _announce(self, address: str) -> str:
        """Returns the link to open."""
        database = connection.settings_dict
        where = settings.HOME if connection.vendor == "sqlite" else f"the database {database['NAME']}"
        link, lines = address, [f"Anime Studio is at {address}", f"Its data is in {where}"]
        if token := invite_first_owner():
            link += reverse("join", args=[token])
            lines.append(f"Create the owner's account with this one-time link: {link}")
        self.stdout.write("\n".join([*lines, "Press Ctrl+C to stop."]))
        self.stdout.flush()
        return link


def _keep_secret_key() -> None:
    if settings.SECRET_KEY_IS_GIVEN:
        return
    if connection.vendor != "sqlite":
        raise CommandError("Set ANIMESTUDIO_SECRET_KEY to 50 random characters, the same for every web server.")
    if not settings.SECRET_KEY_FILE.exists():
        write_atomically(settings.SECRET_KEY_FILE, [settings.SECRET_KEY.encode()])
