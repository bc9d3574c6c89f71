from importlib import import_module

from django.apps import AppConfig


class TaggingConfig(AppConfig):
    name = "tagging"
    verbose_name = "Tags"

    def ready(self) -> None:
        import_module("tagging.binning")
