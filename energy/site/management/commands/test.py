import os
import sys
from pathlib import Path

from households.commands import Command as Base
from households.refusal import Refusal


class Command(Base):
    help = "Run the tests of a checkout. Any arguments go to pytest."

    def run_from_argv(self, argv: list[str]) -> None:
        root = Path(__file__).resolve().parents[4]
        if not (root / "tests" / "conftest.py").exists():
            raise Refusal("The tests are not installed with the package. Run ./run test in a checkout.")
        if os.environ.get("WATTWARD_DATASETS"):
            os.environ["WATTWARD_DATASETS"] = str(Path(os.environ["WATTWARD_DATASETS"]).resolve())
        del os.environ["DJANGO_SETTINGS_MODULE"]
        os.chdir(root)
        os.execv(sys.executable, [sys.executable, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *argv[2:]])
