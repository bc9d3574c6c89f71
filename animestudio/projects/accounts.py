"""The pages that need no project: signing in, changing a password and following an invitation."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache

from animestudio.projects.access import user_of
from animestudio.projects.forms import NewAccountForm, NewPasswordForm
from animestudio.projects.invitations import accept, find_invitation
from animestudio.projects.members import MembershipError


class SignInView(LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(has_accounts=User.objects.exists(), **kwargs)


class ChangePasswordView(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/change_password.html"
    form_class = NewPasswordForm
    success_url = reverse_lazy("projects:list")
    success_message = "Your password is changed."


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = find_invitation(token)
    if invitation is None:
        return _link_gone(request)
    form = None if request.user.is_authenticated else NewAccountForm(request.POST if request.method == "POST" else None)
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "accounts/join.html", {"invitation": invitation, "form": form})
    try:
        user, project = accept(invitation, form.save if form else lambda: user_of(request))
    except MembershipError:
        return _link_gone(request)
    login(request, user)
    return redirect(project)


def _link_gone(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_gone.html", status=404)
