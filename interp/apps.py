from django.apps import AppConfig


class InterpConfig(AppConfig):
    name = "interp"
    verbose_name = "In-betweens"
