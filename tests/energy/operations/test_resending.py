"""A form that is sent twice acts once."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from threading import Barrier

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from energy.operations.middleware import resending
from energy.operations.models import SentForm
from households.first_admin import setup_path
from households.models import Household, Invitation, Token
from tests.site import PASSWORD

TOKENS, HUB = "/h/home/tokens/", {"name": "Hub", "scope": "read"}


def loaded(client, page):
    """Loads a page, and gives a function that sends one of its forms as a browser does."""
    client.handler.enforce_csrf_checks = True
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]

    def send(fields, action=page, by=client, accept="text/html", **more):
        headers = {"Referer": f"http://testserver{page}", "Accept": accept}
        return by.post(action, {**fields, "csrfmiddlewaretoken": token}, headers=headers, **more)

    return send


def twin_of(client):
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


@pytest.mark.parametrize(
    ("page", "fields", "model", "secret"),
    [(TOKENS, HUB, Token, r"ww_\w{64}"), ("/h/home/members/", {"role": "admin"}, Invitation, r"/join/[\w-]+")],
)
def test_a_reload_shows_the_same_secret_and_a_fresh_page_issues_another(admin, page, fields, model, secret):
    send = loaded(admin, page)
    first, again = (re.search(secret, send(fields).text)[0] for _ in range(2))
    assert (first, model.objects.count()) == (again, 1)
    assert first.encode() not in bytes(SentForm.objects.get().answer)
    assert re.search(secret, loaded(admin, page)(fields).text)[0] != first


def test_an_answer_is_not_repeated_much_later_nor_to_another_browser(admin, resident):
    send = loaded(admin, TOKENS)
    send(HUB)
    assert send(HUB, by=resident).status_code == 302
    SentForm.objects.update(sent_at=timezone.now() - timedelta(hours=5))
    late = send(HUB, follow=True).text
    assert ("not done again" in late, "ww_" in late, Token.objects.count()) == (True, False, 1)
    assert "ww_" in send(HUB, accept="*/*").text, "a script that keeps its token"


def test_clicks_at_the_same_moment_act_once_and_all_end_on_one_page(transactional_db, admin):
    send, together = loaded(admin, TOKENS), Barrier(4)

    def click(browser):
        together.wait()
        try:
            return re.search(r"ww_\w{64}", send(HUB, by=browser).text)[0]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(click, [twin_of(admin) for _ in range(4)]))) == Token.objects.count() == 1


def test_a_sending_whose_process_died_is_not_taken_for_done_nor_done_again(admin, monkeypatch):
    monkeypatch.setattr(resending, "LONGEST_WAIT_S", 0)
    send = loaded(admin, TOKENS)
    send(HUB)
    SentForm.objects.update(answer=None)
    assert "has not finished" in send(HUB, follow=True).text
    assert Token.objects.count() == 1


def test_deleting_twice_ends_with_the_message_and_not_in_a_404(admin):
    send, twin = loaded(admin, "/h/home/data/"), twin_of(admin)
    for browser in (admin, twin):
        assert "Home is deleted" in send({"name": "Home"}, by=browser, follow=True).text


def test_a_double_click_on_sign_up_signs_in_whether_or_not_the_first_answer_arrived(client, db):
    send, unanswered = loaded(client, setup_path()), twin_of(client)
    fields = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD, "name": "Home", "timezone": "UTC"}
    for browser in (client, client, unanswered):
        assert send(fields, by=browser, follow=True).redirect_chain[-1][0] == "/h/home/"
    assert Household.objects.count() == 1


def test_an_upload_is_a_repeat_only_if_its_bytes_are_the_same(admin, household):
    send = loaded(admin, "/h/home/uploads/")
    pages = [send({"file": SimpleUploadedFile("tv.csv", text)}).url for text in (b"time,a", b"time,a", b"time,b")]
    assert pages[0] == pages[1] != pages[2]
    assert [upload.file.read() for upload in household.uploads.order_by("pk")] == [b"time,a", b"time,b"]


def test_going_back_and_forth_on_one_loading_of_a_page_acts_each_time(admin, resident, household):
    send, membership = loaded(admin, "/h/home/members/"), resident.user.memberships
    for role in ("admin", "resident", "admin"):
        send({"role": role}, f"/h/home/members/{membership.get().pk}/")
        assert membership.get().role == role


def test_a_refused_form_works_once_its_cause_is_gone(admin, resident):
    send, leave = loaded(admin, "/h/home/members/"), f"/h/home/members/{admin.user.memberships.get().pk}/"
    assert "needs an admin" in send({"role": "none"}, leave, follow=True).text
    resident.user.memberships.update(role="admin")
    send({"role": "none"}, leave)
    assert not admin.user.memberships.exists()


def test_a_script_that_sends_the_csrf_cookie_acts_each_time(admin):
    loaded(admin, TOKENS)
    token = admin.cookies["csrftoken"].value
    for _ in range(2):
        admin.post(TOKENS, HUB | {"csrfmiddlewaretoken": token})
        admin.post(TOKENS, HUB, headers={"X-CSRFToken": token})
    assert Token.objects.count() == 4


@pytest.mark.parametrize("page", ["/login/", "/account/"])
def test_the_same_wrong_password_counts_each_time(resident, page):
    send, guess = loaded(resident, page), {"username": "resident", "password": "x", "current_password": "x"}
    assert [send(guess).status_code for _ in range(11)] == [200] * 10 + [429]
