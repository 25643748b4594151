"""Who may do what, on every route of the site."""

import re
from copy import deepcopy

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import connection
from django.test import Client
from django.utils.http import urlsafe_base64_encode

from households.first_admin import setup_key
from tests.furnished import furnish, kind_in, routes, undone

NAME = '<zz>" zz="1'
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
IN, LOGIN = "let in", "sent to the login"
VISITORS = ("admin", "resident", "stranger", "read token", "write token", "anonymous")

ANYONE = (IN, IN, IN, IN, IN, IN)
SIGNED_IN = (IN, IN, IN, LOGIN, LOGIN, LOGIN)
MEMBERS = (IN, IN, 404, LOGIN, LOGIN, LOGIN)
ADMINS = (IN, 403, 404, LOGIN, LOGIN, LOGIN)
ITS_OWNER = (IN, 404, 404, LOGIN, LOGIN, LOGIN)
API_READERS = (IN, IN, 404, IN, IN, 401)
API_MEMBERS = (IN, IN, 404, 403, IN, 401)
API_ADMINS = (IN, 403, 404, 403, IN, 401)
WRITE_TOKEN = (401, 401, 401, 403, IN, 401)
NOBODY = (404,) * 6
DJANGO_ADMIN = (LOGIN,) * 6

# Who may read, who may write, and the routes.
RULES = [
    (ANYONE, ANYONE, "healthz readyz influx-ping api-schema api-docs login logout setup join admin:login"),
    (ANYONE, ANYONE, "password_reset password_reset_done password_reset_confirm password_reset_complete"),
    ((403, 403, 404, LOGIN, LOGIN, LOGIN),) * 2 + ("mqtt-owner",),
    (SIGNED_IN, SIGNED_IN, "home demo account delete-account password_change password_change_done"),
    ((403, 403, 403, LOGIN, LOGIN, LOGIN),) * 2 + ("new-household site-address",),
    ((404, 404, 404, LOGIN, LOGIN, LOGIN),) * 2 + ("failed-jobs",),
    (NOBODY, NOBODY, "metrics"),
    (WRITE_TOKEN, WRITE_TOKEN, "influx-write influx-write-2"),
    (MEMBERS, MEMBERS, "overview alerts alerts-acknowledge alert thresholds bills costs report tariffs"),
    (MEMBERS, MEMBERS, "appliance appliance-scatter appliance-heatmap channel-timeline uploads upload undo-import"),
    (MEMBERS, MEMBERS, "new-absence absence schedule-row were-you-away"),
    (MEMBERS, MEMBERS, "presence away remove-absence notifications cnn-model cnn-model-version"),
    (MEMBERS, MEMBERS, "identify identify-simulated identify-batch identify-csv identify-delete identify-capture"),
    (
        MEMBERS,
        MEMBERS,
        "identify-ask identify-library identify-label identify-comparison identify-move identify-multipliers",
    ),
    (MEMBERS, MEMBERS, "identify-forget-label identify-forget-example identify-forget-set"),
    (MEMBERS, MEMBERS, "switch-off keep-on switching"),
    (ADMINS, ADMINS, "switching-rule"),
    (ITS_OWNER, ITS_OWNER, "subscription"),
    (MEMBERS, ADMINS, "connect appliance-thresholds"),
    (ADMINS, ADMINS, "members member withdraw-invitation tokens revoke-token household-settings rooms remove-room"),
    (ADMINS, ADMINS, "alert-quieten repair new-tariff tariff sensor"),
    (ADMINS, ADMINS, "cnn-model-train cnn-model-source cnn-model-shipped"),
    (MEMBERS, MEMBERS, "finish-request settings devices estimates deny-estimate reject-run name-load"),
    (ADMINS, ADMINS, "rename connection role undo-role answer-doubt"),
    (ADMINS, ADMINS, "home-assistant home-assistant-found home-assistant-look home-assistant-disconnect"),
    (ADMINS, ADMINS, "household-data household-export"),
    (MEMBERS, MEMBERS, "compare-tariffs new-candidate candidate"),
    (ADMINS, ADMINS, "market undo-prices price-sensor"),
    (API_READERS, API_ADMINS, "api-prices"),
    (API_READERS, API_MEMBERS, "api-report api-series api-export api-runs api-alerts api-alert api-away"),
    (API_READERS, API_MEMBERS, "api-now api-uploads api-upload api-jobs api-job"),
    (API_READERS, API_MEMBERS, "api-identify-methods api-identify-batches api-identify-batch api-identify-results"),
    (API_READERS, API_MEMBERS, "api-identify-csv api-identify-capture api-identify-figures api-identify-opinions"),
    (API_READERS, API_MEMBERS, "api-identify-labels api-identify-label api-identify-examples api-identify-example"),
    (API_READERS, API_MEMBERS, "api-identify-comparison"),
    (API_READERS, API_ADMINS, "api-appliances api-appliance api-model api-readings api-billing api-tariffs api-tariff"),
]
EXPECTED = {name: (read, write) for read, write, names in RULES for name in names.split()}


