from django.urls import include, path

from interp import picture_views, views

app_name = "interp"

_of_a_span = [
    path("", views.editor, name="editor"),
    path("rename/", views.rename, name="rename"),
    path("delete/", views.delete, name="delete"),
    path("export/", views.export, name="export"),
    path("inspection/", picture_views.inspection, name="inspection"),
    path("frames/<int:number>.png", picture_views.frame, name="frame"),
    path("frames/<int:number>/flow.png", picture_views.flow, name="flow"),
    path("retouches/", views.replacement, name="replacement"),
    path("palette/", picture_views.palette, name="palette"),
    path("keys/<int:side>/plate.png", picture_views.plate, name="plate"),
    path("keys/<int:side>/layers/<int:number>.png", picture_views.layer, name="layer"),
    path("keys/<int:side>/outline/", picture_views.outline, name="outline"),
    path("keys/<int:side>/foreground.png", picture_views.foreground, name="foreground"),
    path("keys/<int:side>/segments.png", picture_views.segments, name="segments"),
]
urlpatterns = [
    path("spans/", views.spans, name="spans"),
    path("spans/new/", views.create, name="create"),
    path("spans/<int:span_id>/", include(_of_a_span)),
]
