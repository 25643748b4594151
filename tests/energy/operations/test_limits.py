import io
import time

import pytest
from django.db.models import F
from django.test import Client

from energy.operations.limits import client_address
from energy.operations.models import Tally
from tests.site import PASSWORD

REPORT = "/api/v1/households/home/report/"


def sign_in(password, path="/login/", username="admin", **meta):
    """Each client has middleware of its own, as another process would."""
    return Client().post(path, {"username": username, "password": password}, **meta)


def let_time_pass():
    Tally.objects.update(until_s=F("until_s") - 3600)


def test_guessing_a_password_is_stopped_for_a_while_on_both_logins(admin, resident):
    assert {sign_in("wrong", path).status_code for path in ("/login/", "/admin/login/") * 5} == {200}
    refused = sign_in(PASSWORD, username=" ADMIN")
    assert (refused.status_code, sign_in(PASSWORD, "/admin/login/").status_code) == (429, 429)
    assert 800 < int(refused["Retry-After"]) <= 900
    assert sign_in(PASSWORD, HTTP_X_FORWARDED_FOR="192.0.2.9").status_code == 429
    assert sign_in(PASSWORD, REMOTE_ADDR="192.0.2.9").status_code == 302
    assert sign_in(PASSWORD, username="resident").status_code == 302
    let_time_pass()
    assert {sign_in(PASSWORD).status_code for _ in range(12)} == {302}


@pytest.mark.parametrize("limit", ["logins by name", "logins by address"])
def test_guesses_spread_over_addresses_or_names_are_stopped_too(db, settings, limit):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {limit: (3, 900)}
    varied = "REMOTE_ADDR" if limit == "logins by name" else "username"
    assert [sign_in("wrong", **{varied: f"192.0.2.{n}"}).status_code for n in range(4)] == [200, 200, 200, 429]


def test_an_inbox_cannot_be_flooded_with_resets(admin, client, mailoutbox, settings):
    asked = (
        client.post("/password/reset/", {"email": "admin@example.org"}, REMOTE_ADDR=f"192.0.2.{n}") for n in range(7)
    )
    assert [each.status_code for each in asked] == [302] * 5 + [429] * 2
    assert len(mailoutbox) <= 5


def test_bad_links_are_limited_and_a_good_one_still_opens(household, client):
    bad = [client.get(path).status_code for path in ("/setup/x/", "/join/x/", "/password/reset/MQ/x/") * 8]
    assert (429 in bad[:20], bad[20:]) == (False, [429] * 4)
    assert client.get(household.invitations.model(household=household).issue()).status_code == 200


def test_bad_tokens_are_limited_and_never_lock_out_a_good_one(writer, client):
    assert [client.post("/influx/write?p=ww_wrong").status_code for _ in range(31)] == [401] * 30 + [429]
    assert client.get(REPORT, headers={"Authorization": "Bearer ww_wrong"}).status_code == 429
    assert (client.get(REPORT).status_code, writer.get(REPORT).status_code) == (401, 200)


def test_a_token_has_one_request_rate_across_processes(writer, reader, settings, monkeypatch):
    settings.RATE_LIMITS = settings.RATE_LIMITS | {"token requests": (10, 60)}
    twin = Client(**writer.defaults)
    codes = [each.post("/influx/write", "", "text/plain").status_code for each in (writer, twin) * 7]
    assert (codes[:10], codes[12:]) == ([204] * 10, [429] * 2)
    assert reader.get(REPORT).status_code == 200
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert writer.get(REPORT).status_code == 200


def test_counting_a_token_costs_no_query_on_most_requests(writer):
    for _ in range(50):
        writer.post("/influx/write", "", "text/plain")
    assert not Tally.objects.exists()


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.66, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.66, 192.0.2.1, 192.0.2.200", "192.0.2.1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "nonsense", "127.0.0.1"),
        (1, "2001:db8::7", "2001:db8::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
    ],
)
def test_only_a_configured_proxy_is_believed(rf, settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert client_address(rf.get("/", HTTP_X_FORWARDED_FOR=forwarded)) == address


class Unread(io.BytesIO):
    def read(self, *size):
        pytest.fail("The body was read")

    readline = read


@pytest.mark.parametrize(
    ("who", "path", "megabytes", "kind", "status"),
    [
        ("client", "/login/", 3, "multipart/form-data; boundary=x", 413),
        ("client", "/h/home/uploads/", 3, "multipart/form-data; boundary=x", 302),
        ("client", "/api/v1/households/home/uploads/", 3, "multipart/form-data; boundary=x", 401),
        ("client", "/influx/write", 3, "text/plain", 401),
        ("reader", "/api/v1/households/home/uploads/", 3, "multipart/form-data; boundary=x", 403),
        ("admin", "/h/home/uploads/", 9000, "multipart/form-data; boundary=x", 413),
        ("writer", "/api/v1/households/home/uploads/", 9000, "multipart/form-data; boundary=x", 413),
        ("writer", "/api/v1/households/home/appliances/", 3, "application/json", 413),
    ],
)
def test_a_body_that_cannot_be_used_is_not_read(request, household, who, path, megabytes, kind, status):
    sender = request.getfixturevalue(who)
    sender.handler.enforce_csrf_checks, sender.cookies["csrftoken"] = True, "a" * 32
    body = {"CONTENT_LENGTH": str(megabytes * 2**20), "CONTENT_TYPE": kind, "wsgi.input": Unread()}
    assert sender.generic("POST", path, **body).status_code == status
