"""The pages that need no project: signing in, passwords and following an invitation."""

import math
from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.generic import FormView

from animestudio.projects.access import user_of
from animestudio.projects.forms import ChangePasswordForm, NewAccountForm, NewPasswordForm, SignInForm
from animestudio.projects.invitations import accept, find_invitation
from animestudio.projects.members import MembershipError
from animestudio.projects.resets import find_reset, use_reset
from animestudio.projects.throttling import ThrottledError, remember_browser


class _AsksForPassword(FormView):  # type: ignore[type-arg]
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)
        except ThrottledError as error:
            page = render(request, "accounts/throttled.html", {"minutes": math.ceil(error.seconds / 60)}, status=429)
            page["Retry-After"] = error.seconds
            return page

    def form_valid(self, form: Any) -> HttpResponse:
        return _remembering(self.request, super().form_valid(form))


class SignInView(_AsksForPassword, LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(has_accounts=User.objects.exists(), **kwargs)


class ChangePasswordView(SuccessMessageMixin, _AsksForPassword, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/change_password.html"
    form_class = ChangePasswordForm
    success_url = reverse_lazy("projects:list")
    success_message = "Your password is changed, and your other browsers are signed out."

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}


@never_cache
def reset(request: HttpRequest, token: str) -> HttpResponse:
    if not (found := find_reset(token)):
        return _link_gone(request)
    form = NewPasswordForm(found.membership.user, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"reset": found, "form": form})
    try:
        use_reset(token, user := form.save(commit=False))
    except MembershipError:
        return _link_gone(request)
    login(request, user)
    messages.success(request, "Your new password is set.")
    return _remembering(request, redirect("projects:list"))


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
    return _remembering(request, redirect(project))


def _remembering(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    remember_browser(response, user_of(request))
    return response


def _link_gone(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_gone.html", status=404)
