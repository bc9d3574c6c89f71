from importlib import import_module

from django.apps import AppConfig


class PosematchConfig(AppConfig):
    name = "posematch"
    verbose_name = "Poses"

    def ready(self) -> None:
        import_module("posematch.binning")
