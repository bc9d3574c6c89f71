from django.urls import path

from tagging.views import hierarchy, library, models, review

app_name = "tagging"

urlpatterns = [
    path("", library.home, name="home"),
    path("import/<uuid:parcel>/", library.start_import, name="import"),
    path("export/", library.export, name="export"),
    path("sample/", library.sample, name="sample"),
    path("review/", review.review, name="review"),
    path("review/queue/", review.queue, name="queue"),
    path("pictures/<int:picture_id>/save/", review.save, name="save"),
    path("pictures/<int:picture_id>/view.png", review.picture, name="picture"),
    path("pictures/<int:picture_id>/heat.png", review.heat, name="heat"),
    path("confirm/", review.confirm, name="confirm"),
    path("confirm/save/", review.save_grid, name="save_grid"),
    path("checks/", review.checks, name="checks"),
    path("checks/save/", review.save_check, name="save_check"),
    path("history/", review.changes, name="history"),
    path("history/<int:change_id>/revert/", review.revert, name="revert"),
    path("hierarchy/", hierarchy.page, name="hierarchy"),
    path("hierarchy/vocabulary/", hierarchy.vocabulary, name="vocabulary"),
    path("hierarchy/edit/", hierarchy.edit, name="edit"),
    path("hierarchy/import/", hierarchy.import_file, name="import_hierarchy"),
    path("hierarchy/proposals/", hierarchy.proposals, name="proposals"),
    path("hierarchy/dismiss/", hierarchy.dismiss, name="dismiss"),
    path("models/", models.page, name="models"),
    path("models/choose/", models.choose, name="choose"),
    path("models/train/", models.train, name="train"),
    path("models/wd/", models.start_wd, name="wd"),
    path("models/survey/", models.survey, name="survey"),
    path("models/<int:version_id>/curve/", models.curve, name="curve"),
    path("models/<int:version_id>/download/", models.download, name="download"),
    path("models/<int:version_id>/use/", models.use, name="use"),
    path("models/<int:version_id>/remove/", models.remove, name="remove"),
    path("clusters/", models.clusters, name="clusters"),
    path("clusters/name/", review.name_cluster, name="name_cluster"),
    path("dashboard/", models.dashboard, name="dashboard"),
    path("dashboard/settings/", models.settings, name="settings"),
]
