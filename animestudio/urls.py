from django.contrib.auth import views as auth
from django.urls import include, path

from animestudio.projects import accounts
from animestudio.upkeep.health import health

urlpatterns = [
    path("sign-in/", accounts.SignInView.as_view(), name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("password/", accounts.ChangePasswordView.as_view(), name="change_password"),
    path("reset/<slug:token>/", accounts.reset, name="reset_password"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("", include("animestudio.api.urls")),
    path("health", health, name="health"),
    path("", include("animestudio.projects.urls")),
    path("projects/<int:project_id>/bin/", include("animestudio.bin.urls")),
    path("projects/<int:project_id>/uploads/", include("animestudio.uploads.urls")),
    path("projects/<int:project_id>/pictures/", include("animestudio.pictures.urls")),
    path("projects/<int:project_id>/jobs/", include("animestudio.jobs.urls")),
    path("projects/<int:project_id>/", include("interp.urls")),
    path("projects/<int:project_id>/cuts/", include("interp.cuts.urls")),
    path("projects/<int:project_id>/film/", include("interp.footage.urls")),
    path("projects/<int:project_id>/tags/", include("tagging.urls")),
    path("projects/<int:project_id>/poses/", include("posematch.urls")),
]
