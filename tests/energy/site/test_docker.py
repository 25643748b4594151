"""No Docker engine is needed: Compose only reads its file, and the services' commands run as plain processes."""

import os
import re
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
import requests
import yaml

from tests.energy.operations.backups.make_fixture import FIXTURES
from tests.homes import plain_file
from tests.site import ROOT, Site, eventually

SECRETS = {"WATTWARD_SECRET_KEY": "k" * 64, "POSTGRES_PASSWORD": "p" * 64}


def compose_config(secrets):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or (compose[1:] and subprocess.run(compose, capture_output=True).returncode):
        pytest.skip("Docker Compose is not installed")
    arguments = ["--file", "compose.yaml", "--env-file", "example.env", "--profile", "mqtt", "config"]
    env = {"PATH": os.environ["PATH"], **secrets}
    return subprocess.run([*compose, *arguments], cwd=ROOT / "docker", env=env, capture_output=True, text=True)


@pytest.mark.parametrize("left_out", SECRETS)
def test_compose_has_no_default_secret(left_out):
    refused = compose_config(SECRETS | {left_out: ""})
    assert refused.returncode
    assert f"Set {left_out}" in refused.stderr


def test_compose_is_valid_and_publishes_only_the_web_server_on_loopback():
    services = yaml.safe_load(compose_config(SECRETS).stdout)["services"]
    assert set(services) == {"web", "quick", "imports", "models", "scheduler", "mqtt", "postgres", "redis"}
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert "127.0.0.1" in str(services["web"]["ports"])
    assert all("healthcheck" in service for service in services.values())
    assert "\nUSER 10001" in (ROOT / "docker/Dockerfile").read_text()


def test_compose_passes_on_every_documented_variable_but_for_its_own_folder_and_servers():
    documented = (ROOT / "docs/configuration.md").read_text().partition("## Compose")[0]
    names = set(re.findall(r"^\| `(\w+)`", documented, re.MULTILINE))
    passed = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["x-wattward"]["environment"]
    dropped = {name for name in names if not passed.get(name, "").startswith(f"${{{name}:")}
    assert dropped == {"WATTWARD_DATA_DIR", "DATABASE_URL", "REDIS_URL"}


def test_the_documented_restore_copies_the_backup_in_as_the_containers_user(tmp_path):
    manual = (ROOT / "docs/administration.md").read_text()
    steps = re.findall(r"^docker compose run --rm (?:-T )?web (.*)", manual, re.MULTILINE)
    site = Site(tmp_path, DATABASE_URL="", REDIS_URL="")
    (tmp_path / "data").mkdir(mode=0o700)
    shutil.copy(FIXTURES / "0.1.0.backup", tmp_path / "site.backup")
    for step in steps:
        here = step.replace("/data/", "data/").replace("wattward", shlex.join(site.command()))
        said = subprocess.run(["sh", "-c", here], cwd=tmp_path, env=site.env, capture_output=True, text=True)
    assert said.stdout.startswith("Restored the backup")


def test_the_services_commands_make_a_working_site_with_no_shared_disk(site, tmp_path):
    """On PostgreSQL and Redis each has a data folder of its own, and only the storage backend joins them."""
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    site.env |= {name: "" for name, value in services["web"]["environment"].items() if value.endswith(":-}")}
    site.env |= SECRETS | {
        "WATTWARD_URL": "https://energy.example.org",
        "WATTWARD_STORAGE_BACKEND": "tests.energy.operations.remote.RemoteStorage",
        "WATTWARD_STORAGE_OPTIONS": f'{{"location": "{tmp_path}/bucket"}}',
        "PYTHONPATH": str(ROOT),
    }
    site.run("appliance", "tv", "--household", "Home")
    client, environments = site.client(), {}

    def here(words):
        return [word.replace("0.0.0.0:8000", address).replace("127.0.0.1:8000", address) for word in words]

    def is_ready():
        with suppress(requests.ConnectionError):
            return client.get(f"http://{address}/readyz").ok

    with ExitStack() as running:
        for name in ("web", "quick", "imports", "models", "scheduler"):
            own = {"WATTWARD_DATA_DIR": str(tmp_path / name)} if "REDIS_URL" in site.env else {}
            env = environments[name] = site.env | own
            process = subprocess.Popen(site.command(*here(services[name]["command"][1:])), env=env)
            running.callback(process.wait, 60)
            running.callback(process.terminate)
        eventually(is_ready, 180)
        for name, env in environments.items():
            kind, *check = here(services[name]["healthcheck"]["test"])
            check = (
                ["sh", "-c", check[0].replace("$$", "$")] if kind == "CMD-SHELL" else [site.command()[0], *check[1:]]
            )
            assert subprocess.run(check, env=env).returncode == 0, name

        assert client.get(f"http://{address}/login/", allow_redirects=False).status_code == 301
        client.headers.update({"X-Forwarded-Proto": "https", "Host": "energy.example.org"})
        setup = client.get(f"http://{address}{urlsplit(site.run('setup_link').stdout.strip()).path}")
        assert (setup.status_code, "Secure" in setup.headers["Set-Cookie"]) == (200, True)
        assert "max-age" in setup.headers["Strict-Transport-Security"]

        api = f"http://{address}/api/v1/households/home"
        job = client.post(f"{api}/uploads/", files={"file": ("tv.csv", plain_file(tv=[(3600, 100)]))}).json()
        eventually(lambda: client.get(f"{api}/jobs/{job['id']}/").json()["state"] == "done")
        assert client.get(f"{api}/report/").json()["appliances"][0]["energy_wh"] == 100
