from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from energy.operations.backups.restoring import restore
from households.commands import Command as Base


class Command(Base):
    help = "Verify a backup and make this site the same as it. Stop the server first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace the data that this site already has")

    def handle(self, *, file: Path, overwrite: bool, **options: Any) -> None:
        with self.progress_bar() as progress:
            made_at = restore(file, progress, overwrite=overwrite)
        self.stdout.write(f"Restored the backup of {made_at}.")
