from importlib import import_module
from typing import Any

from django.apps import AppConfig

from animestudio.projects.signals import sample_project_created


class PosematchConfig(AppConfig):
    name = "posematch"
    verbose_name = "Poses"

    def ready(self) -> None:
        sample_project_created.connect(_fill_sample)
        import_module("posematch.binning")


def _fill_sample(**sent: Any) -> None:
    from posematch.sample import add_sample_figures  # Every command loads this file; few need NumPy.

    add_sample_figures(sent["project"])
