from argparse import ArgumentParser
from typing import Any

from households.commands import Command as Base
from households.models import Token
from households.names import tidy


class Command(Base):
    help = "Issue an API token for a household, and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--household", required=True)
        parser.add_argument("--scope", required=True, choices=Token.Scope.values)
        parser.add_argument("--name", default="Command line", help="what the tokens page calls it")

    def handle(self, *, household: str, scope: str, name: str, **options: Any) -> None:
        self.stdout.write(Token.issue(self.household(household), scope, tidy(name))[1])
