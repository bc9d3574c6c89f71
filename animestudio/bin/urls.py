from django.urls import path

from animestudio.bin import views

app_name = "bin"
urlpatterns = [
    path("", views.contents, name="contents"),
    path("<int:deletion_id>/restore/", views.restore, name="restore"),
    path("<int:newest>/empty/", views.empty, name="empty"),
]
