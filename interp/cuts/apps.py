from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save


class CutsConfig(AppConfig):
    name = "interp.cuts"

    def ready(self) -> None:
        post_save.connect(_follow_span, "interp.Span")


def _follow_span(**sent: Any) -> None:
    from interp.cuts.editing import follow_count  # Every command loads this file; few need the engine.

    if not sent["created"]:
        follow_count(sent["instance"])
