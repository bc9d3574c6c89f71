"""Slowing down guesses at passwords. The count is in the database, which every web process shares.

Nothing locks an account as a whole: a browser that has signed in to it before has a count of its own.
"""

import ipaddress
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from animestudio.projects.models import Guess

logger = logging.getLogger(__name__)

WINDOW = timedelta(minutes=15)
MOST_AT_ONE_ACCOUNT = 5  # from one source
MOST_IN_ALL = 50  # from one source at all accounts, and from all sources at one account


class ThrottledError(Exception):
    def __init__(self, until: datetime) -> None:
        self.seconds = max(1, int((until - timezone.now()).total_seconds()))


@contextmanager
def guessing(request: HttpRequest, username: str) -> Iterator[None]:
    """Around the check of a password, which raises if it is wrong. Raises ThrottledError without running it."""
    user = User.objects.filter(username=username).first()
    if user and constant_time_compare(request.COOKIES.get(_cookie_of(user), ""), _proof_of(user)):
        source = account = _digest("known", user.password)
    elif user and user == request.user:
        source = account = _digest("signed in", user.password)
    else:
        # A name is kept only as a digest, since people type their passwords there by mistake.
        source, account = _digest("address", _network_of(request)), _digest("name", username)
    others = _check_room(source, account)
    # Counted before the slow check and then looked at again, so that guesses sent together cannot all slip through.
    guess = Guess.objects.create(source=source, account=account)
    try:
        _check_room(source, account, besides=guess.pk)
    except ThrottledError:
        guess.delete()
        raise
    try:
        yield
    except Exception:
        if others + 1 == MOST_AT_ONE_ACCOUNT:
            logger.warning("Too many wrong passwords for %s from %s", user or "an unknown name", _network_of(request))
        raise
    Guess.objects.filter(source=source, account=account).delete()


def _check_room(source: str, account: str, besides: int = 0) -> int:
    """Returns how many wrong guesses this source has made at this account."""
    recent = Guess.objects.filter(made__gt=timezone.now() - WINDOW).exclude(pk=besides).order_by("-made")
    own, *wider = (
        list(recent.filter(**whose).values_list("made", flat=True)[:MOST_IN_ALL])
        for whose in ({"source": source, "account": account}, {"source": source}, {"account": account})
    )
    if full := own[MOST_AT_ONE_ACCOUNT - 1 :] + [time for times in wider for time in times[MOST_IN_ALL - 1 :]]:
        raise ThrottledError(max(full) + WINDOW)
    return len(own)


def remember_browser(response: HttpResponse, user: User) -> None:
    """Until the password changes. The cookie signs nobody in."""
    name, year, secure = _cookie_of(user), timedelta(days=365), settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, _proof_of(user), year, path=reverse("sign_in"), secure=secure, httponly=True)


def _cookie_of(user: User) -> str:
    return f"animestudio_known_{user.pk}"


def _proof_of(user: User) -> str:
    return _digest("proof", user.password)


def _digest(kind: str, text: str) -> str:
    return salted_hmac(f"animestudio.throttling.{kind}", text, algorithm="sha256").hexdigest()


def _network_of(request: HttpRequest) -> str:
    """Never from a header: the server has already believed those of the proxies that it was told of."""
    try:
        address = ipaddress.ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return "an unknown address"
    if isinstance(address, ipaddress.IPv6Address):  # One household has a whole /64 to choose from.
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)
