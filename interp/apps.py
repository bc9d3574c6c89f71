from typing import Any

from django.apps import AppConfig

from animestudio.projects.signals import sample_project_created


class InterpConfig(AppConfig):
    name = "interp"
    verbose_name = "In-betweens"

    def ready(self) -> None:
        sample_project_created.connect(_fill_sample)


def _fill_sample(**sent: Any) -> None:
    from interp.sample import add_sample_spans  # Every command loads this file; few need to draw.

    add_sample_spans(sent["project"])
