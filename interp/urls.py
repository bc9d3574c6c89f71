from django.urls import path

from interp import views

app_name = "interp"
urlpatterns = [path("spans/", views.spans, name="spans")]
