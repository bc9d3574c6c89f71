from typing import Any

from django.urls import path

from animestudio.jobs.sockets import JobsConsumer

_jobs: Any = JobsConsumer.as_asgi()
websocket_urlpatterns = [
    path("ws/projects/<int:project_id>/jobs/", _jobs),
    path("ws/projects/<int:project_id>/jobs/<int:job_id>/", _jobs),
]
