from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import connection

from energy.operations.backups.writing import back_up
from energy.site.database import migrate
from households.commands import Command as Base


class Command(Base):
    help = "Save the whole site in one file. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        # An older database is saved as it is, so that a backup can come before an upgrade's migrations.
        if not connection.introspection.table_names():
            self.note("This site has no data yet.")
            migrate()
        with self.progress_bar() as progress:
            lost = back_up(file, progress)
        for name in sorted(lost):
            self.note(f"The waiting upload {name} is missing from storage, so it is not in the backup.")
        self.stdout.write(f"Saved {file} ({file.stat().st_size / 2**20:,.1f} MB).")
