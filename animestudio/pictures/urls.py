from django.urls import path

from animestudio.pictures import views

app_name = "pictures"
urlpatterns = [
    path("", views.library, name="library"),
    path("upload/", views.upload, name="upload"),
    path("delete/", views.delete, name="delete"),
    path("<slug:sha256>/file", views.file, name="file"),
    path("<slug:sha256>/image.png", views.image, name="image"),
    path("<slug:sha256>/thumbnail.png", views.thumbnail, name="thumbnail"),
]
