from django.urls import path

from animestudio.uploads import views

app_name = "uploads"
urlpatterns = [path("<uuid:parcel>/<int:start>/", views.piece, name="piece")]
