from django.urls import URLPattern

app_name = "cuts"

urlpatterns: list[URLPattern] = []
