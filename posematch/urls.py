from django.urls import path

from posematch import actions, views

app_name = "posematch"

urlpatterns = [
    path("", views.home, name="home"),
    path("search/", views.search, name="search"),
    path("model/", views.model, name="model"),
    path("skeletons/", views.skeletons, name="skeletons"),
    path("skeletons/<int:skeleton_id>/delete/", views.remove_skeleton, name="remove_skeleton"),
    path("pictures/<int:picture_id>/", views.landmark, name="landmark"),
    path("pictures/<int:picture_id>/export/", views.export_picture, name="export_picture"),
    path("pictures/<int:picture_id>/save/", actions.save, name="save"),
    path("pictures/<int:picture_id>/propose/", actions.propose_one, name="propose_one"),
    path("pictures/<int:picture_id>/send/", actions.send, name="send"),
    path("cards/", actions.cards, name="cards"),
    path("layers/", actions.layers, name="layers"),
    path("complete/", actions.complete, name="complete"),
    path("preview/", actions.preview, name="preview"),
    path("import/", actions.import_, name="import"),
    path("export/", actions.export, name="export"),
    path("propose/", actions.propose_many, name="propose_many"),
    path("change/", actions.change, name="change"),
    path("sample/", actions.sample, name="sample"),
]
