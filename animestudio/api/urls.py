from django.urls import include, path

from animestudio.api import assembly, views

urlpatterns = [
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", views.revoke, name="revoke_token"),
    path("api/", views.reference, name="api_reference"),
    path(assembly.ROOT, include((assembly.patterns(), "ninja"), "api")),
]
