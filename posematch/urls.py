from django.urls import URLPattern

app_name = "posematch"

urlpatterns: list[URLPattern] = []
