import signal
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from animestudio.jobs.crew import Crew
from animestudio.jobs.registry import QUEUES, Queue
from animestudio.upkeep.models import Identity
from animestudio.upkeep.opening import explained
from animestudio.upkeep.pairing import pair


class Command(BaseCommand):
    help = "Run jobs for a studio whose web server is elsewhere."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", choices=QUEUES, action="append", required=True, help="give it again for each further worker"
        )

    def handle(self, *, queue: list[Queue], **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with explained(), suppress(KeyboardInterrupt):
            if not _is_ready():
                if connection.vendor == "sqlite":
                    raise CommandError("There is no studio to work for. Set ANIMESTUDIO_DATABASE_URL and the rest.")
                self._say("Waiting for a web server of this release to prepare the database.")
                while not _is_ready():
                    time.sleep(1)
            pair()
            with Crew(queue):
                self._say(f"Working on {' and '.join(queue)}. Press Ctrl+C to stop.")
                while True:
                    time.sleep(60)

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _is_ready() -> bool:
    executor = MigrationExecutor(connection)
    if unknown := executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
        raise CommandError(f"The studio runs a newer release ({min(unknown)[1]}). Upgrade this worker.")
    behind = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return not behind and Identity.objects.filter(paired=True).exists()
