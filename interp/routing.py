from typing import Any

from django.urls import path

from interp.consumers import SpanConsumer

_span: Any = SpanConsumer.as_asgi()
websocket_urlpatterns = [path("ws/projects/<int:project_id>/spans/<int:span_id>/", _span)]
