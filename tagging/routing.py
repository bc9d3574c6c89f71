from typing import Any

from django.urls import path

from tagging.consumers import PulseConsumer

_pulse: Any = PulseConsumer.as_asgi()
websocket_urlpatterns = [path("ws/projects/<int:project_id>/tags/", _pulse)]
