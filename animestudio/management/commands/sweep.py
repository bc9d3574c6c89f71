from typing import Any

from django.core.management import BaseCommand

from animestudio.upkeep.opening import explained
from animestudio.upkeep.sweeping import sweep, trim_cache


class Command(BaseCommand):
    help = "Delete what has expired and what nothing needs. A running studio does this every hour."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        with explained():
            self.stdout.write(f"Freed {(sweep() + trim_cache()) / 2**20:,.1f} MB.")
