from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from animestudio.projects import throttling
from animestudio.projects.models import Guess
from animestudio.projects.throttling import MOST_AT_ONE_ACCOUNT, WINDOW, ThrottledError, guessing
from animestudio.upkeep.registry import tidy_rows
from tests.studio import PASSWORD

HERE, THERE = "192.0.2.1", "192.0.2.2"
pytestmark = pytest.mark.usefixtures("owner")


@pytest.fixture(autouse=True)
def _fewer_in_all(monkeypatch):
    monkeypatch.setattr(throttling, "MOST_IN_ALL", 8)


def sign_in(password, address=HERE, name="owner", client=None, **headers):
    fields = {"username": name, "password": password}
    return (client or Client()).post("/sign-in/", fields, REMOTE_ADDR=address, headers=headers)


def guess_until_refused(**how):
    assert [sign_in("wrong", **how).status_code for _ in range(6)] == [200] * MOST_AT_ONE_ACCOUNT + [429]


def test_after_five_wrong_passwords_even_the_right_one_waits(caplog):
    guess_until_refused()
    page = sign_in(PASSWORD)
    assert (page.status_code, "Try again in 15 minutes" in page.text) == (429, True)
    assert 890 < int(page["Retry-After"]) <= 900
    assert caplog.text.count(f"Too many wrong passwords for owner from {HERE}") == 1
    assert sign_in(PASSWORD, THERE).status_code == 302
    Guess.objects.update(made=F("made") - WINDOW)
    assert sign_in(PASSWORD).status_code == 302


def test_an_unknown_name_is_treated_alike_and_is_not_kept(caplog):
    guess_until_refused(name="typed-my-password")
    assert "typed-my-password" not in caplog.text + repr(list(Guess.objects.values()))


def test_no_trick_starts_the_count_again():
    guess_until_refused()
    User.objects.create_user("mine", password=PASSWORD)
    mine = Client()
    assert sign_in(PASSWORD, name="mine", client=mine).status_code == 302
    [proof] = [each.value for name, each in mine.cookies.items() if "known" in name]
    mine.cookies[f"animestudio_known_{User.objects.get(username='owner').pk}"] = proof
    sign_in("")
    tries = [
        sign_in(PASSWORD, client=mine),
        sign_in(PASSWORD, name=" \uff4fwner "),
        sign_in(PASSWORD, f"::ffff:{HERE}"),
        sign_in(PASSWORD, X_Forwarded_For=THERE, X_Real_IP=THERE),
    ]
    assert [each.status_code for each in tries] == [429] * 4


def test_an_ipv6_network_is_one_source():
    guess_until_refused(address="2001:db8::1")
    assert [sign_in(PASSWORD, each).status_code for each in ("2001:db8::2", "2001:db8:0:1::1")] == [429, 302]


@pytest.mark.parametrize("spread", [lambda n: {"name": f"name{n}"}, lambda n: {"address": f"198.51.100.{n}"}])
def test_spread_guesses_are_stopped_but_lock_out_no_browser_that_has_been_here(spread):
    usual = Client()
    sign_in(PASSWORD, client=usual)
    usual.post("/sign-out/")
    assert [sign_in("wrong", **spread(n)).status_code for n in range(10)] == [200] * 8 + [429] * 2
    assert sign_in(PASSWORD).status_code == 429
    assert sign_in(PASSWORD, client=usual).status_code == 302
    assert Guess.objects.count() == 8


def test_a_known_browser_has_only_five_guesses_too():
    usual = Client()
    sign_in(PASSWORD, client=usual)
    usual.post("/sign-out/")
    guess_until_refused(client=usual)


def test_guesses_that_are_still_being_checked_count(rf):
    request = rf.post("/")
    request.user = None
    under_way = [guessing(request, "owner") for _ in range(MOST_AT_ONE_ACCOUNT + 1)]
    for each in under_way[:-1]:
        each.__enter__()
    with pytest.raises(ThrottledError):
        under_way[-1].__enter__()


def test_an_unattended_browser_cannot_be_used_to_guess(owner, client_for):
    client, fields = client_for(owner), {"old_password": "wrong", "new_password1": "a", "new_password2": "a"}
    assert [client.post("/password/", fields).status_code for _ in range(6)] == [200] * 5 + [429]


def test_old_guesses_are_forgotten():
    sign_in("wrong")
    Guess.objects.update(made=F("made") - WINDOW - timedelta(seconds=1))
    sign_in("wrong")
    tidy_rows()
    assert Guess.objects.count() == 1
