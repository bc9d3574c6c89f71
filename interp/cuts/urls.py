from django.urls import include, path, re_path

from interp.cuts import views

app_name = "cuts"

_of_a_cut = [
    path("", views.cut, name="cut"),
    path("act/", views.act, name="act"),
    path("export/", views.export, name="export"),
    path("rename/", views.rename, name="rename"),
    path("delete/", views.delete, name="delete"),
    re_path(r"^cels/(?P<name>[0-9a-f]{24,64})\.(?P<shrink>[0-9])\.(?P<kind>cel|plate)$", views.cel, name="cel"),
]
urlpatterns = [
    path("", views.cuts, name="list"),
    path("import/", views.start_import, name="import"),
    path("<int:cut_id>/", include(_of_a_cut)),
]
