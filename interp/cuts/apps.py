from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save

from animestudio.projects.signals import sample_project_created


class CutsConfig(AppConfig):
    name = "interp.cuts"

    def ready(self) -> None:
        sample_project_created.connect(_fill_sample)
        post_save.connect(_follow_span, "interp.Span")


# Every command loads this file, and few need the engine, so these import late.


def _fill_sample(**sent: Any) -> None:
    from interp.cuts.sample import add_sample_cut

    add_sample_cut(sent["project"])


def _follow_span(**sent: Any) -> None:
    from interp.cuts.editing import follow_count

    if not sent["created"]:
        follow_count(sent["instance"])
