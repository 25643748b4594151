"""Whatever a client sends, by the schema or against it, the answer is never a server error."""

import json
import re

import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from households.models import Token
from tests.furnished import furnish, kind_in, undone

EXAMPLES = 10
AWKWARD = [
    *["a\0b", "\ud800", "", "NaN", "²", "9" * 5000, 10**30, 2**63, 1e308, -1, float("nan"), None, [None], {}],
    *["0001-01-01", "9999-12-31", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59Z"],
]
# A body that each route accepts, so that one awkward value in it gets past the checks of the others.
ACCEPTED = {
    "readings/": {"readings": [{"appliance": "plug", "power_w": [5, 6], "time": "2026-03-02T00:00:00Z"}]},
    "tariffs/": {
        "starts_on": "2026-01-01",
        "price_per_kwh": "0.3",
        "rates": [{"start": "01:00", "end": "02:00", "price_per_kwh": "0.1"}],
    },
    "prices/": {"prices": [{"time": "2026-03-02T00:00:00Z", "price": 0.1}]},
    "billing/": {"currency": "EUR"},
    "appliances/{id}/": {"name": "tv"},
    "identification/captures/{id}/": {"label": "kettle"},
}


@pytest.fixture
def objects(household, admin):
    return furnish(household, admin.user)


@pytest.fixture
def schema(objects):
    # As Django's own test client does: closing the connection would end the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/schema/?format=json", WSGIHandler())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def real_parameters(operation, objects):
    start, has_id, _ = operation.path.partition("{id}")
    return {"slug": "home"} | ({"id": objects[kind_in(start)].pk} if has_id else {})


def test_no_generated_request_is_a_server_error(schema, objects, household):
    headers, statuses, faults = {"Authorization": f"Bearer {Token.issue(household, 'write')[1]}"}, set(), {}

    def exercise(operation):
        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(GenerationMode.POSITIVE) | operation.as_strategy(GenerationMode.NEGATIVE))
        def call(case):
            case.path_parameters = real_parameters(operation, objects)
            with undone():
                response = case.call(headers=headers)
            statuses.add(response.status_code)
            if response.status_code >= 500:
                faults[operation.label] = case.query, case.body

        call()

    for result in schema.get_all_operations():
        operation = result.ok()
        if operation.query or operation.body:
            exercise(operation)
    assert not faults
    assert {200, 400} <= statuses
    assert 401 not in statuses


def variants(shape, accepted, shapes):
    """The accepted value with each awkward one in each place that the schema describes."""
    yield from AWKWARD
    shape = shapes[shape["$ref"].split("/")[-1]] if "$ref" in shape else shape
    for name, inner in shape.get("properties", {}).items():
        for value in variants(inner, (accepted or {}).get(name), shapes):
            yield (accepted or {}) | {name: value}
    if "items" in shape:
        yield from ([value] for value in variants(shape["items"], accepted and accepted[0], shapes))


def test_no_awkward_value_in_any_field_is_a_server_error(schema, objects, writer):
    writer.raise_request_exception, faults, shapes = False, [], schema.raw_schema["components"]["schemas"]

    def send(method, path, *arguments, **request):
        with undone():
            response = getattr(writer, method)(path, *arguments, **request)
        if response.status_code >= 500:
            faults.append(f"{method} {path} {arguments!a:.200}: {response.exc_info!a:.200}")

    texts = [str(value).encode(errors="surrogatepass") for value in AWKWARD if not isinstance(value, list | dict)]
    for result in schema.get_all_operations():
        operation = result.ok()
        path, described = operation.path.format(**real_parameters(operation, objects)), operation.definition.raw
        for name in (each["name"] for each in described.get("parameters", []) if each["in"] == "query"):
            for text in texts:
                send(operation.method, path, {name: text})
        bodies = described.get("requestBody", {}).get("content", {})
        if operation.method == "put" and "patch" in schema.raw_schema["paths"][operation.path]:
            continue
        if "application/json" in bodies:
            accepted = ACCEPTED.get(re.sub(".*{slug}/", "", operation.path))
            for body in variants(bodies["application/json"]["schema"], accepted, shapes):
                send(operation.method, path, json.dumps(body), "application/json")
        elif bodies:
            for name in shapes[bodies["multipart/form-data"]["schema"]["$ref"].split("/")[-1]]["properties"]:
                for text in texts:
                    send(operation.method, path, {"file": SimpleUploadedFile("a.csv", b"1"), name: text})
    assert not faults, "\n".join(faults)