@pytest.fixture
def ours(household, admin):
    household.name = NAME
    household.save()
    household.jobs.create(kind="compare-methods", arguments={"methods": []}, lease_until=household.created_at)
    household.jobs.update(state="done", result={"methods": [], "examples": 0})
    return furnish(household, admin.user, NAME)


@pytest.fixture
def theirs(stranger):
    return furnish(stranger.user.memberships.get().household, stranger.user)


def path_of(name, pattern, objects):
    """With a real object or secret behind every parameter."""
    user = objects["subscription"].user

    def fill(found):
        if found[1].endswith("pk"):
            return str(objects[kind_in(pattern[: found.start()])].pk)
        return {
            "slug": lambda: "home",
            "number": lambda: "1",
            "source": lambda: "own",
            "key": setup_key,
            "secret": lambda: objects["invitation"].link.split("/")[2],
            "uidb64": lambda: urlsafe_base64_encode(str(user.pk).encode()),
            "token": lambda: default_token_generator.make_token(user),
        }[found[1]]()

    if name.startswith("admin:"):
        return re.sub(r"\(\?P.*?\)|<.*?>", "1", pattern).replace("^", "").replace("$", "")
    query = "?start=1772409600&end=1772409960" if re.search("scatter|heatmap|timeline", name) else ""
    return re.sub(r"<(?:\w+:)?(\w+)>", fill, pattern) + query


def visit(client, method, path, **request):
    """Gives the response, with what it said and the tables that it wrote. Nothing of it lasts."""
    cookies, written = deepcopy(client.cookies), set()

    def note(execute, sql, *rest):
        written.update(re.findall(r'^(?:INSERT INTO|UPDATE|DELETE FROM) "?(\w+)', sql))
        return execute(sql, *rest)

    with undone(), connection.execute_wrapper(note):
        response = client.post(path, **request) if request else client.generic(method, path)
        response.said = response.getvalue().decode(errors="replace")
    client.cookies, response.written = cookies, written - {"django_session", "operations_tally"}
    return response


def outcome_of(response):
    if response.status_code == 302 and re.match(r"(/admin)?/login/", response.url):
        return LOGIN
    return IN if response.status_code in (200, 202, 204, 302, 400) else response.status_code


def faults_of(name, method, response, expected):
    outcome = outcome_of(response)
    harmless = {405} | ({503} if name == "readyz" else {LOGIN} if name == "logout" else set())
    if name == "admin:logout":
        outcome = LOGIN if response.url == "/admin/" else outcome
    if outcome != expected and outcome not in harmless:
        yield f"{outcome}, not {expected}"
    if method == "GET" and response.status_code == 400:
        yield "refused, so its page was not seen"
    if (outcome != IN or method == "GET") and response.written:
        yield f"wrote to {response.written}"
    if "text/html" in response.get("Content-Type", "") and response.said:
        if "default-src 'self'" not in response.get("Content-Security-Policy", ""):
            yield "no content security policy"
        if "<zz" in response.said or 'zz="1' in response.said:
            yield "a name became markup"


