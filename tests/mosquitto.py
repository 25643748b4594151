"""A real broker on a free loopback port."""

import json
import socket
import subprocess
from getpass import getuser
from pathlib import Path

from paho.mqtt.publish import single

from tests.site import eventually


class Mosquitto:
    def __init__(self, program, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder = folder
        (folder / "mosquitto.conf").write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\n")
        self.command, self.url = [program, "-c", folder / "mosquitto.conf"], f"mqtt://127.0.0.1:{self.port}"

    def start(self):
        self.process = subprocess.Popen(self.command, stderr=subprocess.DEVNULL)
        eventually(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def refuse(self, *filters):
        """From its next start, it refuses subscriptions to exactly these, as EMQX does to `#`."""
        rules = [{"acltype": "subscribeLiteral", "topic": topics, "allow": False} for topics in filters]
        access = {
            "defaultACLAccess": {"publishClientSend": True, "publishClientReceive": True, "subscribe": True},
            "roles": [{"rolename": "all", "acls": rules}],
            "groups": [{"groupname": "all", "roles": [{"rolename": "all"}]}],
            "anonymousGroup": "all",
        }
        (self.folder / "access.json").write_text(json.dumps(access))
        plugin = next(Path("/usr/lib").glob("*/mosquitto_dynamic_security.so"))
        with (self.folder / "mosquitto.conf").open("a") as config:
            # As root it would change to a user that cannot read the test's folder.
            config.write(f"user {getuser()}\nplugin {plugin}\nplugin_opt_config_file {self.folder}/access.json\n")

    def publish(self, topic, body, **options):
        single(
            topic,
            body if isinstance(body, str) else json.dumps(body),
            1,
            hostname="127.0.0.1",
            port=self.port,
            **options,
        )

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
