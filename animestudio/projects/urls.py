from django.urls import include, path

from animestudio.projects import views

app_name = "projects"

_in_project = [
    path("", views.home, name="home"),
    path("rename/", views.rename, name="rename"),
    path("delete/", views.delete, name="delete"),
    path("restore/", views.restore, name="restore"),
    path("leave/", views.leave, name="leave"),
    path("members/", views.members, name="members"),
    path("members/<int:membership_id>/role/", views.set_role, name="set_role"),
    path("members/<int:membership_id>/remove/", views.remove, name="remove"),
    path("members/<int:membership_id>/reset/", views.offer_reset, name="offer_reset"),
    path("invitations/", views.invite, name="invite"),
    path("invitations/<int:invitation_id>/revoke/", views.revoke, name="revoke"),
]
urlpatterns = [
    path("", views.project_list, name="list"),
    path("projects/new/", views.create, name="create"),
    path("projects/<int:project_id>/", include(_in_project)),
]
