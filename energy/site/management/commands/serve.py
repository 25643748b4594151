from argparse import ArgumentParser
from typing import Any

from energy.site.supervisor import listen, supervise
from households.commands import Command as Base
from households.first_admin import setup_path


class Command(Base):
    help = "Run the site, its workers and its scheduler until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens the site to your network")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        setup = setup_path()

        def announce(url: str) -> None:
            self.stdout.write(f"Wattward is at {url}/")
            if setup:
                self.stdout.write(f"Create the first admin with this one-time link: {url}{setup}")
            self.stdout.flush()

        supervise(listen(host, port), announce)
