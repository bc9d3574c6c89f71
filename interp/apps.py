from typing import Any

from django.apps import AppConfig

from animestudio.pictures.signals import asking_for_uses


class InterpConfig(AppConfig):
    name = "interp"
    verbose_name = "In-betweens"

    def ready(self) -> None:
        asking_for_uses.connect(_pictures_in_use)


def _pictures_in_use(**sent: Any) -> Any:
    from interp.uses import pictures_in_use  # Every command loads this file; few need it.

    return pictures_in_use(sent["project"])