def test_every_route_lets_in_only_whom_it_should(ours, admin, resident, stranger, reader, writer):
    clients = dict(zip(VISITORS, [admin, resident, stranger, reader, writer, Client()], strict=True))
    found = list(routes())
    assert {name for name, _ in found if not name.startswith("admin:")} == set(EXPECTED) - {"admin:login"}
    faults, named_on = [], set()
    for name, pattern in found:
        path, (read, write) = path_of(name, pattern, ours), EXPECTED.get(name, (DJANGO_ADMIN, DJANGO_ADMIN))
        answered = set()
        for method in METHODS[:2] if name.startswith("admin:") else METHODS:
            # A page reads a body only from a POST.
            writing = method == "POST" or (method != "GET" and name.startswith("api-"))
            for (visitor, client), expected in zip(clients.items(), write if writing else read, strict=True):
                if expected == IN and method in ("PUT", "PATCH") and not writing:
                    continue  # It would only draw the page again, as DELETE does.
                response = visit(client, method, path)
                faults += [f"{method} {path} as {visitor}: {it}" for it in faults_of(name, method, response, expected)]
                answered |= {visitor} if response.status_code != 405 else set()
                named_on |= {name} if "&lt;zz&gt;" in response.said else set()
                if visitor in ("stranger", "anonymous") and name != "join" and "zz=" in response.said:
                    faults.append(f"{method} {path} as {visitor}: gave a name away")
        assert answered == set(VISITORS), name
    assert not faults, "\n".join(faults)
    assert {"overview", "alert", "upload", "uploads", "presence", "tokens", "identify-capture"} <= named_on


def test_an_id_of_another_household_or_of_nothing_is_not_found(ours, theirs, admin, writer):
    class Nothing:
        pk = 10**30

    faults = []
    for objects in (theirs, theirs | dict.fromkeys(set(theirs) - {"subscription"}, Nothing)):
        for name, pattern in routes():
            if "pk>" in pattern:
                path, client = path_of(name, pattern, objects), writer if name.startswith("api-") else admin
                statuses = {visit(client, method, path).status_code for method in METHODS} - {405}
                faults += [f"{path}: {statuses}"] if statuses != {404} else []
    assert not faults, "\n".join(faults)


def test_an_id_of_another_household_in_a_form_changes_nothing(ours, theirs, admin):
    tv, sensor, their_tv = ours["appliance"].pk, ours["sensor"].pk, theirs["appliance"].pk
    their_room = theirs["room"].pk
    for path, data in {
        f"appliances/{tv}/repair/": {"action": "merge", "id": their_tv},
        f"thresholds/{tv}/": {"name": "tv", "kind": "tv", "alert_source": "rules", "room": their_room},
        f"presence/sensors/{sensor}/": {f"sensor-{sensor}-sense": "motion", f"sensor-{sensor}-room": their_room},
        f"identify/library/{ours['label'].pk}/": {"name": "Kettle", "appliance": their_tv},
        f"identify/captures/{ours['capture'].pk}/": {"name": "Kettle", "appliance": their_tv},
    }.items():
        assert not visit(admin, "POST", f"/h/home/{path}", data=data).written, path
    admin.post("/h/home/alerts/acknowledge/", {"alert": theirs["alert"].pk})
    assert theirs["alert"].household.alerts.open().exists()


def test_names_stay_text_on_the_site_admins_pages(ours):
    operator = Client()
    operator.force_login(User.objects.create_superuser("operator"))
    lists = [pattern for name, pattern in routes() if name.endswith("_changelist")]
    for path in ["/?all", "/jobs/", *lists]:
        assert not list(faults_of(path, "GET", visit(operator, "GET", path), IN)), path
