import base64
import re

import pytest
from django.test import Client
from django.utils import timezone

from households.models import Appliance, Token
from tests.furnished import routes

API = "/api/v1/households/home/"


def test_the_token_that_connect_hands_out_sends_readings_and_does_nothing_else(admin, stranger):
    secret = re.search(r"ww_\w{64}", admin.post("/h/home/connect/").text)[0]
    device = Client(headers={"Authorization": f"Bearer {secret}"})
    batch = {"readings": [{"appliance": "Kettle", "power_w": 2000}]}
    assert device.post(f"{API}readings/", batch, "application/json").json()["stored"] == 1
    assert device.post("/influx/write", "W,entity_id=iron value=900", "text/plain").status_code == 204
    assert device.post("/api/v1/households/next-door/readings/", batch, "application/json").status_code == 404
    assert Appliance.objects.count() == 2
    for name, pattern in routes():
        if name.startswith("api-"):
            path = re.sub(r"<.*?>", "1", pattern.replace("<str:slug>", "home"))
            for method in {"GET", "POST", "PUT", "PATCH", "DELETE"} - ({"POST"} if name == "api-readings" else set()):
                assert device.generic(method, path).status_code == 403, (method, path)


@pytest.mark.parametrize(
    "header", ["Bearer {revoked}", "Bearer nonsense", "Token ww_nonsense", "bearer", "Basic {basic}"]
)
def test_a_session_cookie_does_not_make_up_for_a_bad_token(admin, household, header):
    _, revoked = Token.issue(household, "read")
    Token.objects.update(revoked_at=timezone.now())
    header = header.format(revoked=revoked, basic=base64.b64encode(f"x:{revoked}".encode()).decode())
    assert admin.get(f"{API}report/", headers={"Authorization": header}).status_code == 401


def test_a_password_for_a_proxy_in_front_of_the_site_is_not_taken_for_a_token(admin):
    header = f"Basic {base64.b64encode(b'family:front door').decode()}"
    assert admin.get(f"{API}report/", headers={"Authorization": header}).status_code == 200
