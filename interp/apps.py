from typing import Any

from django.apps import AppConfig

from animestudio.pictures.signals import asking_for_uses
from animestudio.projects.signals import sample_project_created


class InterpConfig(AppConfig):
    name = "interp"
    verbose_name = "In-betweens"

    def ready(self) -> None:
        sample_project_created.connect(_fill_sample)
        asking_for_uses.connect(_pictures_in_use)


def _fill_sample(**sent: Any) -> None:
    from interp.sample import add_sample_spans  # Every command loads this file; few need to draw.

    add_sample_spans(sent["project"])


def _pictures_in_use(**sent: Any) -> Any:
    from interp.uses import pictures_in_use

    return pictures_in_use(sent["project"])
