from argparse import ArgumentParser
from typing import Any

from energy.site.job_processes import work_shifts
from households.commands import Command as Base
from households.jobs import QUEUES


class Command(Base):
    help = "Run jobs for the worker that started this process. It is not for use by hand."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)

    def handle(self, *, queue: str, **options: Any) -> None:
        work_shifts(queue)
