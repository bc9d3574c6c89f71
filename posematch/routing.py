from typing import Any

from django.urls import path

from posematch.consumers import SearchConsumer

_search: Any = SearchConsumer.as_asgi()
websocket_urlpatterns = [path("ws/projects/<int:project_id>/poses/", _search)]
