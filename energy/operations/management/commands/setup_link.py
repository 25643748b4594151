from typing import Any

from households.commands import Command as Base
from households.first_admin import setup_path
from households.refusal import Refusal
from households.site_address import site_url


class Command(Base):
    help = "Print the one-time link that creates the first admin."

    def handle(self, **options: Any) -> None:
        if not (path := setup_path()):
            raise Refusal("This site already has an admin. `wattward changepassword NAME` sets a forgotten password.")
        self.stdout.write(site_url() + path)
