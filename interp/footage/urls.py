from django.urls import path

from interp.footage import tuning_views, views

app_name = "footage"

urlpatterns = [
    path("", views.models, name="models"),
    path("choose/", views.choose, name="choose"),
    path("public/", views.download_public, name="download_public"),
    path("models/", views.add_model, name="add_model"),
    path("models/<int:model_id>/", views.model_file, name="model_file"),
    path("models/<int:model_id>/remove/", views.remove_model, name="remove_model"),
    path("trials/<int:span_id>/<slug:drawer>/<int:percent>.png", views.trial, name="trial"),
    path("footage/", views.add_footage, name="add_footage"),
    path("footage/remove/", views.remove_footage, name="remove_footage"),
    path("tunings/", tuning_views.start, name="start_tuning"),
    path("tunings/<int:tuning_id>/", tuning_views.page, name="tuning"),
    path("tunings/<int:tuning_id>/report/", tuning_views.report, name="report"),
    path("tunings/<int:tuning_id>/samples/<int:number>/<slug:view>.png", tuning_views.sample, name="sample"),
    path("tunings/<int:tuning_id>/remove/", tuning_views.remove, name="remove_tuning"),
]
