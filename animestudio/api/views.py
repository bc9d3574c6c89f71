"""The page of a person's tokens, and the reference."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from animestudio.api.assembly import ROOT
from animestudio.api.reference import contents
from animestudio.api.routing import MOST_IN_A_MINUTE
from animestudio.api.tokens import make_token, projects_of
from animestudio.pages import showing_refusal
from animestudio.projects.access import user_of
from animestudio.projects.models import Project


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as “Render farm”.")
    project = forms.ModelChoiceField(Project.objects.none(), required=False, empty_label="All my projects")
    access = forms.ChoiceField(
        choices=[("full", "Everything that my role allows"), ("read", "Read-only: look, search and export")]
    )

    def __init__(self, user: User, sent: QueryDict | None) -> None:
        super().__init__(sent)
        self.fields["project"].queryset = projects_of(user).order_by("name")  # type: ignore[attr-defined]


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user, secret = user_of(request), ""
    form = TokenForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        asked = form.cleaned_data
        with showing_refusal(request):
            # Shown in this answer, since after a redirect it would have been stored in the session.
            secret = make_token(user, asked["name"], asked["project"], read_only=asked["access"] == "read")
    elif form.errors:
        messages.error(request, "A token needs a name of at most 100 characters, and a project that you belong to.")
    context = {
        "form": TokenForm(user, None),
        "secret": secret,
        "tokens": user.tokens.select_related("project"),
        "root": request.build_absolute_uri(f"/{ROOT}"),
    }
    return render(request, "api/tokens.html", context)


@login_required
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    (token := get_object_or_404(user_of(request).tokens, pk=token_id)).delete()
    messages.success(request, f"Revoked “{token}”.")
    return redirect("tokens")


@login_required
def reference(request: HttpRequest) -> HttpResponse:
    context = {"root": request.build_absolute_uri(f"/{ROOT}"), "rate": f"{MOST_IN_A_MINUTE:,}"}
    return render(request, "api/reference.html", contents() | context)
