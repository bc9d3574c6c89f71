from importlib import import_module
from typing import Any

from django.apps import AppConfig

from animestudio.projects.signals import sample_project_created


class TaggingConfig(AppConfig):
    name = "tagging"
    verbose_name = "Tags"

    def ready(self) -> None:
        sample_project_created.connect(_fill_sample)
        import_module("tagging.binning")


def _fill_sample(**sent: Any) -> None:
    from tagging.sample import add_sample_tags  # Every command loads this file; few need to draw.

    add_sample_tags(sent["project"])
