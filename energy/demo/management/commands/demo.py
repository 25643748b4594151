import time
from argparse import ArgumentParser
from typing import Any

from energy.demo import fast_household, meter_household
from energy.demo import household as demo
from energy.site.supervisor import listen, supervise
from households.commands import Command as Base
from identification.demo import add_simulated_captures


class Command(Base):
    help = "Run the site with three simulated households, apart from any real data, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, port: int, **options: Any) -> None:
        listener = listen("127.0.0.1", port)
        self.note("Simulating three households' readings.")
        with self.progress_bar() as progress:
            household = demo.load(int(time.time()), progress)
        with self.progress_bar() as progress:
            meter_only = meter_household.load(int(time.time()), progress)
        with self.progress_bar() as progress:
            fast_meter = fast_household.load(int(time.time()), progress)
        add_simulated_captures(household)
        password = demo.new_password(household, meter_only, fast_meter)

        def announce(url: str) -> None:
            self.stdout.write(f"The demo is at {url}/\nUsername: {demo.USERNAME}\nPassword: {password}")
            self.stdout.flush()

        supervise(listener, announce)
