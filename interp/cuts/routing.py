from typing import Any

from django.urls import path

from interp.cuts.consumers import CutConsumer

_cut: Any = CutConsumer.as_asgi()
websocket_urlpatterns = [path("ws/projects/<int:project_id>/cuts/<int:cut_id>/", _cut)]
